import * as v from "valibot";
import { tokenIn } from "../../cloud/recovery/token.ts";
import type { Collection, Row, StatusRules } from "../../cloud/rest/collection.ts";
import { anyObject, maybeFlag, maybeText, row, textMap } from "../../cloud/rest/shapes.ts";

const status: StatusRules = {
  key: "status",
  pending: /^(creating|downloading|backing-up|restoring-backup|attaching|detaching|extending|retyping|deleting)$/,
  failed: /^error|_error$/i,
  gone: /^deleted$/i,
  deleteFailed: /^error_deleting$/,
};

function cinder<R extends Row, Name extends string>(
  name: Name,
  envelope: string,
  shape: v.GenericSchema<unknown, R>,
  facts: Partial<Collection<R, Name>>,
): Collection<R, Name> {
  const plural = `${envelope}s`;
  return { name, service: "volume", path: [plural], envelope, listEnvelope: plural, shape, status, ...facts };
}

const metadata = v.nullish(textMap);

const volumeShape = row({
  name: maybeText,
  status: v.string(),
  size: v.number(),
  volume_type: maybeText,
  bootable: maybeText,
  multiattach: maybeFlag,
  snapshot_id: maybeText,
  source_volid: maybeText,
  metadata,
  volume_image_metadata: v.nullish(anyObject),
  // `id` is the volume's own. `server_id` is null where the volume is attached to a bare host.
  attachments: v.array(
    v.object({
      id: v.string(),
      attachment_id: maybeText,
      server_id: maybeText,
      host_name: maybeText,
      device: maybeText,
    }),
  ),
});
export type Volume = v.InferOutput<typeof volumeShape>;

export const volumes = cinder("volume", "volume", volumeShape, {
  listPath: ["volumes", "detail"],
  ownerKeys: ["os-vol-tenant-attr:tenant_id"],
  bulk: { newestFirst: {} },
  microversionByKey: { backup_id: "3.47" },
  refusedFilters: ["volume_type", "os-vol-host-attr:host"],
  recovery: { token: tokenIn("description", { unset: null }) },
});

const snapshotShape = row({
  name: maybeText,
  volume_id: v.string(),
  created_at: v.string(),
  metadata: v.nullish(textMap, {}),
});

export const snapshots = cinder("snapshot", "snapshot", snapshotShape, {
  listPath: ["snapshots", "detail"],
  bulk: {},
  ownerKeys: ["os-extended-snapshot-attributes:project_id"],
  recovery: { token: tokenIn("description", { unset: null }) },
});

const backupShape = row({ volume_id: v.string(), fail_reason: maybeText, metadata: v.nullish(textMap, {}) });

/** An update needs 3.9, and metadata 3.43. */
export const backups = cinder("backup", "backup", backupShape, {
  listPath: ["backups", "detail"],
  microversion: "3.43",
  microversionByKey: { availability_zone: "3.51" },
  ownerKeys: ["os-backup-project-attr:project_id"],
  status: { ...status, pending: /^(creating|restoring|deleting)$/ },
  recovery: { token: tokenIn("description", { unset: null }) },
  fault: (backup) => backup.fail_reason ?? undefined,
});

export const volumeTypes = cinder("volume type", "volume_type", row({ name: v.string() }), { path: ["types"] });

const messageShape = row({ resource_uuid: maybeText, user_message: v.string(), created_at: v.string() });

/** A list takes filters from 3.5 on. */
export const messages = cinder("message", "message", messageShape, { microversion: "3.5" });
