// The manifest: every export is one of the service's definitions.

export { shareAccess } from "./access.ts";
export { shareLookup, shareNetworkLookup, snapshotLookup, zonesLookup } from "./lookups.ts";
export { securityService } from "./security-service.ts";
export { share } from "./share.ts";
export { shareNetwork } from "./share-network.ts";
export { shareType, shareTypeAccess } from "./share-type.ts";
export { shareSnapshot } from "./snapshot.ts";
