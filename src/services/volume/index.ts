// The manifest: every export is one of the service's definitions.

export { backup } from "./backup.ts";
export { backupAction, snapshotAction } from "./copy-actions.ts";
export { volumeTypeEncryption } from "./encryption.ts";
export { hostAttach } from "./host-attach.ts";
export { snapshotLookup, volumeLookup } from "./lookups.ts";
export { qos } from "./qos.ts";
export { volumeQuota, volumeQuotaLookup } from "./quota.ts";
export { snapshot } from "./snapshot.ts";
export { qosAssociation, volumeTypeAccess } from "./type-grants.ts";
export { volume } from "./volume.ts";
export { volumeType, volumeTypeLookup } from "./volume-type.ts";
export { volumeZones } from "./zones.ts";
