// What a project holds, by plain HTTP, and how to empty it.
import { setTimeout as sleep } from "node:timers/promises";
import type { Client, Row, Service } from "./client.ts";
import { sideBySide } from "./side-by-side.ts";

interface Kind {
  service: Service;
  path: string;
  /** The key of the list's reply. */
  key: string;
  remove?(client: Client, row: Row): Promise<unknown>;
}

const neutron = (key: string): Kind => ({ service: "network", path: key.replaceAll("_", "-"), key });
const octavia = (key: string): Kind => ({ service: "load-balancer", path: `lbaas/${key}`, key });
const goesWithItsOwner = async (): Promise<void> => {};

export const isRouterInterface = (port: Row): boolean => port.device_owner === "network:router_interface";

async function removePort(client: Client, port: Row): Promise<unknown> {
  if (!isRouterInterface(port)) return client.send("network", "DELETE", `ports/${port.id}`);
  await client.send("network", "PUT", `routers/${port.device_id}`, { router: { routes: [] } });
  return client.send("network", "PUT", `routers/${port.device_id}/remove_router_interface`, { port_id: port.id });
}

/** In an order in which they can be deleted. */
const KINDS: Kind[] = [
  {
    ...octavia("loadbalancers"),
    remove: (client, { id }) => client.send("load-balancer", "DELETE", `lbaas/loadbalancers/${id}?cascade=true`),
  },
  { ...octavia("listeners"), remove: goesWithItsOwner },
  { ...octavia("pools"), remove: goesWithItsOwner },
  { service: "compute", path: "servers", key: "servers" },
  { service: "compute", path: "os-server-groups", key: "server_groups" },
  { service: "compute", path: "os-keypairs", key: "keypairs" },
  { service: "volumev3", path: "volumes", key: "volumes" },
  neutron("floatingips"),
  { ...neutron("ports"), remove: removePort },
  neutron("routers"),
  neutron("subnets"),
  neutron("networks"),
  { ...neutron("security_group_rules"), remove: goesWithItsOwner },
  neutron("security_groups"),
];

const CLEARING_PASSES = 90;
const DELETES_AT_ONCE = 6;

async function rowsOf(client: Client, { service, path, key }: Kind): Promise<Row[]> {
  const query = service === "network" ? `?project_id=${client.projectId}` : "";
  return client.list(service, path + (key === "volumes" || key === "servers" ? "/detail" : query), key);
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
