// Reaches a REST object by plain HTTP. Only the collection's data comes from the product, and none of its client.
import { setTimeout as sleep } from "node:timers/promises";
import type { ChildCollection, Collection } from "../../../src/cloud/rest/collection.ts";
import type { Env, Http, Json } from "../http.ts";
import type { ObjectType } from "./object-type.ts";

type AnyCollection = Collection | ChildCollection;

const lastPart = (id: unknown): string => String(id).replace(/.*\//, "");

function versionHeader({ service, microversion }: AnyCollection): Env {
  if (!microversion) return {};
  if (service === "share") return { "x-openstack-manila-api-version": microversion };
  return { "openstack-api-version": `${service} ${microversion}` };
}

/** A child's id in the state may have its parent's before it. */
function pathOf(collection: AnyCollection, state: Json): string {
  if ("path" in collection) return [...collection.path, state.id].join("/");
  const { parent, parentField, subpath } = collection;
  return [...parent.path, state[parentField], ...subpath, lastPart(state.id)].join("/");
}

/** Octavia refuses a write while it works on the same load balancer. */
export async function sendInTurn(write: () => ReturnType<Http["request"]>): Promise<void> {
  for (;;) {
    const { status, body } = await write();
    if (status < 300 || status === 404) return;
    if (!/is immutable|^Invalid state/.test(body.faultstring)) throw new Error(`${status}: ${JSON.stringify(body)}`);
    await sleep(50);
  }
}

/** Nova shows a deleted server until it has freed the host's resources, which can take seconds on a busy machine. */
const exists = (row: Json): boolean => row?.status !== "DELETED";

async function listOf(collection: Collection, http: Http): Promise<Json[]> {
  const { path, listPath = path, listQuery, listEnvelope, pagedByOffset, idKey = "id" } = collection;
  const query = new URLSearchParams({ ...(listQuery as Env), ...(pagedByOffset && { limit: "100" }) });
  const reply = await http.get(listPath.join("/") + (query.size > 0 ? `?${query}` : ""), versionHeader(collection));
  return reply[listEnvelope]
    .filter(exists)
    .map((row: Json) => (idKey === "id" ? row : { ...row, id: lastPart(row[idKey]) }));
}

/** `deleteQuery` follows the path of a delete. */
export function restObject(collection: AnyCollection, deleteQuery = ""): ObjectType {
  const { service, envelope, synchronous, status } = collection;
  const headers = versionHeader(collection);
  const fetch: ObjectType["fetch"] = async (http, state) => {
    const reply = await http.find(pathOf(collection, state), headers);
    const row = envelope ? reply?.[envelope] : reply;
    return exists(row) ? row : undefined;
  };
  const hasEnded = (row: Json): boolean =>
    !row || [status?.gone, status?.deleteFailed].some((ended) => status && ended?.test(row[status.key]));
  return {
    service,
    fetch,
    async remove(http, state) {
      await sendInTurn(() => http.request("DELETE", pathOf(collection, state) + deleteQuery, undefined, headers));
      while (!synchronous && !hasEnded(await fetch(http, state))) await sleep(50);
    },
    ...("path" in collection && { list: (http) => listOf(collection, http) }),
  };
}
