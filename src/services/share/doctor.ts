import { type MicroversionNeed, metadataSetBack, type SwitchEffect } from "../doctor-facts.ts";

export const microversions: readonly MicroversionNeed[] = [
  { version: "2.7", what: "share networks and zones", types: /_sharedfilesystem_(sharenetwork|availability_zones)_/ },
  { version: "2.14", what: "shares", types: /_sharedfilesystem_share_v2/ },
  { version: "2.17", what: "share snapshots", types: /_sharedfilesystem_snapshot_/ },
  { version: "2.25", what: "checking a plan against the quotas" },
  { version: "2.35", what: "finding a share by export_location_path" },
  { version: "2.37", what: "the reason why a share failed" },
  { version: "2.44", what: "security services", types: /_sharedfilesystem_securityservice_/ },
  { version: "2.45", what: "access rules", types: /_sharedfilesystem_share_access_/ },
  { version: "2.50", what: "share types", types: /_sharedfilesystem_sharetype_/ },
  { version: "2.62", what: "checking a plan against the largest size of a share" },
  { version: "2.74", what: "deleting an access rule of a share that has failed" },
];

export const setBack: readonly SwitchEffect[] = [
  metadataSetBack("openstack_sharedfilesystem_share_v2"),
  {
    type: "openstack_sharedfilesystem_securityservice_v2",
    arguments: ["password"],
    text: "A security service's password that was changed by hand is put back.",
  },
];
