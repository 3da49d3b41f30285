// The kinds that need more than their definitions say. `npm run kinds` adds the others.
import { kind } from "../../kit/kind.ts";
import { eachOf } from "../../kit/list-filters.ts";
import { elementsOf, membersOf } from "../../schema/meaning.ts";
import { backups, snapshots, volumes } from "./api.ts";
import * as resources from "./index.ts";

const by = { name: eachOf("name") };

export const volume = kind(volumes, resources.volume, {
  holdsData: true,
  heldBy: ({ state }) => elementsOf(state.attachment).map((each) => String(membersOf(each).instance_id)),
  filters: { marked: ({ metadata }) => ({ metadata: JSON.stringify(metadata) }), by },
});
export const volumeSnapshot = kind(snapshots, resources.snapshot, { holdsData: true, filters: { by } });
export const volumeBackup = kind(backups, resources.backup, { holdsData: true, filters: { by } });
