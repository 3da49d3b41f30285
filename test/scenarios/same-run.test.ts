import { expect } from "vitest";
import { scenario } from "../support/scenario.ts";
import { privateNetwork } from "./network/support.ts";

const counted = (numbers: number[]) => ({
  hcl: ({ name }) => `${privateNetwork(name)}
    locals {
      numbers = ${JSON.stringify(numbers)}
    }
    resource "openstack_lb_loadbalancer_v2" "balancer" {
      name          = "${name}"
      vip_subnet_id = openstack_networking_subnet_v2.subnet.id
    }
    resource "openstack_lb_pool_v2" "pool" {
      loadbalancer_id = openstack_lb_loadbalancer_v2.balancer.id
      protocol        = "TCP"
      lb_method       = "ROUND_ROBIN"
    }
    resource "openstack_lb_member_v2" "member" {
      count         = length(local.numbers)
      pool_id       = openstack_lb_pool_v2.pool.id
      address       = "192.0.2.\${local.numbers[count.index]}"
      protocol_port = 80
    }
    resource "openstack_networking_subnet_v2" "range" {
      count      = length(local.numbers)
      network_id = openstack_networking_network_v2.net.id
      cidr       = "172.16.\${local.numbers[count.index]}.0/24"
    }`,
  async check({ http, id }) {
    const { members } = await http("load-balancer").get(`lbaas/pools/${id("pool")}/members`);
    expect(members.map(({ address }) => address).sort()).toEqual(numbers.map((n) => `192.0.2.${n}`));
  },
});

scenario("counted members and subnets shift by one", {
  needs: ["load-balancer"],
  steps: [counted([1, 2, 3]), { ...counted([2, 3]), replaces: ["member[0]", "member[1]", "range[0]", "range[1]"] }],
  import: false,
  recover: [],
});
