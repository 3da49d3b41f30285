import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";
import { privateNetwork } from "./support.ts";

const source = readFileSync(new URL("../../../examples/service-ports/main.tf", import.meta.url), "utf8");
// The workspace has its own `terraform` block.
const example = ({ name }) => source.slice(source.indexOf('variable "name"')).replace('"files"\n}', `"${name}"\n}`);
const shareOnly = (context) => example(context).split('resource "openstack_networking_port_manage_v2"')[0];

const underCount = (context) => `${shareOnly(context)}
  data "openstack_networking_port_ids_v2" "share" {
    network_id   = openstack_networking_network_v2.private.id
    device_owner = "manila:share"
    sort_key     = "id"
  }
  data "openstack_networking_port_v2" "share" {
    count   = length(data.openstack_networking_port_ids_v2.share.ids)
    port_id = data.openstack_networking_port_ids_v2.share.ids[count.index]
  }
  resource "openstack_networking_port_secgroup_associate_v2" "share" {
    count              = length(data.openstack_networking_port_ids_v2.share.ids)
    port_id            = data.openstack_networking_port_v2.share[count.index].id
    security_group_ids = [openstack_networking_secgroup_v2.nfs.id]
  }
  data "openstack_networking_ports_v2" "secured" {
    security_group_ids = [openstack_networking_secgroup_v2.nfs.id]
    description_regex  = "^$"
    depends_on         = [openstack_networking_port_secgroup_associate_v2.share]
  }
  output "share_addresses" {
    value = flatten(data.openstack_networking_port_v2.share[*].all_fixed_ips)
  }`;

async function sharePorts({ http, id }) {
  const { ports } = await http("network").get(`ports?device_owner=manila:share&network_id=${id("private")}`);
  expect(ports).not.toEqual([]);
  return ports.toSorted((a, b) => (a.id < b.id ? -1 : 1));
}

const groupId = ({ state }) => state("from_subnet").security_group_id;
const addresses = (ports) => ports.flatMap((port) => port.fixed_ips.map((ip) => ip.ip_address));

async function isSecured(context) {
  const ports = await sharePorts(context);
  for (const port of ports) expect(port.security_groups).toContain(groupId(context));
  expect(context.output("share_addresses")).toEqual(addresses(ports));
}

scenario("a share's ports are secured in the apply that creates it, and later under count", {
  needs: ["share"],
  given: async () => ({ theirs: new Map() }),
  steps: [
    { hcl: example, check: isSecured },
    {
      async outside(context) {
        const ports = await sharePorts(context);
        for (const { id, security_groups } of ports)
          context.theirs.set(
            id,
            security_groups.filter((each) => each !== groupId(context)),
          );
        const { id } = ports.at(-1);
        await context.http("network").put(`ports/${id}`, { port: { security_groups: context.theirs.get(id) } });
      },
      updates: ["share_ports"],
    },
    {
      hcl: shareOnly,
      async check(context) {
        expect(new Map((await sharePorts(context)).map((port) => [port.id, port.security_groups]))).toEqual(
          context.theirs,
        );
      },
    },
    {
      hcl: underCount,
      async check(context) {
        await isSecured(context);
        expect(context.state("data.secured").ports.flatMap((port) => port.all_fixed_ips)).toEqual(
          context.output("share_addresses"),
        );
      },
    },
  ],
  import: false,
  recover: [],
});

const balancer = ({ name }) => `${privateNetwork(name)}
  resource "openstack_networking_secgroup_v2" "group" { name = "${name}" }
  resource "openstack_lb_loadbalancer_v2" "balancer" {
    name          = "${name}"
    vip_subnet_id = openstack_networking_subnet_v2.subnet.id
  }`;

scenario("the groups of a load balancer's VIP port are refused", {
  needs: ["load-balancer"],
  steps: [
    { hcl: balancer },
    {
      hcl: (context) => `${balancer(context)}
        resource "openstack_networking_port_manage_v2" "subject" {
          port_ids           = [openstack_lb_loadbalancer_v2.balancer.vip_port_id]
          security_group_ids = [openstack_networking_secgroup_v2.group.id]
          tags               = ["ours"]
        }`,
      error: /which you cannot see.*security_group_ids on its openstack_lb_loadbalancer_v2/s,
      async check({ http, state, id }) {
        const { port } = await http("network").get(`ports/${state("balancer").vip_port_id}`);
        expect(port).toMatchObject({ security_groups: [expect.not.stringMatching(id("group"))], tags: [] });
      },
    },
  ],
  import: false,
  recover: [],
});
