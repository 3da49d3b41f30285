// Finds and removes one run's objects, using the lists in services-kinds.ts.

import { setTimeout as sleep } from "node:timers/promises";
import * as v from "valibot";
import type { Client, Service } from "../rig/client.ts";
import type { Instance } from "../rig/engine.ts";
import { shortType } from "../rig/places.ts";
import type { CloudObject, Inventory } from "./compare.ts";
import type { Fields, Kind } from "./services-kinds.ts";

export interface Run {
  /** The run's administrator. */
  client: Client;
  name: string;
  kinds: Kind[];
}

interface Found {
  kind: Kind;
  row: Fields;
  /** Equals the key of the resource that holds it. */
  key: string;
  parent: string;
  remove(): Promise<unknown>;
}

const CLEARING_PASSES = 30;
const QUOTAS = { network: "quotas", dns: "quotas", compute: "os-quota-sets", volumev3: "os-quota-sets" };

const rows = v.array(v.record(v.string(), v.unknown()));
const lastPart = (id: unknown): string => String(id).replace(/.*\//, "");
const flattened = (kinds: Kind[]): Kind[] => kinds.flatMap((kind) => [kind, ...flattened(kind.below ?? [])]);

/** Magnum refuses its whole list for a moment while any cluster, also another seed's, is half made or half deleted. */
async function listOf(client: Client, service: Service, path: string, tries = 10): Promise<Fields> {
  try {
    return await client.send(service, "GET", path);
  } catch (error) {
    if (tries <= 1 || !/master_count/.test(String(error))) throw error;
    await sleep(500);
    return listOf(client, service, path, tries - 1);
  }
}

/** Each row of the run, after the rows below it. */
async function find(run: Run, kind: Kind, parent = ""): Promise<Found[]> {
  const { client, name } = run;
  const { type, service, ownerOf, held, id: idKey = "id", below = [] } = kind;
  const path = kind.path
    .replace("$project", client.projectId)
    .replace("$user", client.userId)
    .replace("$parent", parent);
  const reply = await listOf(client, service, kind.detailPath ?? path);
  const listed = v.parse(rows, kind.isSingle ? [reply].filter((row) => idKey in row) : (reply[kind.key] ?? []));
  const isOwn = (row: Fields): boolean =>
    !ownerOf || ownerOf(row) === client.projectId || JSON.stringify(row).includes(name);
  async function withBelow(row: Fields): Promise<Found[]> {
    const id = held ? String(row[idKey]) : lastPart(row[idKey]);
    const inside = await Promise.all(below.map((inner) => find(run, inner, id)));
    const version = row.version_id ? `?version-id=${row.version_id}` : "";
    const ending = kind.addressOf?.(row) ?? encodeURIComponent(id);
    const address = `${path.replace(/\?.*/, "")}/${ending}${version}`.replace(/^\//, "");
    const key = held ? `${type} ${parent} ${id}` : `${type} ${id}`;
    if (kind.hasHeaders) row.headers = await client.send(service, "HEAD", address);
    async function remove(): Promise<void> {
      if (kind.release) await client.send(service, "PUT", address, kind.release);
      await client.send(service, "DELETE", address);
    }
    return [...inside.flat(), { kind, row, key, parent, remove }];
  }
  return (await Promise.all(listed.filter(isOwn).map(withBelow))).flat();
}

async function everything(run: Run): Promise<Found[]> {
  return (await Promise.all(run.kinds.map((kind) => find(run, kind)))).flat();
}

export async function servicesInventory(run: Run, stateCount: number): Promise<Inventory> {
  const kinds = new Map(flattened(run.kinds).map((kind) => [kind.type, kind]));
  const toObject = ({ kind, row, key, parent }: Found): CloudObject => ({
    key,
    title: key,
    implicit: !(kind.counts?.(row) ?? true),
    // A parent belongs to one state. A second version of an object counts too. A nameless copy shows as an orphan.
    copies: row.name ? { label: `${kind.type} ${parent} ${row.name}`, allowed: parent ? 1 : stateCount } : undefined,
    fields: kind.keepsToken ? {} : row,
  });
  function keysOf({ type, attributes }: Instance): string[] {
    const kind = kinds.get(shortType(type));
    if (!kind || kind.listedByCore) return [];
    return [[kind.type, ...(kind.held?.map((name) => attributes[name]) ?? [lastPart(attributes.id)])].join(" ")];
  }
  return {
    objects: (await everything(run)).filter(({ kind }) => !kind.listedByCore).map(toObject),
    updates: [],
    keysOf,
    updatesOf: () => [],
  };
}

/** What is busy or in use is tried again in the next pass. */
export async function clearServices(run: Run): Promise<void> {
  const { client } = run;
  for (const [service, path] of Object.entries(QUOTAS)) {
    await client.send(service as Service, "DELETE", `${path}/${client.projectId}`);
  }
  let refusal: unknown;
  const note = (error: unknown): undefined => {
    refusal = error;
  };
  for (let pass = 0; pass < CLEARING_PASSES; pass++) {
    const all = await everything(run).catch(note); // a zone can vanish between its list and those below it
    const left = all?.filter(({ kind, row }) => !kind.defaultsStay || kind.counts?.(row));
    if (left?.length === 0) return;
    for (const { kind, remove } of left ?? []) if (!kind.follows) await remove().catch(note);
    await sleep(1000);
  }
  throw new Error(`Could not remove all that is named ${run.name}.`, { cause: refusal });
}
