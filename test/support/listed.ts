// Finds a state's objects in their types' lists, which run in this process.
import { Account } from "../../src/cloud/account.ts";
import { Connection } from "../../src/cloud/connection.ts";
import { isAbsent } from "../../src/schema/identity.ts";
import { collect, type Listed } from "../../src/schema/listing.ts";
import { resources } from "../../src/services/index.ts";
import type { Env } from "./http.ts";
import type { Instance } from "./workspace.ts";

const LIST_TIMEOUT_MS = 120_000;

export const projectOf = ({ attributes }: Instance): string | undefined =>
  attributes.project_id || attributes.tenant_id || undefined;

/** Several resources can share an id, such as a router's interfaces to two subnets on one port. */
function entriesFor({ attributes }: Instance, all: Listed[]): Listed[] {
  const same = all.filter(({ id }) => id === attributes.id);
  if (same.length < 2) return same;
  return same.filter(({ known = {} }) => Object.entries(known).every(([name, value]) => attributes[name] === value));
}

/** For each instance whose type has a list, the entries that stand for it. Instances that can share a list do. */
export async function findListed(env: Env, instances: Instance[]): Promise<Map<Instance, Listed[]>> {
  const connection = await Connection.open({}, { env });
  const account = new Account(connection, undefined, { readOnly: true });
  const lists = new Map<string, Promise<Listed[]>>();

  async function find(instance: Instance): Promise<[Instance, Listed[]][]> {
    const { type, attributes } = instance;
    const definition = resources.get(type);
    if (!definition || isAbsent(definition.list)) return [];
    // A child collection must find its parents by itself.
    const parentField = definition.collection ? undefined : definition.keys.parent;
    const op = { parent: (parentField && attributes[parentField]) || undefined, projectId: projectOf(instance) };
    const region = attributes.region || undefined;
    const key = JSON.stringify([type, region, op]);
    const list = lists.get(key) ?? collect(definition.list({ ...op, cloud: account.begin(region, LIST_TIMEOUT_MS) }));
    lists.set(key, list);
    return [[instance, entriesFor(instance, await list)]];
  }

  try {
    return new Map((await Promise.all(instances.map(find))).flat());
  } finally {
    await connection.close();
  }
}
