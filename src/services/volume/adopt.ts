import { adminRules, gigabytes, type Lookup, quotaRule, type Rule, ruleFor } from "../adopt-relations.ts";
import { backups, volumes } from "./api.ts";
import * as cinder from "./index.ts";
import { volumeLookup } from "./lookups.ts";
import { volume } from "./volume.ts";

const file = "volumes";

const volumeRule = ruleFor(volume, {
  file,
  bytes: gigabytes,
  cloudDefaults: { availability_zone: ["nova"], volume_type: ["__DEFAULT__"] },
  describe: (row, relations) => ({
    parent: row.attachments[0]?.server_id,
    skip: relations.bootVolumes.get(row.id) === "made by Nova" && "its server's block_device holds it",
  }),
  overrideArguments({ metadata, created_at }, _state, relations) {
    const { attached_mode: _mode, readonly: _readonly, src_backup_id, ...own } = metadata ?? {};
    // A backup that was restored onto an older volume is not its origin, and may itself refer to that volume.
    const restored = relations.get(backups, src_backup_id);
    const isLater = restored && String(restored.created_at) > String(created_at);
    return { metadata: own, ...(isLater && { backup_id: undefined }) };
  },
});

export const volumeLookups: Lookup[] = [{ collection: volumes, dataSource: volumeLookup }];

export const volumeAdminRules: Rule[] = [
  ...adminRules("volume_types", cinder.volumeType, cinder.qos, cinder.volumeTypeAccess, cinder.qosAssociation),
  ...adminRules("volume_types", cinder.volumeTypeEncryption),
  quotaRule(cinder.volumeQuota),
];

export const volumeRules: Rule[] = [
  volumeRule,
  ruleFor(cinder.snapshot, { file, bytes: gigabytes, describe: (row) => ({ parent: row.volume_id }) }),
  ruleFor(cinder.backup, {
    file,
    bytes: gigabytes,
    omit: ["container"],
    cloudDefaults: { availability_zone: ["nova"] },
  }),
];
