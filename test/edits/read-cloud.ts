// Reads an object by plain HTTP, and gives it the names of its arguments where the API has others.
import type { Json } from "../support/http.ts";
import { objectType } from "../support/objects/index.ts";
import type { Cloud } from "./clouds.ts";

type Http = Cloud["http"];

async function server(http: Http, { id }: Json): Promise<Json> {
  const found = (await http("compute").find(`servers/${id}`, { "openstack-api-version": "compute 2.71" }))?.server;
  if (!found) return undefined;
  const { ports } = await http("network").get(`ports?device_id=${id}`);
  const image = found.image?.id && (await http("image").find(`images/${found.image.id}`));
  const userData = found["OS-EXT-SRV-ATTR:user_data"];
  return {
    ...found,
    ...(image && { image_id: image.id, image_name: image.name }),
    ...(userData !== undefined && { user_data: Buffer.from(userData ?? "", "base64").toString() }),
    flavor_name: found.flavor.original_name,
    availability_zone: found["OS-EXT-AZ:availability_zone"],
    power_state: found.status,
    security_groups: [...new Set((found.security_groups ?? []).map(({ name }) => name))],
    network: ports.map((it) => ({ uuid: it.network_id, port: it.id, fixed_ip_v4: it.fixed_ips[0]?.ip_address })),
  };
}

/** A port, with the groups that it has beside the one that Neutron gave it. */
async function addedGroups(http: Http, id: string): Promise<Json> {
  const port = (await http("network").find(`ports/${id}`))?.port;
  const given = (await http("network").get("security-groups?name=default")).security_groups.map((it) => it.id);
  return port && { ...port, security_group_ids: port.security_groups.filter((it) => !given.includes(it)) };
}

/** The fields that the resource states. It only adds to a list, so the list's other members are left out. */
async function managedFields(http: Http, state: Json): Promise<Json> {
  if (state.port_ids?.length === 0) return {};
  const port = await addedGroups(http, state.ports[0]?.id);
  if (!port) return undefined;
  const isPair = (asked: Json, pair: Json): boolean =>
    asked.ip_address === pair.ip_address && (asked.mac_address || port.mac_address) === pair.mac_address;
  const isStated = (name: string, member: Json): boolean =>
    state[name].some((it) => it === member || (it.ip_address && isPair(it, member)));
  const stated = Object.entries(port).filter(([name]) => name !== "id" && (state[name] ?? null) !== null);
  return Object.fromEntries(
    stated.map(([name, value]) => [name, Array.isArray(value) ? value.filter((it) => isStated(name, it)) : value]),
  );
}

/** Objects that the tables in test/support/objects do not show, or not in full. */
const READERS: Record<string, (http: Http, state: Json) => Promise<Json>> = {
  compute_instance_v2: server,
  blockstorage_quotaset_v3: async (http, it) => (await http("volume").get(`os-quota-sets/${it.project_id}`)).quota_set,
  compute_quotaset_v2: async (http, it) => (await http("compute").get(`os-quota-sets/${it.project_id}`)).quota_set,
  dns_quota_v2: (http, it) => http("dns").get(`quotas/${it.project_id}`, { "x-auth-all-projects": "true" }),
  lb_quota_v2: async (http, it) => (await http("load-balancer").get(`lbaas/quotas/${it.project_id}`)).quota,
  networking_quota_v2: async (http, it) => (await http("network").get(`quotas/${it.project_id}`)).quota,
  // The cluster's own count is the sum of all its groups of workers.
  async containerinfra_cluster_v1(http, { id }) {
    const find = (path: string) =>
      http("container-infra").find(path, { "openstack-api-version": "container-infra 1.9" });
    const [cluster, workers] = [await find(`clusters/${id}`), await find(`clusters/${id}/nodegroups/default-worker`)];
    return cluster && { ...cluster, node_count: workers.node_count };
  },
  // These hold a part of another object, which may be empty.
  lb_members_v2: async (http, { id }) => ({
    member: (await http("load-balancer").get(`lbaas/pools/${id}/members`)).members,
  }),
  networking_router_routes_v2: async (http, it) => (await http("network").find(`routers/${it.router_id}`))?.router,
  networking_port_secgroup_associate_v2: (http, it) => addedGroups(http, it.port_id),
  networking_port_manage_v2: managedFields,
  networking_secgroup_rules_v2: async (http, { id }) => ({
    rule: (await http("network").get(`security-groups/${id}`)).security_group.security_group_rules,
  }),
  objectstorage_account_v1: async (http) => (await http("object-store").request("HEAD", "")).headers,
};

