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
