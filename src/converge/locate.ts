// Picks the object that a declaration stands for, among those that its keys match.
import type { Listed } from "../schema/listing.ts";
import { isBlank, type Values } from "../schema/values.ts";
import type { Declared } from "./declaration.ts";
import { type Finder, type Key, keysOf, onlyOne } from "./finder.ts";
import type { Found } from "./finding.ts";
import type { Ownership } from "./ownership.ts";

export interface Search {
  readonly finder: Finder;
  readonly ownership: Ownership;
  /** What `declaredTexts` gives for the stack. */
  readonly texts: ReadonlySet<string>;
}

export interface Match {
  readonly found: Found | undefined;
  /** The other stacks that have an object of the same key. */
  readonly others: readonly string[];
}

const textKey = (type: string, field: string, value: unknown): string => JSON.stringify([type, field, value]);

/** The names and other texts by which the declarations look for their objects. */
export function declaredTexts(objects: readonly Declared[]): Set<string> {
  return new Set(
    objects.flatMap(({ definition: { type, keys, fields }, args }) =>
      keys.by
        .flat()
        .filter((field) => typeof args[field] === "string" && args[field] && !fields[field]?.spec.ref)
        .map((field) => textKey(type, field, args[field])),
    ),
  );
}

/**
 * A later key finds an object from before the declaration gained a field, or the stack's own from before that field
 * changed. It never finds one that another declaration names.
 */
function isFreeFor(
  { ownership, texts }: Search,
  declared: Declared,
  found: Found,
  earlier: readonly Key[],
  key: Key,
): boolean {
  const { type } = declared.definition;
  const fields = earlier.flatMap(({ names }) => names).filter((name) => !key.names.includes(name));
  const stated = fields.filter((name) => !isBlank(found.values[name]));
  if (found.owner !== ownership.stack) return stated.length === 0;
  const isOthers = (name: string): boolean =>
    found.values[name] !== declared.args[name] && texts.has(textKey(type, name, found.values[name]));
  return !stated.some(isOthers);
}

/** The best are the stack's own, then those that it takes over, then unmarked ones. `Infinity` is never used. */
function rankOf({ ownership }: Search, { kind, mayWrite }: Declared, { owner }: Found): number {
  if (owner === ownership.stack) return 0;
  if (!mayWrite) return 1;
  if (owner === undefined) return 2;
  if (ownership.mayAdopt(kind, owner)) return 1;
  return kind.unique || kind.parents ? 3 : Infinity;
}

export async function locate(search: Search, declared: Declared, config: Values): Promise<Match> {
  const { definition, kind, mayWrite } = declared;
  const withOwner = async (candidate: Listed): Promise<Found> => {
    const isOthers = candidate.pending?.concerns?.every((name) => config[name] === null);
    const owner = await search.ownership.ownerOf(kind, candidate);
    return { ...candidate, owner, ...(isOthers && { pending: undefined }) };
  };
  const keys = keysOf(definition, config);
  const others: string[] = [];
  let best: { rank: number; pick?: () => Found | undefined } = { rank: Infinity };
  for (const [index, key] of keys.entries()) {
    const candidates = await search.finder.matches(definition, key, config, mayWrite ? "own" : "visible");
    const matches = (await Promise.all(candidates.map(withOwner))).filter((found) =>
      isFreeFor(search, declared, found, keys.slice(0, index), key),
    );
    others.push(...matches.flatMap(({ owner }) => owner ?? []));
    const rank = Math.min(...matches.map((found) => rankOf(search, declared, found)));
    const equals = matches.filter((found) => rankOf(search, declared, found) === rank);
    if (rank < best.rank) best = { rank, pick: () => onlyOne(equals, key, config) };
    if (rank === 0) break;
  }
  return { found: best.pick?.(), others };
}
