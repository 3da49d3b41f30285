// The values that edits give to arguments. Flags, numbers, choices and references follow from the definitions.
// Text comes only from the table below, so no edit can name a host that the provider or the cloud would contact.

import type { Spec } from "../../src/schema/spec.ts";
import type { Value, Values } from "../../src/schema/values.ts";
import { resources } from "../../src/services/index.ts";

export const TYPES = [...resources.keys()].map((type) => type.replace("openstack_", "")).sort();

const both = (type: string, attribute = "id"): string[] =>
  ["main", "main_2"].map((it) => `@{${type}.${it}.${attribute}}`);
const siblings = (type: string): string[] => ["main", "other"].map((label) => `@{${type}.${label}.id}`);
const lists = ([one, other]: Value[]): Value[] => [[one], [other], [one, other]];
/** Through the subnet, so that whatever joins the network finds an address. */
const NETWORKS = both("networking_subnet_v2", "network_id");
const SUBNETS = both("networking_subnet_v2");
const PORTS = both("networking_port_v2");
const PROJECTS = both("identity_project_v3");
const ROUTED = { depends_on: ["@{networking_router_interface_v2.main}"] };
const WORDS = ["one", "two words"];
const MAPS = [{ team: "web", tier: "one" }, { team: "db" }, { team: "web", tier: "one", constructor: "x" }];
const KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI";
const BOOT = { source_type: "image", uuid: "@{image}", destination_type: "volume", volume_size: 1, boot_index: 0 };
const IPV6 = { ip_version: 6, cidr: "fd00:1::/64", allocation_pool: null, dns_nameservers: null };
const DATES = ["2035-01-31T12:00:00Z", "2036-01-31T12:00:00Z"];
const PEER_ADDRESSES = ["198.51.100.7", "198.51.100.8"];
const TEMPLATES = WORDS.map((description) => ({
  Bin: JSON.stringify({ heat_template_version: "2018-08-31", description, parameters: { length: { type: "number" } } }),
}));
/** A service that has no subnet, and an endpoint group at each end. */
const BY_GROUPS = {
  ...ROUTED,
  peer_cidrs: null,
  vpnservice_id: "@{vpnaas_service_v2.other.id}",
  local_ep_group_id: "@{vpnaas_endpoint_group_v2.local.id}",
};

/** What an example needs before it runs here, wherever its type appears. Null takes an argument out. */
export const ADJUSTMENTS: Record<string, Values> = {
  blockstorage_quotaset_v3: { volume_type_quota: null },
  blockstorage_volume_v3: { size: 1 },
  compute_aggregate_v2: { hosts: null, zone: "@{case}" },
  compute_floatingip_associate_v2: ROUTED,
  compute_instance_v2: { image_name: "cirros", network: [{ uuid: NETWORKS[0] }] },
  compute_interface_attach_v2: { port_id: null, network_id: NETWORKS[1] },
  db_instance_v1: ROUTED,
  dns_transfer_accept_v2: { key: "@{dns_transfer_request_v2.main.key}" },
  dns_transfer_request_v2: { target_project_id: null },
  identity_endpoint_v3: { name: "reports" },
  identity_provider_v3: { remote_ids: null },
  images_image_access_accept_v2: {
    image_id: "@{images_image_access_v2.main.image_id}",
    member_id: "@{images_image_access_v2.main.member_id}",
  },
  images_image_v2: {
    image_source_url: null,
    decompress: null,
    local_file_path: "@{files}/one",
    disk_format: "raw",
    visibility: "shared",
  },
  networking_floatingip_associate_v2: ROUTED,
  networking_port_manage_v2: { filter: null, port_ids: [PORTS[0]] },
  networking_port_v2: { security_group_ids: null },
  networking_portforwarding_v2: ROUTED,
  networking_segment_v2: { segmentation_id: null },
  networking_subnetpool_v2: { address_scope_id: null },
  objectstorage_account_v1: { metadata: { Team: "web" } },
  objectstorage_container_v1: { versioning: null, metadata: { "Temp-URL-Key": "one" } },
  objectstorage_tempurl_v1: {
    container: "@{objectstorage_object_v1.main.container_name}",
    object: "@{objectstorage_object_v1.main.name}",
    key: "one",
  },
  // Upstream fails without an environment.
  orchestration_stack_v1: { template_opts: TEMPLATES[0], environment_opts: { Bin: "{}" } },
  // Tunnel ids are unique in the whole cloud.
  taas_tap_mirror_v2: { port_id: PORTS[0], directions: [{ in: "@{number}10", out: "@{number}20" }] },
};

