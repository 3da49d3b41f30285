import { type Lookup, restRule } from "../adopt-relations.ts";
import { volumes } from "./api.ts";
import { volumeLookup } from "./lookups.ts";
import { volume } from "./volume.ts";

export const volumeRule = restRule(volume, {
  file: "volumes",
  cloudDefaults: { availability_zone: ["nova"], volume_type: ["__DEFAULT__"] },
  describe: (row, relations) => ({
    parent: row.attachments[0]?.server_id,
    skip: relations.bootVolumes.get(row.id) === "made by Nova" && "its server's block_device holds it",
  }),
  overrideArguments({ metadata }) {
    const { attached_mode: _mode, readonly: _readonly, src_backup_id: _backup, ...own } = metadata ?? {};
    return { metadata: own };
  },
});

export const volumeLookups: Lookup[] = [{ collection: volumes, dataSource: volumeLookup }];
