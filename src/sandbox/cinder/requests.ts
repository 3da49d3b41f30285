import type { Context } from "hono";
import * as v from "valibot";
import { ApiError } from "../core/errors.ts";
import { dig, isObject, type Json, parseJson } from "../core/json.ts";
import { textMap } from "../core/maps.ts";
import { type Caller, type Env, queryOf, requireCaller } from "../core/service.ts";
import type { Store } from "../core/store.ts";
import { badRequest } from "./errors.ts";
import type { Owned } from "./rows.ts";

export const HIGHEST_MINOR = 71;

export interface Call {
  caller: Caller;
  /** The microversion is 3.`minor`. */
  minor: number;
  id: string;
  key: string;
  body: unknown;
  url: string;
  query: URLSearchParams;
}

function minorOf(c: Context<Env>): number {
  const version = /\bvolume +([^\s,]+)/.exec(c.req.header("openstack-api-version") ?? "")?.[1] ?? "3.0";
  if (version === "latest") return HIGHEST_MINOR;
  const [, major, minor] = /^(\d+)\.(\d+)$/.exec(version) ?? [];
  if (!major)
    throw badRequest(`API Version String ${version} is of invalid format. Must be of format MajorNum.MinorNum.`);
  if (major === "3" && Number(minor) <= HIGHEST_MINOR) return Number(minor);
  throw new ApiError(
    406,
    "computeFault",
    `Version ${version} is not supported by the API. Minimum is 3.0 and maximum is 3.${HIGHEST_MINOR}.`,
  );
}

/** A route that runs as one transaction. */
export function route(store: Store, status: 200 | 202, work: (call: Call) => unknown): (c: Context<Env>) => Response {
  return (c) => {
    const caller = requireCaller(c);
    const minor = minorOf(c);
    const { id = "", key = "" } = c.req.param();
    const reply = store.transaction(() =>
      work({ caller, minor, id, key, body: c.get("body"), url: c.req.url, query: queryOf(c) }),
    );
    c.header("openstack-api-version", `volume 3.${minor}`);
    return isObject(reply) ? c.json(reply, status) : c.body(null, status);
  };
}

/** The part of a body under a key, checked. */
export function parse<T>(shape: v.GenericSchema<unknown, T>, body: unknown, key: string): T {
  const result = v.safeParse(shape, dig(body, key));
  if (result.success) return result.output;
  const [issue] = result.issues;
  throw badRequest(`Invalid input for field/attribute ${v.getDotPath(issue) ?? key}. ${issue.message}`);
}

const short = v.pipe(v.string(), v.maxLength(255));
export const text = v.nullish(short);
export const gigabytes = v.pipe(v.union([v.number(), v.string()]), v.transform(Number), v.integer(), v.minValue(1));
export const metadata = textMap(v.pipe(short, v.regex(/^[a-zA-Z0-9\-_:. /]+$/)), short);
export const labels = { name: text, description: text, metadata: v.nullish(metadata) };

function matches(view: Json, key: string, wanted: string): boolean {
  if (key !== "metadata") return String(view[key]) === wanted;
  const pairs = parseJson(wanted.replaceAll("'", '"'));
  return isObject(pairs) && Object.entries(pairs).every(([name, value]) => dig(view, key, name) === value);
}

export interface Listing<R extends Owned> {
  plural: string;
  rows: R[];
  filters: readonly string[];
  pageSize: number;
  view(row: R): Json;
}

/** One page of a list, newest first. Unknown filters are ignored, and refused from 3.31. */
export function page<R extends Owned>({ caller, minor, query, url }: Call, listing: Listing<R>): Json {
  const { plural, rows, filters, pageSize, view } = listing;
  const asked = [...query].filter(([key]) => !["limit", "marker", "all_tenants"].includes(key));
  const unknown = asked.find(([key]) => !filters.includes(key));
  if (unknown && minor >= 31) throw badRequest(`Invalid filters ${unknown[0]} are found in query options.`);
  const limit = Number(query.get("limit") ?? pageSize);
  if (!Number.isInteger(limit) || limit < 0) throw badRequest("limit param must be a positive integer");
  const everyones = caller.admin && query.has("all_tenants");
  const own = rows.filter((row) => everyones || row.project_id === caller.projectId).reverse();
  const marker = query.get("marker");
  const start = own.findIndex((row) => row.id === marker) + 1;
  if (marker && start === 0) throw new ApiError(404, "itemNotFound", `Marker ${marker} could not be found.`);
  const size = Math.min(limit, pageSize);
  const found = own
    .slice(start)
    .map(view)
    .filter((each) => asked.every(([key, value]) => !filters.includes(key) || matches(each, key, value)))
    .slice(0, size);
  const last = found[size - 1];
  if (!last) return { [plural]: found };
  const next = new URL(url);
  next.searchParams.set("marker", String(last.id));
  return { [plural]: found, [`${plural}_links`]: [{ rel: "next", href: next.href }] };
}
