import type { Body } from "../../cloud/rest/collection.ts";
import { apiVersion } from "../../kit/features.ts";
import { part } from "../../kit/part.ts";
import { asText, plainBody } from "../../kit/plain.ts";
import { mergeHints } from "../../kit/scheduler-hints.ts";
import { block, ref, string } from "../../schema/field.ts";
import type { State } from "../../schema/inferred.ts";
import { NOT_READ } from "../../schema/values.ts";
import { backups, snapshots, volumes } from "./api.ts";

/** What a volume is made from. It cannot change, so it is read on import only: no later reply may replace the volume. */
export const origin = part(volumes, {
  fields: {
    image_id: ref({ name: "image" }, "The image to copy onto it.")
      .api("imageRef")
      .conflicts("snapshot_id", "source_vol_id", "backup_id")
      .forceNew()
      .waitsUntilKnown()
      .partlyRead(),
    snapshot_id: ref(snapshots, "The snapshot to start from.")
      .conflicts("source_vol_id", "backup_id")
      .forceNew()
      .partlyRead(),
    source_vol_id: ref(volumes, "The volume to clone.")
      .api("source_volid")
      .conflicts("backup_id")
      .forceNew()
      .partlyRead(),
    backup_id: ref(backups, "The backup to restore.")
      .needs(apiVersion("volume", "3.47"))
      .forceNew()
      .partlyRead()
      .whenEmpty({ stored: "zero" }),
  },
  uses: { metadata: string("").map() },
  plan(draft) {
    // Upstream's refresh blanks the backup's id, which Cinder tells only in the metadata.
    const { prior, config } = draft;
    if (prior && !prior.backup_id && config.backup_id === prior.metadata.src_backup_id) draft.keep("backup_id");
  },
  read({ snapshot_id, source_volid, metadata, volume_image_metadata }, { known, importing }) {
    const backup = metadata?.src_backup_id;
    // A copy inherits the image's metadata from its source.
    const image = snapshot_id || source_volid || backup ? undefined : volume_image_metadata?.image_id;
    return {
      image_id: importing && image ? asText(image) : NOT_READ,
      snapshot_id: importing ? snapshot_id : known.snapshot_id,
      source_vol_id: importing ? source_volid : known.source_vol_id,
      backup_id: importing ? (backup ?? NOT_READ) : known.backup_id,
    };
  },
});

const namedHints = {
  different_host: ref(volumes, "Volumes whose back ends to avoid.").list().forceNew(),
  same_host: ref(volumes, "Volumes whose back end to share.").list().forceNew(),
  query: string("A condition on the back end, in the syntax of Cinder's JSON filter.")
    .forceNew()
    .whenEmpty({ stored: "zero" }),
  local_to_instance: ref({ name: "server" }, "The server whose host should hold it.")
    .forceNew()
    .whenEmpty({ stored: "zero" }),
};

export const placement = part(volumes, {
  fields: {
    scheduler_hints: block("Where to place it.", {
      ...namedHints,
      additional_properties: string("Further hints.").map().forceNew(),
    })
      .set()
      .notReadBack(),
  },
  read: () => ({ scheduler_hints: NOT_READ }),
});

/** The hints travel beside the volume in a create request. */
export function hintsBody({ scheduler_hints }: State<typeof placement.fields>): Body {
  const hints = scheduler_hints.map((each) => ({ ...plainBody(namedHints, each), ...each.additional_properties }));
  return hints.length > 0 ? { "OS-SCH-HNT:scheduler_hints": mergeHints(hints) } : {};
}
