// What a project holds, by plain HTTP, and how to empty it.

import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Client, Row } from "./client.ts";
import { type Place, placesIn, withQuery } from "./places.ts";
import { sideBySide } from "./side-by-side.ts";

interface Kind extends Omit<Place, "id" | "collection"> {
  remove?(client: Client, row: Row): Promise<unknown>;
}

const goesWithItsOwner = async (): Promise<void> => {};

export const isRouterInterface = (port: Row): boolean => port.device_owner === "network:router_interface";

async function removePort(client: Client, port: Row): Promise<unknown> {
  if (!isRouterInterface(port)) return client.send("network", "DELETE", `ports/${port.id}`);
  await client.send("network", "PUT", `routers/${port.device_id}`, { router: { routes: [] } });
  return client.send("network", "PUT", `routers/${port.device_id}/remove_router_interface`, { port_id: port.id });
}

/** The storm's types include all that the benchmark creates. */
const PLACES = placesIn(readFileSync(new URL("../storm/main.tf", import.meta.url), "utf8"));

/** Where a plain delete would fail or take long. */
function removalOf({ service, key, path }: Place): Kind["remove"] {
  if (key === "ports") return removePort;
  if (key === "loadbalancers") return (client, { id }) => client.send(service, "DELETE", `${path}/${id}?cascade=true`);
  return service === "load-balancer" || key === "security_group_rules" ? goesWithItsOwner : undefined;
}

const KINDS: Kind[] = [
  ...PLACES.filter(({ collection }) => "path" in collection).map((place) => ({ ...place, remove: removalOf(place) })),
  {
    type: "compute_keypair",
    service: "compute",
    path: "os-keypairs",
    listPath: "os-keypairs",
    query: {},
    key: "keypairs",
  },
];

/** Whether `contentsOf` lists the objects of a type, which is given without "openstack_" and its version. */
export const isListed = (type: string): boolean =>
  type === "networking_router_interface" || [...PLACES, ...KINDS].some((each) => each.type === type);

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
