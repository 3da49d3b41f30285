import type { Json } from "../core/json.ts";
import type { Caller } from "../core/service.ts";
import type { Context } from "../neutron/state.ts";
import { type Check, shape } from "./checks.ts";
import { disallowed, refusal } from "./errors.ts";
import type { NovaState } from "./state.ts";

/** One request, as a handler sees it. */
export interface Call {
  db: NovaState;
  caller: Caller;
  /** The minor part of the microversion. */
  version: number;
  body: unknown;
  url: URL;
  /** The versioned endpoint. */
  base: string;
  pageSize: number;
  /** The path's `:id` and `:item`. */
  id: string;
  item: string;
}

/** A body alone is sent with 200, and a status alone with no body. */
export type Answer = Json | number | [status: number, body: Json];

/** Handlers by method and path: "GET /flavors/:id". */
export type Routes = Record<string, (call: Call) => Answer>;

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

/** The fields, from the microversion that added them. */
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

/** The rows after the marker that `keep` accepts. A full page has a link, even if it is the last. */
export function page<R extends { id: string }>(
  call: Call,
  plural: string,
  rows: R[],
  keep: (row: R) => boolean,
  view: (row: R) => Json,
): Json {
  const marker = call.url.searchParams.get("marker");
  const start = marker ? rows.findIndex(({ id }) => id === marker) + 1 : 0;
  if (marker && start === 0) throw refusal(400, `marker [${marker}] not found`);
  const limit = Math.min(wholeNumber(call, "limit") || call.pageSize, call.pageSize);
  const shown = rows.slice(start).filter(keep).slice(0, limit);
  const last = shown[limit - 1];
  if (!last) return { [plural]: shown.map(view) };
  const next = new URL(call.url);
  next.searchParams.set("marker", last.id);
  return { [plural]: shown.map(view), [`${plural}_links`]: [{ rel: "next", href: next.href }] };
}
