// Creates of links that are identified only by the objects that they join, such as a route or a role assignment.

import type { Cloud } from "../cloud/cloud.ts";
import type { RestClient } from "../cloud/rest/client.ts";
import { anyRow, type Collection } from "../cloud/rest/collection.ts";
import type { Service } from "../cloud/services.ts";

interface Link {
  /** What messages call it. */
  readonly name: string;
  readonly service: Service;
  readonly id: string;
  /** The ids of the objects that it joins. */
  readonly ends: readonly unknown[];
  /** It must not repeat a request whose outcome is unknown. */
  send(): Promise<unknown>;
  exists(cloud: RestClient): Promise<boolean>;
}

/**
 * Makes a link that the caller has just seen to be absent. After a lost reply, the link counts as ours only if this run
 * made one of the objects that it joins.
 */
export async function createLink(cloud: Cloud, { name, service, id, ends, send, exists }: Link): Promise<void> {
  const recovery = { parents: ["ends"], key: ["id"], unique: true, inheritsProject: true };
  const collection: Collection = { name, service, path: [name], listEnvelope: "", shape: anyRow, recovery };
  await cloud.createBy({
    collection,
    body: { id, ends },
    isAbsent: true,
    send: () => send().then(() => ({ id })),
    rows: async (through) => ((await exists(through)) ? [{ id }] : []),
  });
}
