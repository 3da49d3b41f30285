// Picks the existing object that a declaration describes.
// 1. For each of the declaration's keys, best first, list the objects that match it.
// 2. Drop the matches of a later key that belong to another declaration.
// 3. Rank the rest by their owner. The best rank wins, and two objects of that rank are an error.
// 4. If that is not the stack's own, look for one that has the declaration's former name.
import { groupBy } from "../group-by.ts";
import type { Kind } from "../schema/kind.ts";
import type { Listed } from "../schema/listing.ts";
import { isBlank, type Values } from "../schema/values.ts";
import type { DeclaredObject } from "./declaration.ts";
import { type Finder, type Key, keysOf, onlyOne } from "./finder.ts";
import type { Ownership } from "./ownership.ts";
import type { ExistingObject } from "./result.ts";

export interface Search {
  readonly finder: Finder;
  readonly ownership: Ownership;
  readonly texts: DeclaredTexts;
}

export interface Match {
  readonly found: ExistingObject | undefined;
  /** The other stacks that have an object of the same key. */
  readonly others: readonly string[];
}

/** The names and other texts by which the declarations look for their objects. */
export type DeclaredTexts = (kind: Kind, field: string) => readonly string[];

export function declaredTexts(objects: readonly DeclaredObject[]): DeclaredTexts {
  const byKind = groupBy(objects, ({ kind }) => kind.kind);
  return (kind, field) =>
    (byKind.get(kind.kind) ?? [])
      .map(({ args }) => args[field])
      .filter((text): text is string => typeof text === "string" && text !== "");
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
  const { kind } = declared;
  const fields = earlier.flatMap(({ names }) => names).filter((name) => !key.names.includes(name));
  const stated = fields.filter((name) => !isBlank(found.values[name]));
  if (found.owner !== ownership.stack) return stated.length === 0;
  const isOthers = (name: string): boolean =>
    found.values[name] !== declared.args[name] &&
    !kind.resource.fields[name]?.spec.ref &&
    texts(kind, name).includes(String(found.values[name]));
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

async function locateBy(search: Search, declared: DeclaredObject, config: Values): Promise<Match> {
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
    // Nothing outranks the stack's own match of the first key, so the project is asked only if there is none.
    const marked = index === 0 && mayWrite ? await search.finder.markedMatches(kind, key, config) : [];
    const scope = mayWrite ? "own" : "visible";
    const isSettled = (await Promise.all(marked.map(withOwner))).some(({ owner }) => owner === search.ownership.stack);
    const listed = isSettled ? marked : await search.finder.matches(kind, key, config, scope);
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

export async function locate(search: Search, declared: DeclaredObject, config: Values): Promise<Match> {
  const { ownership } = search;
  const { formerName } = declared.options;
  const match = await locateBy(search, declared, config);
  if (formerName === undefined || match.found?.owner === ownership.stack) return match;
  const former = await locateBy(search, declared, { ...config, name: formerName });
  const owner = former.found?.owner;
  const isAdopted = former.found && !match.found && ownership.mayAdopt(declared.kind, owner);
  return owner === ownership.stack || isAdopted ? former : match;
}