function swift(headers: Json): Json {
  const entries = Object.entries(headers).map(([name, value]) => [name.match(/^x-\w+-meta-(.*)/)?.[1], value]);
  return {
    metadata: Object.fromEntries(entries.filter(([key]) => key)),
    container_read: headers["x-container-read"] ?? null,
    container_write: headers["x-container-write"] ?? null,
    content_disposition: headers["content-disposition"] ?? null,
    versioning: headers["x-versions-enabled"] ?? false,
  };
}

const RENAMED: Record<string, (found: Json) => Json> = {
  networking_port_v2: (port) => ({
    fixed_ip: port.fixed_ips,
    security_group_ids: port.security_groups,
    extra_dhcp_option: port.extra_dhcp_opts?.map((it) => ({ ...it, name: it.opt_name, value: it.opt_value })),
    binding: [{ vnic_type: port["binding:vnic_type"] }],
  }),
  keymanager_order_v1: (order) => ({ meta: [order.meta] }),
  dns_transfer_accept_v2: () => ({ key: undefined }), // Designate shows it as null
  networking_router_v2: ({ external_gateway_info: gateway }) => ({
    external_network_id: gateway?.network_id ?? null,
    enable_snat: gateway?.enable_snat,
  }),
  networking_router_interface_v2: (port) => ({ router_id: port.device_id, subnet_id: port.fixed_ips[0]?.subnet_id }),
  networking_subnet_v2: (subnet) => ({ allocation_pool: subnet.allocation_pools, no_gateway: !subnet.gateway_ip }),
  networking_trunk_v2: (trunk) => ({ sub_port: trunk.sub_ports }),
  sharedfilesystem_share_v2: (share) => ({ share_type: share.share_type_name }),
  lb_monitor_v2: (monitor) => ({ http_version: monitor.http_version?.toFixed(1) ?? null }),
  lb_pool_v2: (pool) => ({ persistence: pool.session_persistence ? [pool.session_persistence] : [] }),
  images_image_v2: (image) => ({ properties: { ...image } }),
  identity_user_v3: (user) => ({ ...user.options, extra: { ...user } }),
  identity_application_credential_v3: () => ({ roles: undefined }), // Keystone adds the roles that they imply
  compute_servergroup_v2: (group) => ({ policies: [group.policy], rules: [group.rules] }),
  objectstorage_account_v1: swift,
  objectstorage_container_v1: swift,
  objectstorage_object_v1: (headers) => ({ ...swift(headers), content_type: headers["content-type"] }),
  fw_rule_v2: (rule) => ({ protocol: rule.protocol ?? "any" }),
  vpnaas_ike_policy_v2: (policy) => ({ lifetime: [policy.lifetime] }),
  vpnaas_ipsec_policy_v2: (policy) => ({ lifetime: [policy.lifetime] }),
  vpnaas_site_connection_v2: (connection) => ({ dpd: [connection.dpd] }),
  taas_tap_mirror_v2: (mirror) => ({ directions: [mirror.directions] }),
  db_configuration_v1: (group) => ({
    configuration: Object.entries(group.values).map(([name, value]) => ({ name, value })),
  }),
  db_instance_v1: (instance) => ({
    flavor_id: instance.flavor.id,
    size: instance.volume.size,
    datastore: [instance.datastore],
    configuration_id: instance.configuration?.id ?? null,
  }),
  db_user_v1: (user) => ({ databases: user.databases.map(({ name }) => name) }),
  workflow_cron_trigger_v2: (trigger) => ({
    workflow_input: JSON.parse(trigger.workflow_input),
    workflow_params: JSON.parse(trigger.workflow_params),
  }),
};

/** Undefined if the object does not exist. */
export async function readCloud(http: Http, type: string, state: Json): Promise<Json> {
  const { service, fetch } = objectType(`openstack_${type}`);
  const found = await (READERS[type] ? READERS[type](http, state) : fetch(http(service), state));
  return found && { ...found, ...RENAMED[type]?.(found) };
}
