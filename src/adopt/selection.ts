import { CloudError } from "../cloud/errors.ts";
import type { Row } from "../cloud/rest/collection.ts";
import { didYouMean } from "../did-you-mean.ts";
import type { Listed } from "../schema/listing.ts";
import { elementsOf } from "../schema/meaning.ts";
import { exportRules } from "../services/adopt.ts";
import type { Rule } from "../services/adopt-relations.ts";

export interface Filters {
  /** Also takes what only an administrator manages. */
  readonly admin?: boolean | undefined;
  readonly types?: readonly string[];
  readonly tags?: readonly string[];
  readonly names?: readonly string[];
}

export interface Selection extends Filters {
  /** The rules of the types to adopt. */
  readonly rules: ReadonlySet<Rule>;
  /** The rules of the types to list, since the others refer to them or own them. */
  readonly listed: readonly Rule[];
  /** Whether to pass over an object without a word, as `audit` does with those that a state holds. */
  isKnown?(rule: Rule, found: Listed): boolean;
}

const shortName = ({ name }: Rule): string => name.toLowerCase().replaceAll(" ", "_");

/** `*` stands for any text. Each piece between stars is matched at its earliest place, so no backtracking is needed. */
function fits(pattern: string, name: string): boolean {
  const [first = "", ...pieces] = pattern.split("*");
  const last = pieces.pop();
  if (last === undefined) return name === first;
  let position = first.length;
  for (const piece of pieces) {
    const at = name.indexOf(piece, position);
    if (at < 0) return false;
    position = at + piece.length;
  }
  return name.startsWith(first) && name.slice(position).endsWith(last);
}

export function select(filters: Filters): Selection {
  const named = (filters.types ?? []).map((type) => {
    const rule = exportRules.find((each) => type === each.definition.type || type === shortName(each));
    if (rule) return rule;
    const names = exportRules.map(shortName).sort();
    throw new CloudError(
      `${JSON.stringify(type)} is not a type to adopt.${didYouMean(type, names)} Use ${names.join(", ")}.`,
    );
  });
  const isAdmin = filters.admin || named.some(({ scope }) => scope?.startsWith("admin"));
  const listed = exportRules.filter(
    (rule) => !rule.scope || named.includes(rule) || (isAdmin && rule.scope !== "on request"),
  );
  return { ...filters, listed, rules: new Set(named.length > 0 ? named : listed) };
}

/** Whether it has every tag, and one of the names. */
export function matches({ tags = [], names = [] }: Filters, row: Row): boolean {
  const named = names.length === 0 || names.some((pattern) => typeof row.name === "string" && fits(pattern, row.name));
  return named && tags.every((tag) => elementsOf(row.tags).includes(tag));
}
