// What a project holds, by plain HTTP, and how to empty it.

import { setTimeout as sleep } from "node:timers/promises";
import type { Client, Row } from "./client.ts";
import { type Place, placeOf, withQuery } from "./places.ts";
import { sideBySide } from "./side-by-side.ts";

interface Kind extends Omit<Place, "id"> {
  remove?(client: Client, row: Row): Promise<unknown>;
}

const goesWithItsOwner = async (): Promise<void> => {};

export const isRouterInterface = (port: Row): boolean => port.device_owner === "network:router_interface";

async function removePort(client: Client, port: Row): Promise<unknown> {
  if (!isRouterInterface(port)) return client.send("network", "DELETE", `ports/${port.id}`);
  await client.send("network", "PUT", `routers/${port.device_id}`, { router: { routes: [] } });
  return client.send("network", "PUT", `routers/${port.device_id}/remove_router_interface`, { port_id: port.id });
}

/** The types that the storm and the benchmark create in a project, in an order in which they can be deleted. */
const KINDS: Kind[] = [
  {
    ...placeOf("lb_loadbalancer"),
    remove: (client, { id }) => client.send("load-balancer", "DELETE", `lbaas/loadbalancers/${id}?cascade=true`),
  },
  { ...placeOf("lb_listener"), remove: goesWithItsOwner },
  { ...placeOf("lb_pool"), remove: goesWithItsOwner },
  placeOf("compute_instance"),
  placeOf("compute_servergroup"),
  { service: "compute", path: "os-keypairs", listPath: "os-keypairs", query: {}, key: "keypairs" },
  placeOf("blockstorage_volume"),
  placeOf("networking_floatingip"),
  { ...placeOf("networking_port"), remove: removePort },
  placeOf("networking_router"),
  placeOf("networking_subnet"),
  placeOf("networking_network"),
  { ...placeOf("networking_secgroup_rule"), remove: goesWithItsOwner },
  placeOf("networking_secgroup"),
];

const CLEARING_PASSES = 90;
const DELETES_AT_ONCE = 6;

async function rowsOf(client: Client, { service, listPath, query, key }: Kind): Promise<Row[]> {
  const own = service === "network" && { project_id: client.projectId };
  return client.list(service, withQuery(listPath, { ...query, ...own }), key);
}

/** The project's objects by the API's plural, without the default group, which Neutron makes and keeps. */
export async function contentsOf(client: Client): Promise<Record<string, Row[]>> {
  const lists = await Promise.all(KINDS.map(async (kind) => [kind.key, await rowsOf(client, kind)] as const));
  const contents = Object.fromEntries(lists);
  const builtIn = contents.security_groups?.find(({ name }) => name === "default")?.id;
  const isOwn = (row: Row): boolean => !builtIn || (row.id !== builtIn && row.security_group_id !== builtIn);
  const members = (contents.pools ?? []).map(({ id }) =>
    client.list("load-balancer", `lbaas/pools/${id}/members`, "members"),
  );
  return {
    ...Object.fromEntries(lists.map(([key, rows]) => [key, rows.filter(isOwn)])),
    members: (await Promise.all(members)).flat(),
  };
}

/** Deletes everything. What is busy or in use is tried again in the next pass. */
export async function clear(client: Client): Promise<void> {
  let refusal: unknown;
  for (let pass = 0; pass < CLEARING_PASSES; pass++) {
    try {
      const contents = await contentsOf(client);
      if (Object.values(contents).flat().length === 0) return;
      // A server or a load balancer deletes its own ports.
      const held = Boolean(contents.servers?.length || contents.loadbalancers?.length);
      for (const { service, path, key, remove } of KINDS.filter((kind) => !held || kind.service !== "network")) {
        await sideBySide(DELETES_AT_ONCE, contents[key] ?? [], async (row) => {
          await (remove?.(client, row) ?? client.send(service, "DELETE", `${path}/${row.id}`)).catch((error) => {
            refusal = error;
          });
        });
      }
    } catch (error) {
      refusal = error; // a pool can vanish between its list and that of its members
    }
    await sleep(1000);
  }
  throw new Error(`Could not empty project ${client.projectId}.`, { cause: refusal });
}
