import type { Context } from "hono";
import * as v from "valibot";
import { badRequest } from "../cinder/errors.ts";
import { parse } from "../cinder/requests.ts";
import type { Owned } from "../cinder/rows.ts";
import { ApiError, notModelled } from "../core/errors.ts";
import { isObject, type Json } from "../core/json.ts";
import type { Caller, Env } from "../core/service.ts";
import type { ManilaState } from "./state.ts";

export const VERSION_HEADER = "x-openstack-manila-api-version";
export const HIGHEST_MINOR = 89;

/** One request, as a handler sees it. */
export interface Call {
  db: ManilaState;
  caller: Caller;
  /** The microversion is 2.`minor`. */
  minor: number;
  id: string;
  key: string;
  body: unknown;
  query: URLSearchParams;
  pageSize: number;
}

/** A body alone is sent with 200, and no answer is an empty 202. */
type Answer = Json | [status: 200 | 202, body?: Json] | undefined;

/** Handlers by method and path, such as "GET /shares/:id", or by the name of an action. */
export type Routes = Record<string, (call: Call) => Answer>;

export const forbidden = (message: string): ApiError => new ApiError(403, "forbidden", message);
export const conflict = (message: string): ApiError => new ApiError(409, "conflictingRequest", message);

export function minorOf(c: Context<Env>): number {
  const version = c.req.header(VERSION_HEADER) ?? "2.0";
  if (!/^\d+\.\d+$/.test(version)) throw badRequest(`API Version String ${version} is of invalid format.`);
  const minor = Number(version.split(".")[1]);
  if (version.startsWith("2.") && minor <= HIGHEST_MINOR) return minor;
  const range = `Minimum is 2.0 and maximum is 2.${HIGHEST_MINOR}.`;
  throw new ApiError(406, "computeFault", `Version ${version} is not supported by the API. ${range}`);
}

/** Below its first microversion a path does not exist. */
export function since({ minor }: Call, first: number): void {
  if (minor < first) throw new ApiError(404, "itemNotFound", "The resource could not be found.");
}

/** Runs the action that the body names. */
export function act(call: Call, actions: Routes): Answer {
  const [name = ""] = isObject(call.body) ? Object.keys(call.body) : [];
  if (!Object.hasOwn(actions, name)) throw notModelled(`The action "${name}"`);
  return actions[name]?.(call);
}

export function idIn({ body }: Call, action: string, key: string): string {
  return parse(v.object({ [key]: v.string() }), body, action)[key] ?? "";
}

export function ownRows<R extends Owned>({ caller, query }: Call, rows: R[]): R[] {
  return rows.filter((row) => row.project_id === caller.projectId || (caller.admin && query.has("all_tenants")));
}

/** One page, newest first, by `limit` and `offset`. Filters that are not listed are ignored. */
export function page({ query, pageSize }: Call, rows: Json[], filters: readonly string[]): Json[] {
  const [limit = 0, offset = 0] = ["limit", "offset"].map((key) => {
    if (!/^\d+$/.test(query.get(key) ?? "0")) throw badRequest(`${key} param must be a positive integer`);
    return Number(query.get(key));
  });
  return rows
    .filter((row) => filters.every((key) => !query.has(key) || String(row[key]) === query.get(key)))
    .reverse()
    .slice(offset, offset + Math.min(limit || pageSize, pageSize));
}

/** The short and the detailed list of a collection. */
export function listings(path: string, list: (call: Call) => Json[], brief = ["id", "name"]): Routes {
  const plural = path.replace("-", "_");
  return {
    [`GET /${path}`]: (call) => ({
      [plural]: list(call).map((row) => Object.fromEntries(brief.map((key) => [key, row[key]]))),
    }),
    [`GET /${path}/detail`]: (call) => ({ [plural]: list(call) }),
  };
}
