import { privateNetwork } from "../../scenarios/network/support.ts";
import { scenario } from "../../support/scenario.ts";

const stack = (name, n) => `${privateNetwork(name)}
  resource "openstack_lb_loadbalancer_v2" "balancer" {
    name          = "${name}"
    description   = "version ${n}"
    vip_subnet_id = openstack_networking_subnet_v2.subnet.id
  }
  resource "openstack_lb_listener_v2" "listener" {
    name             = "${name}"
    loadbalancer_id  = openstack_lb_loadbalancer_v2.balancer.id
    protocol         = "HTTP"
    protocol_port    = 80
    connection_limit = ${n}00
    allowed_cidrs    = ["192.0.${n}.0/24"]
    insert_headers   = { X-Forwarded-For = "true" }
  }
  resource "openstack_lb_pool_v2" "pool" {
    description = "version ${n}"
    listener_id = openstack_lb_listener_v2.listener.id
    protocol    = "HTTP"
    lb_method   = "ROUND_ROBIN"
  }
  resource "openstack_lb_member_v2" "member" {
    pool_id       = openstack_lb_pool_v2.pool.id
    subnet_id     = openstack_networking_subnet_v2.subnet.id
    address       = "10.1.0.50"
    protocol_port = 80
    weight        = ${n}
  }
  resource "openstack_lb_monitor_v2" "monitor" {
    pool_id     = openstack_lb_member_v2.member.pool_id
    type        = "HTTP"
    delay       = 1${n}
    timeout     = 4
    max_retries = 2
  }
  resource "openstack_lb_l7policy_v2" "policy" {
    listener_id  = openstack_lb_listener_v2.listener.id
    action       = "REDIRECT_TO_URL"
    redirect_url = "https://example.org/${n}"
    depends_on   = [openstack_lb_monitor_v2.monitor]
  }
  resource "openstack_lb_l7rule_v2" "rule" {
    l7policy_id  = openstack_lb_l7policy_v2.policy.id
    type         = "PATH"
    compare_type = "STARTS_WITH"
    value        = "/v${n}"
  }`;

const lookup = (type, label) => `
  data "openstack_lb_${type}_v2" "${label}" {
    ${type}_id = openstack_lb_${type}_v2.${label}.id
    depends_on = [openstack_lb_l7rule_v2.rule]
  }`;
const lookups = lookup("loadbalancer", "balancer") + lookup("listener", "listener") + lookup("pool", "pool");

scenario("a plain load balancer with one of each child", {
  needs: ["load-balancer"],
  steps: [{ hcl: ({ name }) => stack(name, 1) }, { hcl: ({ name }) => stack(name, 2) + lookups }],
});
