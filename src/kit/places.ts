// The engines compare a list of blocks position by position. So a plan keeps each block in its place, or one that is
// added or removed would show as a change to all that follow it.
import { groupBy } from "../group-by.ts";

interface Placed<T> {
  readonly blocks: T[];
  /** The earlier blocks that are no longer asked for, by position. */
  readonly left: ReadonlyMap<number, T>;
  /** Whether a block that stays had to move into a gap. */
  readonly hasMoved: boolean;
}

/** New blocks take the places of those that go. `keyOf` gives `undefined` for a block that counts as new. */
export function inEarlierPlaces<T>(
  asked: readonly T[],
  earlier: readonly T[],
  keyOf: (block: T) => string | undefined,
): Placed<T> {
  const byKey = groupBy(asked, (block) => keyOf(block) ?? "");
  const places = earlier.map((block) => byKey.get(keyOf(block) ?? "?")?.shift());
  const placed = new Set(places);
  const added = asked.filter((block) => !placed.has(block));
  const gaps = [...earlier.entries()].filter(([index]) => places[index] === undefined);
  for (const [index] of gaps.slice(0, added.length)) places[index] = added.shift();
  const all = [...places, ...added];
  const last = all.slice(asked.length).filter((block) => block !== undefined);
  const hasMoved = last.length > 0;
  const blocks = all.slice(0, asked.length).flatMap((block) => block ?? last.pop() ?? []);
  return { blocks, left: new Map(gaps), hasMoved };
}