/** What a parent needs below one type only, by its address or its type. */
export const PARENT_ADJUSTMENTS: Record<string, Record<string, Values>> = {
  // This type is for ports that no resource manages.
  networking_port_manage_v2: {
    networking_port_v2: { lifecycle: { ignore_changes: ["description", "allowed_address_pairs", "tags"] } },
  },
  taas_tap_mirror_v2: { networking_port_v2: { binding: [{ host_id: "mirrored" }] } },
  vpnaas_site_connection_v2: { "vpnaas_endpoint_group_v2.local": { type: "subnet", endpoints: [SUBNETS[0]] } },
};

/**
 * By `type.path`, `path` or the argument's own name; several may share an entry. Edits start from the first value.
 * An empty entry leaves the argument alone.
 */
const TABLE: Record<string, Value[]> = {
  // These would change other cases' objects, or need something that no type makes.
  "id region timeouts is_default hosts value_specs tenant_id project_id domain_id lb_loadbalancer_v2.flavor_id": [],
  "external_subnet_ids external_fixed_ip subnet_ids networking_floatingip_v2.subnet_id segment_id filter": [],
  "tls_container_ref ca_tls_container_ref crl_container_ref default_tls_container_ref sni_container_refs": [],
  "client_ca_tls_container_ref client_crl_container_ref": [],
  "hsts_max_age hsts_preload hsts_include_subdomains client_authentication": [],
  "images_image_v2.image_id compute_flavor_v2.flavor_id dns_zone_v2.type web_download": [],
  "blockstorage_backup_v3.incremental blockstorage_backup_v3.snapshot_id": [],
  "dragents routes.bgpvpn_id routes.type local_ep_group_id vpnaas_endpoint_group_v2.type lifetime.units": [],
  "db_instance_v1.network.port db_instance_v1.network.fixed_ip_v4 db_instance_v1.user.databases": [],
  // Setting it has no effect.
  "orchestration_stack_v1.description": [],

  "description ou user tag content payload payload_wo container_sync_key os_type platform": WORDS,
  "admin_pass admin_pass_wo password password_wo secret": ["Secret-one-1", "Secret-two-2"],
  name: ["@{case}-one", "@{case}-two"],
  tags: [["one", "two"], ["two", "three"], ["one"]],
  "metadata properties extra_specs specs extra attributes": MAPS,
  "target_project_id target_tenant member_id compute_flavor_access_v2.tenant_id": PROJECTS,
  "expires_at expiration delete_at": DATES,

  "image_id block_device.uuid": ["@{image}", "@{images_image_v2.main.id}"],
  "images_image_access_v2.image_id": both("images_image_v2"),
  "images_image_access_accept_v2.image_id images_image_access_accept_v2.member_id": [],
  image_name: ["cirros", "@{images_image_v2.main.name}"],
  "compute_instance_v2.flavor_id": ["2", "3"],
  flavor_name: ["m1.small", "m1.medium"],
  key_pair: both("compute_keypair_v2", "name"),
  public_key: [`${KEY}${"A".repeat(43)}`, `${KEY}${"B".repeat(43)}`],
  user_data: ["#cloud-config\n", "#!/bin/sh\n"],
  security_groups: [...lists(both("networking_secgroup_v2", "name")), ["default"]],
  network: [[{ uuid: NETWORKS[0] }, { uuid: NETWORKS[1] }], [{ uuid: NETWORKS[1] }], [{ port: PORTS[0] }]],
  "network.name": both("networking_network_v2", "name"),
  "network.uuid network_id vip_network_id neutron_net_id": NETWORKS,
  "networking_subnet_v2.network_id networking_segment_v2.network_id object_id": both("networking_network_v2"),
  "compute_interface_attach_v2.port_id": ["@{networking_port_v2.other.id}", "@{networking_port_v2.other_2.id}"],
  network_mode: ["none"],
  block_device: [[BOOT], [{ ...BOOT, volume_size: 2 }], [BOOT, { ...BOOT, boot_index: 1 }]],
  personality: lists(WORDS.map((content, index) => ({ file: `/etc/motd${index}`, content }))),
  "compute_instance_v2.scheduler_hints": both("compute_servergroup_v2").map((group) => [{ group }]),
  "compute_instance_v2.vendor_options": [[{ detach_ports_before_destroy: true }]],
  "compute_instance_v2.availability_zone blockstorage_volume_v3.availability_zone": ["nova"],
  "compute_instance_v2.availability_zone_hints": ["nova"],
  volume_type: ["__DEFAULT__"],
  device: ["/dev/vdb", "/dev/vdc"],
  "host_name identity_registered_limit_v3.resource_name": ["first", "second"],
  zone: ["@{case}-one", "@{case}-two"],
  local_file_path: ["@{files}/one", "@{files}/two"],
  source: ["@{files}/one", "@{files}/two"],
  "image_source_url url redirect_url redirect_prefix": ["@{web}/@{case}/one", "@{web}/@{case}/two"],

  "fixed_ip_v4 fixed_ip.ip_address vip_address compute_interface_attach_v2.fixed_ip": ["10.0.1.20", "10.0.1.21"],
  "next_hop gateway_ip lb_member_v2.address member.address monitor_address dns_ip": ["10.0.1.253", "10.0.1.252"],
  cidr: ["10.0.1.0/24", "10.0.0.0/23"],
  "destination_cidr remote_ip_prefix access_to allowed_address_pairs.ip_address": ["10.8.0.0/24", "10.9.0.0/24"],
  "addresses allowed_cidrs": lists(["10.8.0.0/24", "10.9.0.0/24"]),
  prefixes: [["10.64.0.0/16"], ["10.64.0.0/16", "10.70.0.0/16"]],
  "dns_nameservers records": lists(["10.0.0.53", "10.0.0.54"]),
  "allocation_pool.start": ["10.0.1.100", "10.0.1.50"],
  "allocation_pool.end": ["10.0.1.200", "10.0.1.150"],
  allowed_address_pairs: lists([{ ip_address: "0.0.0.0/0" }, { ip_address: "10.0.1.99" }]),
  extra_dhcp_option: lists([
    { name: "mtu", value: "1400" },
    { name: "bootfile-name", value: "boot" },
  ]),
  binding: [[{ vnic_type: "normal" }], [{ vnic_type: "direct" }]],
  mac_address: ["fa:16:3e:00:00:01", "fa:16:3e:00:00:02"],
  "dns_name device_id cookie_name": ["first", "second"],
  device_owner: ["custom:first", "custom:second"],
  "networking_network_v2.dns_domain": ["one.test.", "two.test."],
  mtu: [1400, 1300],
  pool: ["public"],
  "external_network_id external_gateway": ["@{public}"],
  "networking_secgroup_rule_v2.protocol networking_portforwarding_v2.protocol rule.protocol": ["tcp", "udp"],
  port_range_min: [443, 80],
  port_range_max: [443, 8443],
  "default_prefixlen min_prefixlen max_prefixlen prefix_length": [24, 25],
  "networking_segment_v2.segmentation_id": ["@{number}0", "@{number}1"],
  dscp_mark: [10, 12],

  "default_pool_id redirect_pool_id": siblings("lb_pool_v2"),
  "lb_listener_v2.protocol lb_pool_v2.protocol": ["HTTP", "TCP"],
  insert_headers: [{ "X-Forwarded-For": "true" }, { "X-Forwarded-Port": "true" }],
  "url_path value path": ["/one", "/two"],
  expected_codes: ["200-204", "202"],
  domain_name: ["one.test", "two.test"],
  tls_ciphers: ["AES128-SHA256", "AES256-SHA256"],
  flavor_data: ['{"loadbalancer_topology":"SINGLE"}', '{"loadbalancer_topology":"ACTIVE_STANDBY"}'],
  "subnet_id vip_subnet_id": SUBNETS,

  share_type: ["default"],
  "sharedfilesystem_sharetype_v2.extra_specs": MAPS.map((map) => ({ ...map, driver_handles_share_servers: "False" })),
  encryption_provider: ["luks", "plain"],
  cipher: ["aes-xts-plain64", "aes-cbc-essiv"],
  key_size: [256, 512],
  hostname: ["first", "second.example.org"],
  remote_ids: lists(["urn:example:@{case}:one", "urn:example:@{case}:two"]),
  remote_id_attribute: ["HTTP_OIDC_ISS", "Shib-Identity-Provider"],
  "identity_mapping_v3.rules": ["REMOTE_USER", "OIDC-email"].map((type) =>
    JSON.stringify([{ local: [{ user: { name: "{0}" } }], remote: [{ type }] }]),
  ),
  roles: [["reader"], ["member"]],
  multi_factor_auth_rule: [[{ rule: ["password", "totp"] }], [{ rule: ["password"] }]],
  "dns_zone_v2.name": ["@{case}-one.example.org.", "@{case}-two.example.org."],
  "dns_recordset_v2.name": ["one.@{dns_zone_v2.main.name}", "two.@{dns_zone_v2.main.name}"],
  email: ["one@example.org", "two@example.org"],
  "ttl delete_after": [3600, 7200],
  bit_length: [256, 128],
  "container_read container_write": ["one:*", "two:*"],
  container_name: both("objectstorage_container_v1", "name"),
  content_type: ["text/plain", "text/html"],
  content_disposition: ["inline", "attachment"],
  secret_ref: both("keymanager_secret_v1", "secret_ref"),
  floating_ip: both("networking_floatingip_v2", "address"),

  "fw_group_v2.ports": lists(both("networking_router_interface_v2", "port_id")),
  "source_ip_address destination_ip_address routes.prefix": ["10.8.0.0/24", "10.9.0.0/24"],
  "source_port destination_port": ["443", "80:90"],
  "peer_address peer_id local_id peer_ip remote_ip": PEER_ADDRESSES,
  "peer_cidrs endpoints": lists(["10.8.0.0/24", "10.9.0.0/24"]),
  "psk psk_wo": WORDS,
  lifetime: [1200, 1800].map((value) => [{ units: "seconds", value }]),
  "lifetime.value": [1200, 1800],
  dpd: [[{ action: "restart", interval: 20, timeout: 100 }], [{ action: "clear" }]],
  "dpd.interval": [20, 40],
  "dpd.timeout": [100, 150],
  "networking_bgp_speaker_v2.networks": [["@{public}"]],
  // Both have the same address, which one speaker takes only once.
  "networking_bgp_speaker_v2.peers": both("networking_bgp_peer_v2").map((peer) => [peer]),
  "route_targets import_targets export_targets route_distinguishers": lists(["64512:1", "64512:2"]),
  "bgpvpn_port_associate_v2.routes": lists(
    ["10.8.0.0/24", "10.9.0.0/24"].map((prefix) => ({ type: "prefix", prefix })),
  ),
  "directions.in": ["@{number}10", "@{number}11"],
  "directions.out": ["@{number}20", "@{number}21"],

  template_opts: TEMPLATES,
  environment_opts: [1, 2].map((length) => ({ Bin: JSON.stringify({ parameter_defaults: { length } }) })),
  "parameters parameters_wo": [{ length: "12" }, { length: "16" }],
  "orchestration_stack_v1.timeout create_timeout": [30, 40],
  "labels workflow_params": MAPS,
  "flavor master_flavor containerinfra_nodegroup_v1.flavor_id": ["m1.small", "m1.medium"],
  "containerinfra_nodegroup_v1.image_id": ["kubernetes"],
  "keypair keypair_id": both("compute_keypair_v2", "name"),
  "containerinfra_nodegroup_v1.role": ["batch", "web"],
  apiserver_port: [6443, 8443],
  network_driver: ["calico", "flannel"],
  master_count: [1],
  min_node_count: [1, 2],
  "db_instance_v1.flavor_id": ["2", "3"],
  "db_instance_v1.network": NETWORKS.map((uuid) => [{ uuid }]),
  "db_instance_v1.database": lists([{ name: "first" }, { name: "second" }]),
  "db_instance_v1.user": lists(["first", "second"].map((name) => ({ name, password: "Secret-one-1" }))),
  "database.name user.name": ["first", "second"],
  "db_user_v1.host user.host": ["10.8.0.1", "10.8.0.2"],
  configuration: lists(["max_connections", "wait_timeout"].map((name) => ({ name, value: "500" }))),
  "configuration.name": ["max_connections", "wait_timeout"],
  "configuration.value": ["500", "600"],
  pattern: ["0 5 * * *", "0 6 * * *"],
  workflow_input: [{ to: "ops" }, { to: "dev" }],
};

