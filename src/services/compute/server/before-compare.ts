// Keeps `converge` from changing the disks and NICs of a server where its declaration says nothing about them.
import type { AdjustedPair, ArgumentPair } from "../../../schema/kind.ts";
import { blocksOf, elementsOf, membersOf } from "../../../schema/meaning.ts";
import { holdsUnknown, isBlank, type Value } from "../../../schema/values.ts";
import { type BlockDevice, blockDeviceFields } from "./disks/block-device.ts";
import { deletionFlags } from "./disks/imported.ts";
import { type Block, nicFields } from "./nics/fields.ts";
import { pairBlocks } from "./nics/matching.ts";
import { storedNics } from "./nics/private-state.ts";

/** A block without `delete_on_termination` takes the value that its disk has. Blocks are matched by volume. */
export function keepDeletionFlags({ declared, current, privateState, present }: ArgumentPair): AdjustedPair {
  if (holdsUnknown(declared)) return {};
  const devices = (block_device: Value): BlockDevice[] =>
    present(blockDeviceFields, { block_device }).block_device as BlockDevice[];
  const flags = deletionFlags(devices(declared), devices(current), privateState);
  return {
    declared: elementsOf(declared)
      .map(membersOf)
      .map((block, index) => ({
        ...block,
        delete_on_termination: block.delete_on_termination ?? flags[index] ?? null,
      })),
  };
}

/** Only the NICs that the declaration has a block for are compared, so that the others are not detached. */
export function keepUndeclaredNics({ declared, current, privateState, present }: ArgumentPair): AdjustedPair {
  if (isBlank(declared)) return {};
  const blocks = (network: Value): Block[] => present(nicFields, { network }).network as Block[];
  const nics = storedNics(blocks(current), privateState);
  const all = blocksOf(current);
  const matched = pairBlocks(blocks(declared), nics).flatMap((nic) => (nic && all[nics.indexOf(nic)]) ?? []);
  const warning = matched.length < all.length ? "has no block for a NIC, which stays on the server" : undefined;
  return { current: matched, warning };
}
