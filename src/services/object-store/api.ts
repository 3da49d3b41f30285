// Swift has no JSON objects: what it knows of an account, a container or an object travels in headers.
import * as v from "valibot";
import type { Cloud } from "../../cloud/cloud.ts";
import type { ApiReply, Query } from "../../cloud/connection.ts";
import { ApiError, CloudError, unlessGone } from "../../cloud/errors.ts";
import type { Call, RestClient } from "../../cloud/rest/client.ts";
import { anyRow, type Collection, parseReply } from "../../cloud/rest/collection.ts";

/** By lower-case name, as text. */
export type SwiftHeaders = Record<string, string | undefined>;

/** An object's name is one segment, so that its slashes and dots are never taken for a path. */
export type Place = Pick<Call, "path" | "unversioned">;
export const at = (...path: string[]): Place => ({ path });

const service = "object-store";

/** HTTP carries bytes, which Node.js spells as Latin-1 and Swift reads as UTF-8. */
function recode(headers: SwiftHeaders, from: BufferEncoding, to: BufferEncoding): Record<string, string> {
  return Object.fromEntries(
    Object.entries(headers).flatMap(([name, value]) =>
      value === undefined ? [] : [[name, Buffer.from(value, from).toString(to)]],
    ),
  );
}

const TOKEN_KEY = "container-meta-stackwright-token";

/** Only for creates, whose body is the headers and whose id is the name. */
export const containers: Collection = {
  name: "container",
  service,
  path: [],
  listEnvelope: "",
  shape: anyRow,
  recovery: {
    token: {
      key: `x-${TOKEN_KEY}`,
      add: (_, token) => ({ [`x-${TOKEN_KEY}`]: token }),
      remove: () => ({ method: "POST", below: [], headers: { [`x-remove-${TOKEN_KEY}`]: "x" }, repeatable: true }),
    },
    unique: true,
  },
};

/** Also only for creates. An object's id is its container's name and then its own. */
export const storedObjects: Collection = { ...containers, name: "object", recovery: { key: ["id"], unique: true } };

/** `undefined` if there is no such thing. Replicas may lag, so the newest is asked for. */
export async function head(cloud: RestClient, place: Place, query?: Query): Promise<SwiftHeaders | undefined> {
  const headers = { "x-newest": "true" };
  const ask = (): Promise<ApiReply | undefined> =>
    unlessGone(cloud.request({ service, method: "HEAD", ...place, query, headers }));
  const reply = await ask().catch(async (error: unknown) => {
    if (!(error instanceof ApiError && error.status === 404) || place.path.length === 0) throw error;
    // Only a request id tells Swift's 404 from a proxy's. The account's reply shows whether the ids are stripped.
    const account = await cloud.request({ service, method: "HEAD", path: [] });
    if (account.requestId) throw error;
    return ask();
  });
  return reply && recode(reply.headers, "latin1", "utf8");
}

export async function write(
  cloud: Cloud,
  method: "PUT" | "POST" | "DELETE",
  place: Place,
  headers: SwiftHeaders = {},
  options: Pick<Call, "query" | "upload" | "repeatable"> = {},
): Promise<void> {
  await cloud.request({
    service,
    method,
    ...place,
    headers: recode(headers, "utf8", "latin1"),
    repeatable: true,
    ...options,
  });
}

const entry = v.object({ name: v.string(), version_id: v.optional(v.string()) });
export type Entry = v.InferOutput<typeof entry>;

/** One page of a container's objects, with their old versions and delete markers. */
export async function entriesOf(cloud: Cloud, container: string, limit: number, marker?: string): Promise<Entry[]> {
  const query = { format: "json", versions: "true", limit, marker };
  const reply = await unlessGone(cloud.request({ service, method: "GET", path: [container], query }));
  return parseReply(v.array(entry), reply?.body ?? [], "the object list");
}

/** The names of the account's containers, or of a container's objects, page by page. */
export async function* namesIn(cloud: Cloud, place: Place): AsyncIterable<string> {
  let marker: string | undefined;
  do {
    const query = { format: "json", marker };
    const reply = await unlessGone(cloud.request({ service, method: "GET", ...place, query }));
    const names = parseReply(v.array(entry), reply?.body ?? [], "a list of names").map(({ name }) => name);
    if (marker !== undefined && names.includes(marker)) throw new CloudError("The pages of Swift's list do not end.");
    yield* names;
    marker = names.at(-1);
  } while (marker !== undefined);
}

export async function accountOf(cloud: Cloud, projectId: string): Promise<Place> {
  const version = /\/(v[\d.]+)\/AUTH_[^/]+$/.exec(await cloud.connection.endpoint(service, cloud.region))?.[1];
  if (version) return { path: [version, `AUTH_${projectId}`], unversioned: true };
  if (projectId === (await cloud.connection.identity()).projectId) return at();
  throw new CloudError(
    "Swift's endpoint does not end in AUTH_<project id>, so only the login's own account can be reached.",
  );
}
