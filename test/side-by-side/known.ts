// The differences that are meant. Each quotes its row of docs/differences.md, and must still occur.
import type { Json } from "../support/http.ts";
import type { Difference } from "./compare.ts";

interface Known {
  row: string;
  /** Matches the whole of a difference's `what`. */
  what: string;
  /** How the places where it may occur begin. */
  in?: string;
  /** Only just after the peer has updated the resource. */
  updated?: true;
  when?(peer: Json, ours: Json): boolean;
}

const isEmpty = (value: Json): boolean => value === null || ["[]", "{}"].includes(JSON.stringify(value));
const are = (one: Json, other: Json) => (peer: Json, ours: Json) => peer === one && ours === other;
const isRefusedEarly = are("failed", "refused");

const EVERY_TYPE: Known[] = [
  { row: "An omitted collection stays null", what: "state .*", when: (peer, ours) => isEmpty(peer) && isEmpty(ours) },
  {
    row: "A few attributes that have no value",
    what: "state (data.)?(compute_instance_v2.(image_name|user_data)|networking_router_v2.external_qos_policy_id)",
    when: are(null, ""),
  },
  {
    row: "A few attributes that have no value",
    what: "state (compute_aggregate_v2.zone|blockstorage_volume_attach_v3.mount_point_base)",
    when: are(null, ""),
  },
  {
    row: "A set stays stale in the state",
    what: "state (networking_\\w+|compute_instance_v2).all_(tags|security_group_ids)",
    updated: true,
  },
  { row: "fills in the filters that were left out", what: "state data.\\w+.\\w+", when: (peer) => peer === null },
  { row: "fills in the filters that were left out", what: "state data.sharedfilesystem_snapshot_v2.project_id" },
  { row: "Malformed addresses and conflicting", what: "outcome", in: "a subnet,", when: isRefusedEarly },
  {
    row: "Equivalent spellings settle",
    what: "state networking_secgroup_rule_v2.(protocol|remote_ip_prefix)",
    in: "rules settle",
  },
  {
    row: "Equivalent spellings settle",
    what: "state networking_port_v2.binding.profile",
    in: "a port's binding profile, step 2",
  },
];

const NETWORKING: Known[] = [
  { row: "Its `region` is set.", what: "state networking_segment_v2.region", when: (peer) => peer === null },
  { row: "An omitted `default_quota`", what: "cloud networking_subnetpool_v2.default_quota", when: are(null, 0) },
  { row: "`1` to `65535` settles", what: "state networking_secgroup_rule_v2.port_range_m..", in: "rules settle" },
  { row: "and an empty one stays null", what: "state networking_port_v2.binding.profile", when: are("{}", null) },
  { row: "`extra_dhcp_option` for IPv6", what: "(cloud|there) networking_port_v2.extra_dhcp_opt\\w+", in: "a port," },
  {
    row: "A missing group or address shows as drift",
    what: "(cloud|there) networking_port_v2.security_group\\w+",
    in: "a port, step 3",
  },
  { row: "`admin_state_up = false` is sent", what: "\\w+ networking_router_v2.admin_state_up", when: are(true, false) },
  { row: "Omitting `name` clears it", what: "\\w+ networking_router_v2.name", in: "omitting the gateway" },
  {
    row: '`""` removes the gateway',
    what: "\\w+ networking_router_v2.(external_\\w+|enable_snat)",
    in: "omitting the gateway keeps it, and an empty id clears it, step 3",
  },
  { row: "Keeps fields on ports that a service owns", what: "outcome", in: "the groups of a load balancer's VIP port" },
];

const NICS = "a server's NICs";

const COMPUTE: Known[] = [
  {
    row: "`region` is set from the create on",
    what: "state compute_aggregate_v2.region",
    when: (peer) => peer === null,
  },
  {
    row: "`fixed_ip_v6` is requested",
    what: "\\w+ compute_instance_v2.(access_ip_v6|network(.fixed_ip_v6)?|addresses.*-dual|nics.fixed_ips)",
    in: NICS,
  },
  { row: "reordering `network` blocks", what: "action compute_instance_v2", in: NICS, when: are("replace", "update") },
  { row: "`security_groups` settles by name or id", what: "there compute_instance_v2.security_groups", in: NICS },
  {
    row: "Each block reports its own `port`",
    what: "state (data.)?compute_instance_v2.network.(port|uuid)",
    when: (peer) => peer === "",
  },
  {
    row: "A new server has no description",
    what: "cloud compute_instance_v2.description",
    when: (_, ours) => ours === null,
  },
  {
    row: "A larger `block_device.volume_size`",
    what: "action compute_instance_v2",
    in: "servers on an image",
    when: are("replace", "update"),
  },
  {
    row: "Drift of configured `metadata` keys",
    what: "\\w+ compute_instance_v2(.(all_)?metadata(.a)?)?",
    in: "a plain server, changed and then given interfaces, step 3",
  },
];

const STORAGE: Known[] = [
  { row: "`volume_type_quota` holds only", what: "(state|there) blockstorage_quotaset_v3.volume_type_quota.*" },
  {
    row: "exports the volume only once it is attached",
    what: "state blockstorage_volume_attach_v3.data.access_mode",
    when: are("rw", "ro"),
  },
  {
    row: "`data` also holds numbers, flags and lists",
    what: "state blockstorage_volume_attach_v3.data.(cacheable|encrypted|enforce_multipath)",
    when: are(null, "false"),
  },
  {
    row: "the keys that Glance adds show from",
    what: "state images_image_v2.properties.(os_hash_\\w+|stores)",
    when: (_, ours) => ours === null,
  },
  { row: "An update sends only what changes", what: "cloud blockstorage_volume_v3.description", when: are("", null) },
  {
    row: "`metadata` drift is repaired, and a changed value",
    what: "\\w+ (data.)?sharedfilesystem_share_v2.(all_)?metadata(.a)?",
    in: "a share grows",
  },
];

