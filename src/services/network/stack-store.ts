// A stack keeps its lock and its records in subnet pools that nothing is allocated from. Any member of a project may
// create one, it has no quota by default, and it costs the cloud only a database row.
import type { Cloud } from "../../cloud/cloud.ts";
import { ApiError } from "../../cloud/errors.ts";
import { idOf, unwrap, wrap } from "../../cloud/rest/collection.ts";
import type { StackStore, StoreEntry } from "../../schema/stack-store.ts";
import { subnetPools } from "./api.ts";
import { changeTags } from "./tags.ts";

/** A range that is reserved for documentation. */
const PREFIXES = ["192.0.2.0/24"];

async function list(cloud: Cloud, name: string): Promise<StoreEntry[]> {
  const { projectId } = await cloud.connection.identity(cloud.deadline.signal);
  const rows = await cloud.list(subnetPools, { name, project_id: projectId });
  return rows
    .filter((row) => row.name === name && row.project_id === projectId)
    .map(({ id, description, tags = [], revision_number }) => ({
      id,
      description: String(description),
      tags,
      revision: revision_number === undefined ? undefined : String(revision_number),
    }));
}

export const subnetPoolStore: StackStore = {
  entryName: subnetPools.name,
  // Neutron's limit on the tags of one object.
  maxTags: 50,
  list,
  listIfOffered: (cloud, name) =>
    list(cloud, name).catch(async (error: unknown) => {
      const isRefused = error instanceof ApiError && error.fromService && [403, 404].includes(error.status);
      if (isRefused || !(await cloud.connection.offers("network"))) return [];
      throw error;
    }),
  async create(cloud, name, description, options) {
    const body = wrap(subnetPools, { name, description, prefixes: PREFIXES });
    const reply = await cloud.call(subnetPools, [], { method: "POST", body, repeatable: true, ...options });
    const id = idOf(subnetPools, unwrap(subnetPools, reply.body));
    cloud.expect(id);
    return id;
  },
  async setDescription(cloud, id, description, options) {
    await cloud.update(subnetPools, id, { description }, options);
  },
  changeTags: (cloud, id, remove, add) => changeTags(cloud, subnetPools, id, remove, add),
  delete: (cloud, id, options) => cloud.delete(subnetPools, id, options),
  async deleteIfUnchanged(cloud, { id, revision }, options) {
    const headers = revision === undefined ? undefined : { "If-Match": `revision_number=${revision}` };
    await cloud.delete(subnetPools, id, { headers, ...options }).catch((error: unknown) => {
      if (!(error instanceof ApiError && error.status === 412)) throw error;
    });
  },
};
