// Servers and networks for the tests of NICs and attachments.
import { expect } from "vitest";
import { uniqueName } from "../../support/cloud.ts";
import type { Driver, Instance } from "../../support/driver.ts";
import type { Json } from "../../support/http.ts";
import { cloud, NETWORK, neutron, SUBNET } from "../network/networking.ts";

export const SERVER = "compute_instance_v2";
export const NIC = "compute_interface_attach_v2";
const nova = cloud.http("compute");

export const vm = (network: Json, more: Json = {}) => ({
  name: "vm",
  image_name: "cirros",
  flavor_name: "m1.tiny",
  network,
  ...more,
});

/** A network on 10.<n>.0.0/24, and on fd00:<n>::/64 if `dual`. */
export async function net(d: Driver, n: number, { name = uniqueName(), dual = false } = {}) {
  const uuid = (await d.create(NETWORK, { name })).id;
  const subnet_id = (await d.create(SUBNET, { network_id: uuid, cidr: `10.${n}.0.0/24` })).id;
  if (dual) await d.create(SUBNET, { network_id: uuid, cidr: `fd00:${n}::/64`, ip_version: 6 });
  return { uuid, name, subnet_id };
}

const portsOf = async (server: Instance): Promise<Json[]> => (await neutron.get(`ports?device_id=${server.id}`)).ports;
export const attached = async (server: Instance) => (await portsOf(server)).map(({ id }) => id).sort();
export const reported = (server: Instance): string[] => server.state.network.map(({ port }) => port);

export async function detachByHand(server: Instance, port: string) {
  await nova.delete(`servers/${server.id}/os-interface/${port}`);
  await expect.poll(() => attached(server), { timeout: 60_000 }).not.toContain(port);
}

/** Changes the addresses that Nova reports for every server. */
export const rewriteAddresses = (d: Driver, change: (entries: Json[]) => Json[]) =>
  d.inject({
    service: "compute",
    path: /servers\/[^/]+$/,
    rewrite({ server }: Json) {
      const entries = Object.entries<Json[]>(server?.addresses ?? {});
      if (server) server.addresses = Object.fromEntries(entries.map(([name, list]) => [name, change(list)]));
    },
  });
