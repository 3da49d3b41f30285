import * as v from "valibot";
import { type PrivateState, privateEntry } from "../../../../schema/private-state.ts";
import type { Block } from "./fields.ts";
import { type Candidate, keyOf, ORIGINS, pinsOf } from "./matching.ts";

const note = v.object({
  origin: v.picklist(ORIGINS),
  /** Every name that its network has had. */
  names: v.array(v.string()),
  addresses: v.array(v.string()),
});
type Note = v.InferOutput<typeof note>;

/** What the blocks cannot say about their NICs, by `keyOf`. `declared`: a configuration has given blocks. */
export const nicEntry = privateEntry("nics", v.object({ declared: v.boolean(), notes: v.record(v.string(), note) }));

/** The NICs in the state. Without a note, the state is upstream's, which holds `port` only if it was configured. */
export function storedNics(blocks: readonly Block[], privateState: Readonly<PrivateState>): Candidate[] {
  const notes = nicEntry.get(privateState)?.notes;
  return blocks.map((block) => ({
    block,
    ...(notes?.[keyOf(block)] ?? {
      origin: block.port ? "given" : block.uuid ? "made" : "found",
      names: block.name ? [block.name] : [],
      addresses: pinsOf(block),
    }),
  }));
}

export function remember(privateState: PrivateState, nics: readonly Candidate[], declared: boolean): void {
  const notes = nics.map(({ block, origin, names, addresses }): [string, Note] => [
    keyOf(block),
    { origin, names: [...names], addresses: [...addresses] },
  ]);
  nicEntry.set(privateState, { declared, notes: Object.fromEntries(notes) });
}