/** What else must change in the base before an argument can be given. Conflicts are in the definitions. */
const COMPANIONS: Record<string, Values> = {
  "compute_instance_v2.block_device": { image_name: null },
  "compute_instance_v2.image_id": { image_name: null },
  "compute_instance_v2.flavor_id": { flavor_name: null },
  "compute_instance_v2.network_mode": { network: null, security_groups: null },
  "compute_interface_attach_v2.port_id": { network_id: null },
  "compute_interface_attach_v2.fixed_ip": { network_id: NETWORKS[0] },
  "compute_servergroup_v2.policies": { rules: null },
  "identity_inherit_role_assignment_v3.user_id": { group_id: null },
  "identity_role_assignment_v3.group_id": { user_id: null },
  "identity_user_v3.password_wo_version": { password: null },
  "keymanager_secret_v1.payload_wo_version": { payload: null },
  "lb_monitor_v2.domain_name": { http_version: "1.1" },
  "networking_router_interface_v2.port_id": { subnet_id: null },
  "networking_floatingip_v2.port_id": ROUTED,
  "networking_subnet_v2.ipv6_address_mode": IPV6,
  "networking_subnet_v2.ipv6_ra_mode": IPV6,
  "compute_instance_v2.network.name": {
    depends_on: ["@{networking_subnet_v2.main}", "@{networking_subnet_v2.main_2}"],
  },
  "networking_subnet_v2.subnetpool_id": { cidr: null, allocation_pool: null },
  "networking_subnet_v2.prefix_length": {
    cidr: null,
    allocation_pool: null,
    subnetpool_id: "@{networking_subnetpool_v2.main.id}",
  },
  "networking_secgroup_rule_v2.remote_group_id": { remote_ip_prefix: null },
  "networking_secgroup_rule_v2.remote_address_group_id": { remote_ip_prefix: null },
  "lb_l7policy_v2.redirect_url": { action: "REDIRECT_TO_URL", redirect_prefix: null, redirect_http_code: null },
  "lb_l7policy_v2.redirect_pool_id": { action: "REDIRECT_TO_POOL", redirect_prefix: null, redirect_http_code: null },
  "lb_loadbalancer_v2.vip_network_id": { vip_subnet_id: null },
  "lb_loadbalancer_v2.vip_port_id": { vip_subnet_id: null },
  "lb_pool_v2.listener_id": { loadbalancer_id: null },
  "db_user_v1.password_wo_version": { password: null },
  "fw_rule_v2.protocol": { destination_port: null },
  "networking_bgp_peer_v2.auth_type": { password: "Secret-one-1" },
  "networking_bgp_peer_v2.password": { auth_type: "md5" },
  "networking_bgp_peer_v2.password_wo": { auth_type: "md5" },
  "networking_bgp_peer_v2.password_wo_version": { auth_type: "md5" },
  "vpnaas_service_v2.subnet_id": ROUTED,
  "vpnaas_site_connection_v2.peer_ep_group_id": BY_GROUPS,
  "vpnaas_site_connection_v2.psk_wo_version": { psk: null },
};

