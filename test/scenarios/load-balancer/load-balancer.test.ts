import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";
import { privateNetwork, twoGroups } from "../network/support.ts";

const stack = (name, { balancer, pool, member, blocks }) => `${privateNetwork(name)} ${twoGroups(name)}
  resource "openstack_lb_loadbalancer_v2" "lb" {
    name          = "${name}"
    vip_subnet_id = openstack_networking_subnet_v2.subnet.id
    ${balancer}
  }
  resource "openstack_lb_pool_v2" "pool" {
    name            = "${name}"
    loadbalancer_id = openstack_lb_loadbalancer_v2.lb.id
    protocol        = "HTTP"
    ${pool}
  }
  resource "openstack_lb_member_v2" "subject" {
    pool_id       = openstack_lb_pool_v2.pool.id
    address       = "10.1.0.50"
    protocol_port = 80
    ${member}
  }
  resource "openstack_lb_pool_v2" "batch" {
    loadbalancer_id = openstack_lb_loadbalancer_v2.lb.id
    protocol        = "TCP"
    lb_method       = "SOURCE_IP"
  }
  resource "openstack_lb_members_v2" "all" {
    pool_id = openstack_lb_pool_v2.batch.id
    ${blocks.map((block) => `member {\nprotocol_port = 22\n${block}\n}`).join("\n")}
  }`;

const lookups = (name) => `
  data "openstack_lb_loadbalancer_v2" "lb" {
    name       = "${name}"
    depends_on = [openstack_lb_loadbalancer_v2.lb]
  }
  data "openstack_lb_pool_v2" "pool" {
    pool_id         = openstack_lb_member_v2.subject.pool_id
    loadbalancer_id = openstack_lb_loadbalancer_v2.lb.id
    lb_method       = openstack_lb_pool_v2.pool.lb_method
  }
  data "openstack_lb_member_v2" "member" {
    pool_id   = openstack_lb_pool_v2.pool.id
    member_id = openstack_lb_member_v2.subject.id
  }`;

/** Octavia keeps the groups itself from API 2.29 on. Before that, only the VIP's port has them. */
async function groupsOf({ fetch, http }) {
  const { vip_sg_ids, vip_port_id } = await fetch("lb");
  return vip_sg_ids ?? (await http("network").get(`ports/${vip_port_id}`)).port.security_groups;
}

const byAddress = ({ members }) => members.toSorted((a, b) => a.address.localeCompare(b.address));

scenario("a load balancer with pools and members", {
  needs: ["load-balancer"],
  steps: [
    {
      hcl: ({ name }) =>
        stack(name, {
          balancer: `tags = ["a"]\nsecurity_group_ids = [openstack_networking_secgroup_v2.a.id]`,
          pool: `lb_method = "ROUND_ROBIN"\npersistence {\ntype = "APP_COOKIE"\ncookie_name = "s"\n}`,
          member: `weight = 0\nmonitor_address = "10.1.0.51"\nmonitor_port = 81`,
          blocks: [`address = "10.1.0.60"\nname = "x"\nmonitor_port = 23\nbackup = true`, `address = "10.1.0.61"`],
        }),
      async check({ fetch, id, http }) {
        expect(await fetch("lb")).toMatchObject({ provisioning_status: "ACTIVE", tags: ["a"] });
        expect(await groupsOf({ fetch, http })).toEqual([id("a")]);
        expect((await fetch("pool")).session_persistence).toMatchObject({ type: "APP_COOKIE", cookie_name: "s" });
        expect(await fetch("subject")).toMatchObject({ weight: 0, monitor_address: "10.1.0.51", monitor_port: 81 });
        expect(byAddress(await fetch("all"))).toMatchObject([{ name: "x", backup: true }, { weight: 1 }]);
      },
    },
    {
      hcl: ({ name, cloud }) =>
        stack(name, {
          balancer: `description = "d"\nsecurity_group_ids = []\n${cloud.isOld ? 'tags = ["b"]' : ""}`,
          pool: `lb_method = "LEAST_CONNECTIONS"`,
          member: "weight = 5",
          blocks: [`address = "10.1.0.60"`, `address = "10.1.0.62"\nweight = 0`],
        }) + lookups(name),
      updates: ["lb", "pool", "subject", "all"],
      async check({ fetch, id, state, http, cloud }) {
        // Victoria's Octavia ignores the removal of the last tag.
        expect(await fetch("lb")).toMatchObject({ description: "d", tags: cloud.isOld ? ["b"] : [] });
        // An older Octavia keeps them: there, an empty list would also take off its own group.
        expect(await groupsOf({ fetch, http })).toEqual((await cloud.has("load-balancer:2.29")) ? [] : [id("a")]);
        expect(await fetch("pool")).toMatchObject({ lb_algorithm: "LEAST_CONNECTIONS", session_persistence: null });
        expect(await fetch("subject")).toMatchObject({ weight: 5, monitor_address: null, monitor_port: null });
        expect(byAddress(await fetch("all"))).toMatchObject([
          { name: "", backup: false, monitor_port: null },
          { address: "10.1.0.62", weight: 0 },
        ]);
        expect(state("data.lb")).toMatchObject({ id: id("lb"), vip_address: state("lb").vip_address });
        expect(state("data.pool").members).toMatchObject([{ id: id("subject"), address: "10.1.0.50", weight: 5 }]);
        expect(state("data.member")).toMatchObject({ address: "10.1.0.50", protocol_port: 80 });
      },
    },
  ],
});
