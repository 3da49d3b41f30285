import * as v from "valibot";
import { badRequest } from "../cinder/errors.ts";
import { parse } from "../cinder/requests.ts";
import type { Dialect } from "../core/collection.ts";
import { ApiError, notModelled } from "../core/errors.ts";
import { isObject, type Json } from "../core/json.ts";
import type { Selection } from "../core/listing.ts";
import type { Answer, BaseCall, Microversions, ReadHeader, RouteTable } from "../core/router.ts";
import type { ManilaState } from "./state.ts";

const VERSION_HEADER = "x-openstack-manila-api-version";
export const HIGHEST_MINOR = 89;

export type Call = BaseCall & { db: ManilaState };

/** Handlers by method and path, such as "GET /shares/:id", or by the name of an action. */
export type Routes = RouteTable<Call>;

export const MANILA: Dialect<Call> = { createStatus: 200, deleteStatus: 202, detail: true };

export const forbidden = (message: string): ApiError => new ApiError(403, "forbidden", message);
export const conflict = (message: string): ApiError => new ApiError(409, "conflictingRequest", message);

function minorOf(header: ReadHeader): number {
  const version = header(VERSION_HEADER) ?? "2.0";
  if (!/^\d+\.\d+$/.test(version)) throw badRequest(`API Version String ${version} is of invalid format.`);
  const minor = Number(version.split(".")[1]);
  if (version.startsWith("2.") && minor <= HIGHEST_MINOR) return minor;
  const range = `Minimum is 2.0 and maximum is 2.${HIGHEST_MINOR}.`;
  throw new ApiError(406, "computeFault", `Version ${version} is not supported by the API. ${range}`);
}

export const MICROVERSIONS: Microversions = {
  read: minorOf,
  replyHeaders: (minor) => ({ [VERSION_HEADER]: `2.${minor}` }),
};

/** Below its first microversion a path does not exist. */
export function since({ version }: Call, first: number): void {
  if (version < first) throw new ApiError(404, "itemNotFound", "The resource could not be found.");
}

/** Runs the action that the body names. */
export function act(call: Call, actions: Routes): Answer {
  const [name = ""] = isObject(call.body) ? Object.keys(call.body) : [];
  if (!Object.hasOwn(actions, name)) throw notModelled(`The action "${name}"`);
  return (actions[name] as Routes[string])(call);
}

export function idIn({ body }: Call, action: string, key: string): string {
  return parse(v.object({ [key]: v.string() }), body, action)[key] ?? "";
}

/** Pages by `limit` and `offset`, newest first. Filters that are not listed are ignored. */
export function select<R>({ query, pageSize }: Call, rows: R[], filters: readonly string[]): Selection<R> {
  const [limit = 0, offset = 0] = ["limit", "offset"].map((key) => {
    if (!/^\d+$/.test(query.get(key) ?? "0")) throw badRequest(`${key} param must be a positive integer`);
    return Number(query.get(key));
  });
  const viewTests = filters
    .filter((key) => query.has(key))
    .map((key) => (view: Json) => String(view[key]) === query.get(key));
  return { rows: rows.toReversed(), limit: Math.min(limit || pageSize, pageSize), offset, viewTests };
}

/** The list without `/detail` shows only these keys. */
export function shortList(...keys: string[]): (call: Call, view: Json, operation: string) => Json {
  return (_, view, operation) =>
    operation === "list" ? Object.fromEntries(keys.map((key) => [key, view[key]])) : view;
}
