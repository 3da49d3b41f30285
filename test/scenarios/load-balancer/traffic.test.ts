import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";

const stack = (name, { listener, monitor, policy, rule }) => `
  resource "openstack_networking_network_v2" "network" { name = "${name}" }
  resource "openstack_networking_subnet_v2" "subnet" {
    network_id = openstack_networking_network_v2.network.id
    cidr       = "10.61.0.0/24"
  }
  resource "openstack_lb_loadbalancer_v2" "balancer" {
    name          = "${name}"
    vip_subnet_id = openstack_networking_subnet_v2.subnet.id
  }
  resource "openstack_lb_pool_v2" "pool" {
    loadbalancer_id = openstack_lb_loadbalancer_v2.balancer.id
    protocol        = "HTTP"
    lb_method       = "ROUND_ROBIN"
  }
  resource "openstack_lb_listener_v2" "listener" {
    name            = "${name}"
    loadbalancer_id = openstack_lb_loadbalancer_v2.balancer.id
    default_pool_id = openstack_lb_pool_v2.pool.id
    protocol        = "HTTP"
    protocol_port   = 8080
    ${listener}
  }
  resource "openstack_lb_monitor_v2" "monitor" {
    name        = "${name}"
    pool_id     = openstack_lb_pool_v2.pool.id
    type        = "HTTP"
    delay       = 9
    timeout     = 4
    max_retries = 2
    ${monitor}
  }
  resource "openstack_lb_l7policy_v2" "policy" {
    name        = "${name}"
    listener_id = openstack_lb_listener_v2.listener.id
    ${policy}
  }
  resource "openstack_lb_l7rule_v2" "subject" {
    l7policy_id  = openstack_lb_l7policy_v2.policy.id
    compare_type = "equal_to"
    ${rule}
  }`;

const first = {
  listener: `description = "first"
    allowed_cidrs   = ["203.0.113.9/24", "192.0.2.7", "198.51.100.0/24"]
    insert_headers  = { X-Forwarded-For = "true" }
    tags            = ["a", "b"]
    admin_state_up  = false
    hsts_max_age    = 0`,
  monitor: 'http_version = "1.1"\ndomain_name = "www.example.org"',
  policy: 'action = "redirect_to_url"\nredirect_url = "https://example.org/"\nredirect_http_code = 308',
  rule: 'type = "HEADER"\nkey = "X-Team"\nvalue = "blue"\ninvert = true',
};
const second = {
  listener: 'connection_limit = 50\ntimeout_member_data = 0\ntags = ["b"]',
  monitor: 'url_path = "/up"\nexpected_codes = "200-204"',
  policy: 'action = "REDIRECT_TO_POOL"\nredirect_pool_id = openstack_lb_pool_v2.pool.id\nposition = 1',
  rule: 'type = "PATH"\nvalue = "/api"',
};

const lookups = `
  data "openstack_lb_listener_v2" "listener" {
    name            = openstack_lb_listener_v2.listener.name
    loadbalancer_id = openstack_lb_loadbalancer_v2.balancer.id
    protocol_port   = 8080
    tags            = ["b"]
  }
  data "openstack_lb_monitor_v2" "monitor" { pool_id = openstack_lb_monitor_v2.monitor.pool_id }`;

scenario("a listener with a health monitor, an L7 policy and a rule", {
  needs: ["load-balancer"],
  steps: [
    {
      hcl: ({ name }) => stack(name, first),
      async check({ fetch, id, state }) {
        const listener = await fetch("listener");
        expect(listener).toMatchObject({ admin_state_up: false, insert_headers: { "X-Forwarded-For": "true" } });
        expect(listener.allowed_cidrs.sort()).toEqual(["192.0.2.7/32", "198.51.100.0/24", "203.0.113.0/24"]);
        expect(await fetch("monitor")).toMatchObject({ http_version: 1.1, domain_name: "www.example.org" });
        expect(await fetch("policy")).toMatchObject({ action: "REDIRECT_TO_URL", redirect_http_code: 308 });
        expect(await fetch("subject")).toMatchObject({ compare_type: "EQUAL_TO", key: "X-Team", invert: true });
        expect(state("subject").listener_id).toBe(id("listener"));
      },
    },
    {
      hcl: ({ name }) => stack(name, second) + lookups,
      updates: ["listener", "monitor", "policy", "subject"],
      async check({ fetch, id, state }) {
        const listener = await fetch("listener");
        const settings = { admin_state_up: true, connection_limit: 50, timeout_member_data: 0, tags: ["b"] };
        expect(listener).toMatchObject({ ...settings, description: "" });
        expect([listener.allowed_cidrs ?? [], listener.insert_headers]).toEqual([[], {}]);
        expect(await fetch("monitor")).toMatchObject({ http_version: null, domain_name: null, url_path: "/up" });
        expect(await fetch("policy")).toMatchObject({ redirect_pool_id: id("pool"), redirect_url: null });
        expect(await fetch("subject")).toMatchObject({ type: "PATH", key: null, value: "/api", invert: false });
        expect(state("data.listener")).toMatchObject({
          ...settings,
          listener_id: id("listener"),
          loadbalancers: [{ id: id("balancer") }],
          l7policies: [{ id: id("policy") }],
          pools: [{ id: id("pool") }],
        });
        expect(state("data.monitor")).toMatchObject({ monitor_id: id("monitor"), expected_codes: "200-204" });
      },
    },
  ],
});
