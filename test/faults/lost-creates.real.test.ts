// The real services store each token with the object, show it in their lists, and let it be removed.
import { expect, test } from "vitest";
import { objectType } from "../support/objects/index.ts";
import { lookAlikesIn, TOKEN } from "../support/proof.ts";
import { behindProxy, setUp } from "../support/real.ts";

/** `parent` creates in another run. `recovered` creates in a new run whose first write loses its reply. */
async function prepare(context, needs) {
  const { cloud, create, name } = await setUp(context, needs);
  const user = needs.includes("admin") ? "admin" : "demo";
  const lossyRun = () => {
    let writes = 0;
    return behindProxy(context, cloud.env(user), (method, path) =>
      /GET|HEAD/.test(method) || path.endsWith("/auth/tokens") || writes++ > 0 ? undefined : "lost, reset",
    );
  };
  const recovered = async (type, config) => {
    const made = await (await lossyRun()).create(type, config);
    const { service, fetch } = objectType(`openstack_${type}`);
    const shown = await fetch(cloud.http(service, user), made.state);
    expect(shown, type).toBeDefined();
    expect(JSON.stringify([made.state, shown]), type).not.toMatch(TOKEN);
    return made;
  };
  const named = async (type, config) => {
    const { errors } = await (await lossyRun()).run.resource(type).tryApply(config);
    const made = await (await lossyRun()).run.import(type, lookAlikesIn(errors.join())[0]);
    await made.settles(config).finally(() => made.destroy());
  };
  const lan = async () => {
    const network_id = (await create("networking_network_v2", { name })).id;
    return { network_id, subnet_id: (await create("networking_subnet_v2", { network_id, cidr: "10.77.0.0/24" })).id };
  };
  return { cloud, name, parent: create, recovered, named, lan };
}

test("Neutron", async (context) => {
  const { cloud, name, parent, recovered, named } = await prepare(context, ["admin"]);
  const network_id = (await recovered("networking_network_v2", { name, description: "a note" })).id;
  const subnet_id = (await recovered("networking_subnet_v2", { network_id, cidr: "10.77.0.0/24" })).id;
  const port = await recovered("networking_port_v2", { network_id, tags: ["a"] });
  const external_network_id = (await cloud.http("network").get(`networks?name=${cloud.externalNetwork}`)).networks[0]
    .id;
  const router_id = (await recovered("networking_router_v2", { external_network_id })).id;
  await parent("networking_router_interface_v2", { router_id, subnet_id });
  const pool = cloud.externalNetwork;
  await recovered("networking_portforwarding_v2", {
    floatingip_id: (await recovered("networking_floatingip_v2", { pool })).id,
    ...{ protocol: "tcp", external_port: 22, internal_port: 22 },
    ...{ internal_port_id: port.id, internal_ip_address: port.state.all_fixed_ips[0] },
  });
  const trunked = await parent("networking_port_v2", { network_id });
  await recovered("networking_floatingip_v2", { pool, port_id: trunked.id });
  await recovered("networking_trunk_v2", { port_id: trunked.id, admin_state_up: true });
  const security_group_id = (await recovered("networking_secgroup_v2", { name })).id;
  await named("networking_secgroup_rule_v2", { security_group_id, direction: "ingress", ethertype: "IPv4" });
  await recovered("networking_address_group_v2", { addresses: ["192.0.2.0/24"] });
  await recovered("networking_addressscope_v2", { name });
  await recovered("networking_subnetpool_v2", { name, prefixes: ["10.78.0.0/16"] });
  const qos_policy_id = (await recovered("networking_qos_policy_v2", { name })).id;
  await named("networking_qos_dscp_marking_rule_v2", { qos_policy_id, dscp_mark: 26 });
  const segmented = (await parent("networking_network_v2", { name })).id;
  await recovered("networking_segment_v2", {
    network_id: segmented,
    network_type: "vlan",
    physical_network: "physnet2",
  });
});

test("Nova, Cinder and Glance", async (context) => {
  const { name, recovered, named, lan } = await prepare(context, ["admin", "compute", "volume"]);
  const { network_id } = await lan();
  const size = { ram: 64, vcpus: 1, disk: 1 };
  await recovered("compute_flavor_v2", { name, ...size });
  await recovered("compute_flavor_v2", { name: `${name}-2`, flavor_id: name, ...size });
  await recovered("compute_keypair_v2", { name });
  await named("compute_servergroup_v2", { name, policies: ["affinity"] });
  const machine = { name, image_name: "cirros", flavor_name: "m1.tiny", network: [{ uuid: network_id }] };
  const instance_id = (await recovered("compute_instance_v2", machine)).id;
  await recovered("compute_interface_attach_v2", { instance_id, network_id });
  await recovered("blockstorage_volume_v3", { size: 1 });
  await recovered("blockstorage_volume_type_v3", { name });
  await recovered("blockstorage_qos_v3", { name });
  const image = { name, container_format: "bare", disk_format: "raw", local_file_path: import.meta.filename };
  await recovered("images_image_v2", image);
  await recovered("images_image_v2", { ...image, image_id: crypto.randomUUID(), tags: ["a"] });
});

