// A stack keeps its lock and its records in subnet pools that nothing is allocated from. Any member of a project may
// create one, it has no quota by default, and it costs the cloud only a database row.

import type { Cloud } from "../cloud/cloud.ts";
import { ApiError } from "../cloud/errors.ts";
import { idOf, type Row, unwrap, wrap } from "../cloud/rest/collection.ts";
import { subnetPools } from "../services/network/api.ts";

/** A range that is reserved for documentation. */
const PREFIXES = ["192.0.2.0/24"];

/** The project's own pools of a name. */
export async function listPools(cloud: Cloud, name: string): Promise<Row[]> {
  const { projectId } = await cloud.connection.identity(cloud.deadline.signal);
  const rows = await cloud.list(subnetPools, { name, project_id: projectId });
  return rows.filter((row) => row.name === name && row.project_id === projectId);
}

/** Like `listPools`, but a cloud that has no subnet pools for this login has none of ours. */
export function listPoolsIfOffered(cloud: Cloud, name: string): Promise<Row[]> {
  return listPools(cloud, name).catch(async (error: unknown) => {
    const isRefused = error instanceof ApiError && error.fromService && [403, 404].includes(error.status);
    if (isRefused || !(await cloud.connection.offers("network"))) return [];
    throw error;
  });
}

/** Gives the new pool's id. A lost reply may leave a twin, which the caller must look for. */
export async function createPool(cloud: Cloud, name: string, description: string, isLock = false): Promise<string> {
  const body = wrap(subnetPools, { name, description, prefixes: PREFIXES });
  const reply = await cloud.call(subnetPools, [], { method: "POST", body, repeatable: true, isLock });
  const id = idOf(subnetPools, unwrap(subnetPools, reply.body));
  cloud.expect(id);
  return id;
}
