import type { Dialect } from "../core/collection.ts";
import type { Json } from "../core/json.ts";
import { afterMarker, nextLink, type Selection, type Test } from "../core/listing.ts";
import type { BaseCall, RouteTable } from "../core/router.ts";
import type { Row } from "../core/table.ts";
import type { Context } from "../neutron/state.ts";
import { type Check, shape } from "./checks.ts";
import { disallowed, refusal } from "./errors.ts";
import type { NovaState } from "./state.ts";

/** `base` is the URL of the versioned endpoint. */
export type Call = BaseCall & { db: NovaState; base: string };
export type Routes = RouteTable<Call>;

export const NOVA: Dialect<Call> = { createStatus: 200, deleteStatus: 204, checksBodyFirst: true, links: nextLink };

/** The checked content of a body that has one key. */
export function unwrap<T>({ body, version }: Call, key: string, check: Check<T>): T {
  return shape({ [key]: check }, {})(body, "body", version)[key] as T;
}

export function requireAdmin({ caller }: Call, rule: string): void {
  if (!caller.admin) throw disallowed(rule);
}

/** Outside its microversions a path does not exist. */
export function requireVersion({ version }: Call, first: number, last = Number.POSITIVE_INFINITY): void {
  if (version < first || version > last) throw refusal(404, "The resource could not be found.");
}

/** Returns the fields only from the microversion that added them. */
export function from({ version }: Call, first: number, fields: Json): Json {
  return version >= first ? fields : {};
}

export function owned({ caller }: Call, row: { project_id: string }): boolean {
  return caller.admin || row.project_id === caller.projectId;
}

export function neutronOf({ db, caller }: Call): Context {
  return { db: db.network, caller };
}

export function bookmark({ base }: Call, path: string): Json {
  return { rel: "bookmark", href: `${base.replace(/\/v2\.1$/, "")}/${path}` };
}

export function links(call: Call, path: string): Json[] {
  return [{ rel: "self", href: `${call.base}/${path}` }, bookmark(call, path)];
}

export function wholeNumber({ url }: Call, key: string): number {
  const given = url.searchParams.get(key) ?? "0";
  if (!/^\d+$/.test(given))
    throw refusal(400, `Invalid input for query parameters ${key}. It must be an integer >= 0.`);
  return Number(given);
}

export function pageLimit(call: Call): number {
  return Math.min(wholeNumber(call, "limit") || call.pageSize, call.pageSize);
}

/** Pages by marker through rows that are already in order. */
export function select<R extends Row>(call: Call, all: R[], rowTests: Test<R>[]): Selection<R> {
  const rows = afterMarker(all, call.query, (marker) => refusal(400, `marker [${marker}] not found`));
  return { rows, rowTests, limit: pageLimit(call) };
}
