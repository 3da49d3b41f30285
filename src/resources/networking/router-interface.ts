import * as v from "valibot";
import { type Port, ports, routers, subnets } from "../../api/network.ts";
import { type Cloud, unlessGone } from "../../cloud/cloud.ts";
import { parseReply } from "../../cloud/collection.ts";
import { waitFor } from "../../cloud/status.ts";
import { covers } from "../../kit/addresses.ts";
import { candidateOf, listedOnce } from "../../kit/candidates.ts";
import { neutronTimeouts } from "../../kit/neutron.ts";
import { changeRouterRoutes } from "../../kit/routes.ts";
import { resource } from "../../schema/definition.ts";
import { bool, ref } from "../../schema/field.ts";
import { UNSEEN } from "../../schema/values.ts";

/** IPv6 subnets of one network share a port, so the port alone does not show that this interface exists. */
function isInterface(port: Port | undefined, subnetId: string | undefined): port is Port {
  const onRouter = /^network:.*interface/.test(port?.device_owner ?? "");
  return onRouter && (!subnetId || (port?.fixed_ips.some((ip) => ip.subnet_id === subnetId) ?? false));
}

async function removeRoutesThrough(cloud: Cloud, routerId: string, subnetIds: readonly string[]): Promise<void> {
  const ranges = await Promise.all(subnetIds.map(async (id) => (await cloud.require(subnets, id)).cidr));
  const { routes } = await cloud.require(routers, routerId);
  const through = routes.filter(({ nexthop }) => ranges.some((cidr) => covers(cidr, nexthop)));
  await changeRouterRoutes(cloud, routerId, through, []);
}

export const routerInterface = resource("openstack_networking_router_interface_v2", {
  doc: "Joins a router to a subnet. Neutron deletes the interface's port with it, also one that was made separately.",
  fields: {
    router_id: ref(routers, "The router.").required().forceNew(),
    subnet_id: ref(subnets, "The subnet, whose gateway address the router takes.").auto().forceNew(),
    port_id: ref(ports, "An existing port to use instead.").auto().forceNew(),
    force_destroy: bool("Removes the routes through this interface when it is destroyed.").default(false).local(),
  },
  timeouts: neutronTimeouts,
  importId: { format: "<port id>" },
  find: {
    by: [
      ["router_id", "port_id"],
      ["router_id", "subnet_id"],
    ],
    candidates: async (cloud) =>
      (await listedOnce(cloud, ports))
        .filter((port) => isInterface(port, undefined))
        .flatMap((port) =>
          port.fixed_ips.map(({ subnet_id }) => ({
            ...candidateOf(ports, port, { router_id: port.device_id, port_id: port.id, subnet_id }),
            known: { subnet_id },
          })),
        ),
  },
  plan(draft) {
    // An import may omit or state both, so this binds new interfaces only.
    const { subnet_id, port_id } = draft.config;
    if (draft.prior) return;
    if (!subnet_id && !port_id) draft.refuse("subnet_id", "or port_id is required");
    if (typeof subnet_id === "string" && typeof port_id === "string")
      draft.refuse("port_id", "cannot be used together with subnet_id");
  },
  create: ({ cloud, want: { router_id, subnet_id, port_id } }) =>
    cloud.lock(routers, router_id, async () => {
      const request = { method: "PUT", body: { subnet_id, port_id }, repeatable: false } as const;
      const { body } = await cloud.call(routers, [router_id, "add_router_interface"], request);
      const { port_id: id } = parseReply(v.object({ port_id: v.string() }), body, "a router interface");
      cloud.expect(id);
      return id;
    }),
  async finish({ cloud, id }) {
    await waitFor(cloud, ports, id, ["ACTIVE", "DOWN"]);
  },
  async read({ cloud, id, known }) {
    const port = await cloud.get(ports, id);
    if (!isInterface(port, known.subnet_id)) return undefined;
    const subnet_id = port.fixed_ips.length === 1 ? port.fixed_ips[0]?.subnet_id : UNSEEN;
    return { router_id: port.device_id, port_id: id, subnet_id, force_destroy: UNSEEN };
  },
  async delete({ cloud, id, prior: { router_id, subnet_id, force_destroy } }) {
    const port = await cloud.fetch(ports, id);
    if (!isInterface(port, subnet_id)) return;
    const leaving = subnet_id ? [subnet_id] : port.fixed_ips.map((ip) => ip.subnet_id);
    const body = subnet_id && port.fixed_ips.length > 1 ? { subnet_id } : { port_id: id };
    const remove = async (): Promise<void> => {
      if (force_destroy) await removeRoutesThrough(cloud, router_id, leaving);
      await cloud.lock(routers, router_id, () =>
        cloud.call(routers, [router_id, "remove_router_interface"], { method: "PUT", body }),
      );
    };
    await unlessGone(cloud.patience.retry((error) => error.status === 409, remove));
  },
});