test("Octavia", async (context) => {
  const { name, recovered, lan } = await prepare(context, ["admin", "load-balancer"]);
  const loadbalancer_id = (await recovered("lb_loadbalancer_v2", { vip_subnet_id: (await lan()).subnet_id })).id;
  const listener_id = (await recovered("lb_listener_v2", { loadbalancer_id, protocol: "HTTP", protocol_port: 80 })).id;
  const pool_id = (await recovered("lb_pool_v2", { listener_id, protocol: "HTTP", lb_method: "ROUND_ROBIN" })).id;
  await recovered("lb_member_v2", { pool_id, name, address: "10.77.0.50", protocol_port: 80, weight: 7 });
  await recovered("lb_monitor_v2", { pool_id, type: "HTTP", delay: 5, timeout: 3, max_retries: 1 });
  const redirect = { action: "REDIRECT_TO_URL", redirect_url: "https://example.org/", redirect_http_code: 301 };
  const l7policy_id = (await recovered("lb_l7policy_v2", { listener_id, ...redirect })).id;
  await recovered("lb_l7rule_v2", { l7policy_id, type: "PATH", compare_type: "EQUAL_TO", value: "/", invert: true });
  const profile = await recovered("lb_flavorprofile_v2", {
    name,
    provider_name: "amphora",
    flavor_data: '{"loadbalancer_topology":"SINGLE"}',
  });
  await recovered("lb_flavor_v2", { name, flavor_profile_id: profile.id });
});

test("Manila", async (context) => {
  const { name, recovered, lan } = await prepare(context, ["share"]);
  const { network_id, subnet_id } = await lan();
  await recovered("sharedfilesystem_sharenetwork_v2", { neutron_net_id: network_id, neutron_subnet_id: subnet_id });
  await recovered("sharedfilesystem_securityservice_v2", { type: "ldap" });
  const share = { name, share_proto: "NFS", size: 1, share_type: "serverless" };
  const share_id = (await recovered("sharedfilesystem_share_v2", share)).id;
  const rule = { share_id, access_type: "ip", access_to: "10.0.0.7", access_level: "rw" };
  await recovered("sharedfilesystem_share_access_v2", rule);
});

test("Keystone", async (context) => {
  const { name, recovered, named } = await prepare(context, ["admin"]);
  const project_id = (await recovered("identity_project_v3", { name })).id;
  const user_id = (await recovered("identity_user_v3", { name })).id;
  await recovered("identity_group_v3", { name });
  const role_id = (await recovered("identity_role_v3", { name })).id;
  await named("identity_role_assignment_v3", { project_id, user_id, role_id });
  await named("identity_ec2_credential_v3", { project_id, user_id });
  await recovered("identity_application_credential_v3", { name });
  const service_id = (await recovered("identity_service_v3", { name, type: name, enabled: false })).id;
  await recovered("identity_endpoint_v3", { service_id, endpoint_region: "RegionOne", url: "https://127.0.0.1:9/" });
  await recovered("identity_registered_limit_v3", { service_id, resource_name: "widgets", default_limit: 1 });
});

test("Designate, Barbican and Swift", async (context) => {
  const { cloud, name, recovered, named } = await prepare(context, ["dns", "key-manager", "object-store"]);
  const domain = `${name}.example.org.`;
  const zone_id = (await recovered("dns_zone_v2", { name: domain, email: "hostmaster@example.org" })).id;
  await recovered("dns_recordset_v2", { zone_id, name: domain, type: "A", records: ["192.0.2.1"], ttl: 60 });
  await recovered("dns_transfer_request_v2", { zone_id });
  await named("keymanager_container_v1", { name, type: "generic" });
  await recovered("objectstorage_container_v1", { name, metadata: { a: "b" } });

  // An order keeps its token, in a key that no provider shows.
  let writes = 0;
  const lossy = await behindProxy(context, cloud.env(), (_, path) =>
    path.endsWith("/orders") && writes++ === 0 ? "lost, 504" : undefined,
  );
  const { state } = await lossy.create("keymanager_order_v1", {
    type: "key",
    meta: [{ algorithm: "aes", bit_length: 256 }],
  });
  await cloud.http("key-manager").delete(`secrets/${state.secret_ref.split("/").at(-1)}`);
  expect(lossy.posts("/orders")).toBe(1);
  expect(JSON.stringify(state)).not.toMatch(TOKEN);
});
