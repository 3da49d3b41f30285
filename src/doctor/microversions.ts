import { highestMicroversion } from "../cloud/rest/collection.ts";
import type { Service } from "../cloud/services.ts";

interface Need {
  version: string;
  what: string;
  /** The types that do not work at all without it. */
  types?: RegExp;
}

/** The microversions that we send and cannot do without. A test holds this list to the source. */
export const NEEDS: Readonly<Partial<Record<Service, readonly Need[]>>> = {
  compute: [
    { version: "2.7", what: "flavor access", types: /_compute_flavor_access_/ },
    { version: "2.10", what: "key pairs", types: /_compute_keypair_/ },
    { version: "2.15", what: "server groups", types: /_compute_servergroup_/ },
    { version: "2.26", what: "servers", types: /_compute_instance_/ },
    { version: "2.37", what: "a server's network_mode" },
    { version: "2.49", what: "the tag of an attached volume or interface" },
    { version: "2.52", what: "tags on a new server" },
    { version: "2.55", what: "a flavor's description" },
    { version: "2.60", what: "multiattach volumes" },
    { version: "2.64", what: "a server group's rules" },
    { version: "2.67", what: "a block device's volume_type" },
    { version: "2.74", what: "a server's hypervisor_hostname" },
    { version: "2.85", what: "changing delete_on_termination" },
    { version: "2.92", what: 'a key pair with "." or "@" in its name' },
  ],
  volume: [
    { version: "3.42", what: "growing an attached volume" },
    { version: "3.47", what: "a volume's backup_id" },
  ],
  share: [
    { version: "2.7", what: "share networks and zones", types: /_sharedfilesystem_(sharenetwork|availability_zones)_/ },
    { version: "2.14", what: "shares", types: /_sharedfilesystem_share_v2/ },
    { version: "2.17", what: "share snapshots", types: /_sharedfilesystem_snapshot_/ },
    { version: "2.35", what: "finding a share by export_location_path" },
    { version: "2.37", what: "the reason why a share failed" },
    { version: "2.44", what: "security services", types: /_sharedfilesystem_securityservice_/ },
    { version: "2.45", what: "access rules", types: /_sharedfilesystem_share_access_/ },
  ],
};

export function unmetNeeds(service: Service, lowest: string, highest: string): Need[] {
  const isAtMost = (a: string, b: string): boolean => highestMicroversion([a, b]) === b;
  return (NEEDS[service] ?? []).filter(({ version }) => !isAtMost(lowest, version) || !isAtMost(version, highest));
}
