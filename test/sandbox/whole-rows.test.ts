// A list may stand in for reads only where its rows equal them.
import { expect } from "vitest";
import { scenario } from "../support/scenario.ts";

const hcl = ({ name, cloud }) => `
  resource "openstack_networking_network_v2" "network" {
    name = "${name}"
  }
  resource "openstack_networking_subnet_v2" "subnet" {
    network_id = openstack_networking_network_v2.network.id
    cidr       = "10.44.0.0/24"
  }
  resource "openstack_networking_router_v2" "router" {
    name = "${name}"
  }
  resource "openstack_networking_floatingip_v2" "address" {
    pool = "${cloud.externalNetwork}"
  }
  resource "openstack_networking_secgroup_v2" "group" {
    name = "${name}"
  }
  resource "openstack_networking_secgroup_rule_v2" "rule" {
    count             = 3
    security_group_id = openstack_networking_secgroup_v2.group.id
    direction         = "ingress"
    ethertype         = "IPv4"
    protocol          = "tcp"
    port_range_min    = count.index + 1
    port_range_max    = count.index + 1
    remote_ip_prefix  = "10.44.0.7"
    description       = "one of three"
  }
  resource "openstack_blockstorage_volume_v3" "volume" {
    name     = "${name}"
    size     = 1
    metadata = { a = "b" }
  }
  resource "openstack_compute_instance_v2" "server" {
    name        = "${name}"
    flavor_name = "m1.tiny"
    image_name  = "cirros"
    tags        = ["a"]
    network {
      uuid = openstack_networking_subnet_v2.subnet.network_id
    }
  }
  resource "openstack_lb_loadbalancer_v2" "balancer" {
    vip_subnet_id = openstack_networking_subnet_v2.subnet.id
  }
  resource "openstack_lb_listener_v2" "listener" {
    loadbalancer_id = openstack_lb_loadbalancer_v2.balancer.id
    protocol        = "HTTP"
    protocol_port   = 80
    allowed_cidrs   = ["10.0.0.0/8"]
  }
  resource "openstack_lb_pool_v2" "pool" {
    listener_id = openstack_lb_listener_v2.listener.id
    protocol    = "HTTP"
    lb_method   = "ROUND_ROBIN"
    persistence {
      type = "SOURCE_IP"
    }
  }
  resource "openstack_lb_member_v2" "member" {
    count         = 3
    pool_id       = openstack_lb_pool_v2.pool.id
    address       = "10.44.0.9"
    protocol_port = count.index + 1
    weight        = 5
    tags          = ["a"]
  }
  resource "openstack_lb_monitor_v2" "monitor" {
    pool_id     = openstack_lb_pool_v2.pool.id
    type        = "HTTP"
    delay       = 5
    timeout     = 3
    max_retries = 1
  }
  resource "openstack_lb_l7policy_v2" "policy" {
    listener_id = openstack_lb_listener_v2.listener.id
    action      = "REJECT"
  }
  resource "openstack_lb_l7rule_v2" "path" {
    l7policy_id  = openstack_lb_l7policy_v2.policy.id
    type         = "PATH"
    compare_type = "EQUAL_TO"
    value        = "/"
  }`;

/** No resource reads a pool's order of members, or whether a group's rule is a default one. */
const comparable = ({ members, security_group_rules: rules, ...rest }) => ({
  ...rest,
  members: members?.map(({ id }) => id).sort(),
  rules: rules?.map(({ belongs_to_default_sg, ...rule }) => rule).sort((a, b) => a.id.localeCompare(b.id)),
});

async function check({ http, id, state }) {
  const octavia = (path, label) => ["load-balancer", `lbaas/${path}`, id(label), "?sort=created_at:desc"];
  const places = [
    ["network", "networks", id("network")],
    ["network", "subnets", id("subnet")],
    ["network", "ports", state("server").network[0].port],
    ["network", "routers", id("router")],
    ["network", "floatingips", id("address")],
    ["network", "security-groups", id("group")],
    ["network", "security-group-rules", id("rule[0]")],
    ["volume", "volumes", id("volume"), "/detail"],
    ["compute", "servers", id("server"), "/detail"],
    octavia("loadbalancers", "balancer"),
    octavia("listeners", "listener"),
    octavia("pools", "pool"),
    octavia(`pools/${id("pool")}/members`, "member[0]"),
    octavia("healthmonitors", "monitor"),
    octavia("l7policies", "policy"),
    octavia(`l7policies/${id("policy")}/rules`, "path"),
  ];
  const headers = { "openstack-api-version": "compute 2.26" };
  for (const [service, path, wanted, suffix = `?id=${wanted}`] of places) {
    const get = async (below) =>
      Object.values(await http(service).get(path + below, service === "compute" ? headers : {}));
    const row = (await get(suffix)).flat().find((each) => each.id === wanted);
    expect.soft(comparable(row), path).toEqual(comparable((await get(`/${wanted}`))[0]));
  }
  const { security_group_rules: embedded } = (await http("network").get(`security-groups/${id("group")}`))
    .security_group;
  const { belongs_to_default_sg, ...rule } = (await http("network").get(`security-group-rules/${id("rule[0]")}`))
    .security_group_rule;
  expect(embedded.find((each) => each.id === rule.id)).toMatchObject(rule);
}

