import { CloudError } from "../cloud/errors.ts";
import type { Row } from "../cloud/rest/collection.ts";
import { elementsOf } from "../schema/meaning.ts";
import { type Kind, shortName } from "./kind.ts";
import { kinds } from "./kinds/index.ts";

export interface Filters {
  readonly types?: readonly string[];
  readonly tags?: readonly string[];
  readonly names?: readonly string[];
}

/** `*` stands for any text. Taking each piece at its first place never needs to go back. */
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

export function selectKinds({ types = [] }: Filters): ReadonlySet<Kind> {
  const named = types.map((type) => {
    const kind = kinds.find((each) => type === each.type || type === shortName(each));
    if (kind) return kind;
    throw new CloudError(`${JSON.stringify(type)} is not a type to adopt. Use ${kinds.map(shortName).join(", ")}.`);
  });
  return new Set(named.length > 0 ? named : kinds);
}

/** Whether it has every tag, and one of the names. */
export function matches({ tags = [], names = [] }: Filters, row: Row): boolean {
  const named = names.length === 0 || names.some((pattern) => typeof row.name === "string" && fits(pattern, row.name));
  return named && tags.every((tag) => elementsOf(row.tags).includes(tag));
}