const IDENTITY: Known[] = [
  { row: "holds from the create on", what: "cloud identity_user_v3.options.\\w+", when: are(null, false) },
];

const OBJECTS: Known[] = [
  {
    row: "`delete_at` keeps your time zone",
    what: "state objectstorage_object_v1.delete_at",
    when: (peer, ours) => peer?.endsWith("Z") && ours?.endsWith("+02:00"),
  },
  {
    row: "An access list that was removed is null",
    what: "state objectstorage_container_v1.container_(read|write)",
    updated: true,
    when: are("", null),
  },
  { row: "`metadata` keeps your spelling of keys", what: "state objectstorage_account_v1.metadata..*" },
  {
    row: "`storage_policy` settles in any letter case",
    what: "state objectstorage_container_v1.storage_policy",
    when: are("Policy-0", "policy-0"),
  },
  {
    row: "`storage_policy` settles in any letter case",
    what: "action objectstorage_container_v1",
    in: "an account and its containers, step 2, archive",
    when: are("replace", "none"),
  },
];

const LOAD_BALANCERS: Known[] = [
  {
    row: "uses Octavia's `vip_sg_ids`",
    what: "cloud lb_loadbalancer_v2.vip_sg_ids",
    in: "a load balancer with pools",
  },
  { row: "`flavor_data` keeps its spelling", what: "action lb_flavorprofile_v2", when: are("update", "none") },
  { row: "`members` has every attribute", what: "state data.lb_pool_v2.members.\\w+", when: (peer) => !peer },
  { row: "Fills `listener_id`, `loadbalancer_id` and `pools`", what: "state data.lb_listener_v2.pools" },
];

const FIREWALLS_AND_VPNS: Known[] = [
  { row: "`firewall_policy_id` filters", what: "state data.fw_rule_v2.firewall_policy_id", when: isEmpty },
  { row: "`firewall_policy_id` filters", what: "state data.fw_rule_v2.protocol", when: are("tcp", "TCP") },
  {
    row: "a new policy gets `sha256`",
    what: "(state|cloud) vpnaas_\\w+_policy_v2.auth_algorithm",
    in: "a VPN,",
    when: are("sha1", "sha256"),
  },
  { row: "a new policy gets `sha256`", what: "back vpnaas_ike_policy_v2.auth_algorithm", in: "a VPN, step 1" },
  { row: "a change before it has a site connection", what: "outcome", in: "a VPN, step 2", when: isRefusedEarly },
  { row: "a change while a site connection uses", what: "outcome", in: "a VPN, step 4", when: isRefusedEarly },
  {
    row: "`psk` is sensitive",
    what: "back vpnaas_site_connection_v2.\\(update\\)",
    when: (_, changes) => isEmpty(changes),
  },
  { row: "and may be in any order", what: "state vpnaas_site_connection_v2.peer_cidrs", in: "a plain VPN" },
  {
    row: "`admin_state_up = false` holds",
    what: "(state|cloud|there) fw_group_v2.admin_state_up",
    when: are(true, false),
  },
  { row: "`admin_state_up = false` holds", what: "action fw_group_v2", in: "a plain firewall, step 2, off" },
  { row: "`audited` stays set", what: "(state|cloud|there) (data.)?fw_policy_v2.audited", when: are(false, true) },
  { row: "taas_tap_mirror_v2 | `region` is set", what: "state taas_tap_mirror_v2.region", when: isEmpty },
];

const HEAT_MAGNUM_AND_TROVE: Known[] = [
  { row: "changes in place, repairs drift", what: "action db_configuration_v1", when: are("replace", "update") },
  { row: "a password changes in place", what: "action db_user_v1", when: are("replace", "update") },
  {
    row: "a stack without `tags` has none",
    what: "cloud orchestration_stack_v1.tags",
    when: (peer) => `${peer}` === "",
  },
  { row: "Many creates carry a token", what: "cloud containerinfra_clustertemplate_v1.updated_at", when: isEmpty },
  {
    row: "a change while a cluster uses it",
    what: "outcome",
    in: "a cluster and a node group, step 2",
    when: isRefusedEarly,
  },
];

export const KNOWN = [
  ...EVERY_TYPE,
  ...NETWORKING,
  ...COMPUTE,
  ...STORAGE,
  ...IDENTITY,
  ...OBJECTS,
  ...LOAD_BALANCERS,
  ...FIREWALLS_AND_VPNS,
  ...HEAT_MAGNUM_AND_TROVE,
];

export function explains(entry: Known, { what, where, updated, values }: Difference): boolean {
  const isThere = where.startsWith(entry.in ?? "") && (updated || !entry.updated);
  return isThere && new RegExp(`^(?:${entry.what})$`).test(what) && (entry.when?.(...values) ?? true);
}

/** No entry may excuse an error, or anything more than an update, on the peer's state. */
const INEXCUSABLE = /^there (error|.*\((?!update)\w+\))$/;

export function isListed(difference: Difference): boolean {
  return !INEXCUSABLE.test(difference.what) && KNOWN.some((entry) => explains(entry, difference));
}
