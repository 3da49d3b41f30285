// The manifest: every export is one of the service's definitions.

export { aggregate, aggregateLookup } from "./aggregate.ts";
export { flavor } from "./flavor.ts";
export { flavorAccess } from "./flavor-access.ts";
export { flavorLookup } from "./flavor-lookup.ts";
export { floatingIpAssociate } from "./floating-ip-associate.ts";
export { hypervisorLookup } from "./hypervisor.ts";
export { interfaceAttach } from "./interface-attach.ts";
export { keypair, keypairLookup } from "./keypair.ts";
export { limitsLookup } from "./limits.ts";
export { computeQuota, computeQuotaLookup } from "./quota.ts";
export { powerAction } from "./server/actions/power.ts";
export { rebootAction } from "./server/actions/reboot.ts";
export { snapshotAction } from "./server/actions/snapshot.ts";
export { instance } from "./server/instance.ts";
export { instanceLookup } from "./server/instance-lookup.ts";
export { serverGroup, serverGroupLookup } from "./server-group.ts";
export { volumeAttach } from "./volume-attach.ts";
export { computeZones } from "./zones.ts";
