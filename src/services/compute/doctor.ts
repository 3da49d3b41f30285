import { type MicroversionNeed, metadataSetBack, type SwitchEffect } from "../doctor-facts.ts";

export const microversions: readonly MicroversionNeed[] = [
  { version: "2.7", what: "flavor access", types: /_compute_flavor_access_/ },
  { version: "2.10", what: "key pairs", types: /_compute_keypair_/ },
  { version: "2.15", what: "server groups", types: /_compute_servergroup_/ },
  { version: "2.26", what: "servers", types: /_compute_instance_/ },
  { version: "2.37", what: "a server's network_mode" },
  { version: "2.45", what: "the action that snapshots a server", types: /_compute_instance_snapshot_/ },
  { version: "2.49", what: "the tag of an attached volume or interface" },
  { version: "2.52", what: "tags on a new server" },
  { version: "2.55", what: "a flavor's description" },
  { version: "2.60", what: "multiattach volumes" },
  { version: "2.64", what: "a server group's rules" },
  { version: "2.67", what: "a block device's volume_type" },
  { version: "2.74", what: "a server's hypervisor_hostname" },
  { version: "2.85", what: "changing delete_on_termination" },
  { version: "2.90", what: "a server's hostname" },
  { version: "2.92", what: 'a key pair with "." or "@" in its name' },
  { version: "2.94", what: "a fully qualified hostname" },
];

export const setBack: readonly SwitchEffect[] = [metadataSetBack("openstack_compute_instance_v2")];

export const afterEdit: readonly SwitchEffect[] = [
  {
    type: "openstack_compute_instance_v2",
    arguments: ["image_id", "image_name", "personality"],
    when: (stated) => String(stated.get("rebuild_on_image_change")) !== "true",
    text: "An edit to a server's image or personality paths replaces the server. Set rebuild_on_image_change to rebuild it.",
  },
];
