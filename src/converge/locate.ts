// Picks the existing object that a declaration describes.
// 1. For each of the declaration's keys, best first, list the objects that match it.
// 2. Drop the matches of a later key that belong to another declaration.
// 3. Rank the rest by their owner. The best rank wins, and two objects of that rank are an error.
import type { Listed } from "../schema/listing.ts";
import { isBlank, type Values } from "../schema/values.ts";
import type { DeclaredObject } from "./declaration.ts";
import { type Finder, type Key, keysOf, onlyOne } from "./finder.ts";
import type { Ownership } from "./ownership.ts";
import type { ExistingObject } from "./result.ts";

export interface Search {
  readonly finder: Finder;
  readonly ownership: Ownership;
  /** What `declaredTexts` gives for the stack. */
  readonly texts: ReadonlySet<string>;
}

export interface Match {
  readonly found: ExistingObject | undefined;
  /** The other stacks that have an object of the same key. */
  readonly others: readonly string[];
}

const textKey = (type: string, field: string, value: unknown): string => JSON.stringify([type, field, value]);

/** The names and other texts by which the declarations look for their objects. */
export function declaredTexts(objects: readonly DeclaredObject[]): Set<string> {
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
 * Whether a match of a later key can be this declaration's object, though the earlier keys did not match it. It can if
 * the earlier keys' fields are empty on it, as when the declaration has just gained a name. The stack's own object may
 * have other values there, as after a rename, unless another declaration has those values.
 */
function canMatch(
  { ownership, texts }: Search,
  declared: DeclaredObject,
  found: ExistingObject,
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

/** Lower is better: the stack's own, then those that it adopts, then unmarked ones. `Infinity` rules an object out. */
function rankOf({ ownership }: Search, { kind, mayWrite }: DeclaredObject, { owner }: ExistingObject): number {
  if (owner === ownership.stack) return 0;
  if (!mayWrite) return 1;
  if (owner === undefined) return 2;
  if (ownership.mayAdopt(kind, owner)) return 1;
  return kind.unique || kind.parents ? 3 : Infinity;
}

export async function locate(search: Search, declared: DeclaredObject, config: Values): Promise<Match> {
  const { definition, kind, mayWrite } = declared;
  const withOwner = async (listed: Listed): Promise<ExistingObject> => {
    // A change under way in fields that are not declared is somebody else's, so the run does not wait for it.
    const isOthers = listed.pending?.concerns?.every((name) => config[name] === null);
    const owner = await search.ownership.ownerOf(kind, listed);
    return { ...listed, owner, ...(isOthers && { pending: undefined }) };
  };
  const keys = keysOf(definition, config);
  const others: string[] = [];
  let best: { rank: number; pick?: () => ExistingObject | undefined } = { rank: Infinity };
  for (const [index, key] of keys.entries()) {
    const listed = await search.finder.matches(definition, key, config, mayWrite ? "own" : "visible");
    const matches = (await Promise.all(listed.map(withOwner))).filter((found) =>
      canMatch(search, declared, found, keys.slice(0, index), key),
    );
    others.push(...matches.flatMap(({ owner }) => owner ?? []));
    const rank = Math.min(...matches.map((found) => rankOf(search, declared, found)));
    const equals = matches.filter((found) => rankOf(search, declared, found) === rank);
    if (rank < best.rank) best = { rank, pick: () => onlyOne(equals, key, config) };
    if (rank === 0) break;
  }
  return { found: best.pick?.(), others };
}
