// The manifest: every export is one of the service's definitions.

export { zoneLookup, zoneShareLookup } from "./lookups.ts";
export { quota } from "./quota.ts";
export { recordSet } from "./record-set.ts";
export { transferAccept, transferRequest } from "./transfer.ts";
export { zone } from "./zone.ts";
export { zoneShare } from "./zone-share.ts";