export const companionsOf = (type: string, argument: string): Values | undefined => COMPANIONS[`${type}.${argument}`];

const BY_KEY = new Map(Object.entries(TABLE).flatMap(([keys, values]) => keys.split(" ").map((key) => [key, values])));
const letters = (text: string): string => text.toLowerCase().replace(/[ _]/g, "");

function referredType(ref: string): string | undefined {
  const isNamed = (type: string): boolean => letters(type.replace(/^[a-z]+_|_v\d$/g, "")) === letters(ref);
  // Several services have a "group" or a "user", and only the collection tells them apart.
  return TYPES.find((type) => resources.get(`openstack_${type}`).collection?.name === ref) ?? TYPES.find(isNamed);
}

function derived(spec: Spec, present: Value | undefined): Value[] {
  const { shape, choices, ref } = spec;
  const first = present ?? spec.default;
  if (choices) return [...new Set([present ?? choices.find((it) => it !== first), ...choices])].slice(0, 3);
  if (shape.kind === "bool") return first === true ? [false, true] : [true, false];
  if (shape.kind === "number") return typeof present === "number" ? [present, present + 1] : [2, 3];
  const target = ref && referredType(ref);
  if (target) return present ? [present, both(target)[1]] : both(target);
  if (Array.isArray(present) && present.length > 1) return [present, present.slice(1)];
  const elements = shape.kind === "list" || shape.kind === "set" ? derived(shape.of, undefined) : [];
  if (elements.length > 1) return lists(elements);
  return present === undefined ? [] : [present];
}

/** `path` names an argument, or a block and one of its members. `present` is its value in the base. */
export function valuesFor(type: string, path: string[], spec: Spec, present?: Value): Value[] {
  if (spec.mode === "computed") return [];
  const name = path.at(-1);
  const isOwner = name === "project_id" && (spec.mode === "required" || present !== undefined);
  if (isOwner) return PROJECTS;
  if (type.includes("quota") && spec.shape.kind === "number") return [50, 60];
  const listed = BY_KEY.get(`${type}.${path.join(".")}`) ?? BY_KEY.get(path.join(".")) ?? BY_KEY.get(name);
  return listed ?? derived(spec, present);
}