scenario("listed rows equal their own reads", {
  needs: ["load-balancer"],
  import: false,
  recover: [],
  steps: [{ hcl, check }],
});

const others = ({ name }) => `
  resource "openstack_dns_zone_v2" "zone" {
    name  = "${name}.example.org."
    email = "a@example.org"
  }
  resource "openstack_dns_recordset_v2" "records" {
    zone_id = openstack_dns_zone_v2.zone.id
    name    = "www.${name}.example.org."
    type    = "A"
    records = ["192.0.2.1"]
  }
  resource "openstack_images_image_v2" "image" {
    name             = "${name}"
    local_file_path  = "${import.meta.filename}"
    container_format = "bare"
    disk_format      = "raw"
    tags             = ["a"]
    properties       = { a = "b" }
  }
  resource "openstack_blockstorage_volume_v3" "volume" {
    size = 1
  }
  resource "openstack_blockstorage_snapshot_v3" "snapshot" {
    volume_id = openstack_blockstorage_volume_v3.volume.id
    metadata  = { a = "b" }
  }
  resource "openstack_networking_network_v2" "network" {}
  resource "openstack_networking_subnet_v2" "subnet" {
    network_id = openstack_networking_network_v2.network.id
    cidr       = "10.45.0.0/24"
  }
  resource "openstack_sharedfilesystem_sharenetwork_v2" "shares" {
    neutron_net_id    = openstack_networking_network_v2.network.id
    neutron_subnet_id = openstack_networking_subnet_v2.subnet.id
  }
  resource "openstack_sharedfilesystem_share_v2" "share" {
    name             = "${name}"
    share_network_id = openstack_sharedfilesystem_sharenetwork_v2.shares.id
    share_proto      = "NFS"
    size             = 1
    metadata         = { a = "b" }
  }
  resource "openstack_keymanager_secret_v1" "secret" {
    name                 = "${name}"
    payload              = "text"
    payload_content_type = "text/plain"
    metadata             = { a = "b" }
  }
  resource "openstack_keymanager_container_v1" "container" {
    name = "${name}"
    type = "generic"
    secret_refs {
      name       = "a"
      secret_ref = openstack_keymanager_secret_v1.secret.secret_ref
    }
  }
  resource "openstack_identity_project_v3" "project" {
    name = "${name}"
    tags = ["a"]
  }
  resource "openstack_identity_user_v3" "user" {
    name  = "${name}"
    extra = { email = "a@example.org" }
  }
  resource "openstack_identity_group_v3" "group" {
    name = "${name}"
  }
  resource "openstack_identity_role_v3" "role" {
    name = "${name}"
  }`;

async function checkOthers({ http, id, name }) {
  const places = [
    ["dns", "zones", id("zone"), `?name=${name}.example.org.`],
    ["dns", `zones/${id("zone")}/recordsets`, id("records").split("/")[1], ""],
    ["image", "images", id("image")],
    ["volume", "snapshots", id("snapshot"), "/detail"],
    ["share", "shares", id("share"), "/detail"],
    ["key-manager", "secrets", id("secret")],
    ["key-manager", "containers", id("container"), "?limit=100"],
    ...["project", "user", "group", "role"].map((label) => ["identity", `${label}s`, id(label)]),
  ];
  const isWanted = (wanted) => (row) => (row.id ?? row.container_ref ?? row.secret_ref)?.endsWith(wanted);
  for (const [service, path, wanted, suffix = `?name=${name}`] of places) {
    const get = (below) => http(service).get(path + below, { "x-openstack-manila-api-version": "2.14" });
    const key = path.split("/").at(-1);
    const row = (await get(suffix))[key].find(isWanted(wanted));
    const shown = await get(`/${wanted}`);
    expect.soft(row, path).toEqual(shown[key.slice(0, -1)] ?? shown);
  }
}

scenario("listed rows of DNS, images, snapshots, shares, secrets and identity equal their own reads", {
  needs: ["admin", "dns", "share", "key-manager"],
  import: false,
  recover: [],
  steps: [{ hcl: others, check: checkOthers }],
});
