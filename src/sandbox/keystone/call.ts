import * as v from "valibot";
import { dig, isObject, type Json } from "../core/json.ts";
import { afterMarker, listPage, type Test } from "../core/listing.ts";
import type { BaseCall } from "../core/router.ts";
import type { Row } from "../core/table.ts";
import { forbidden, invalid, missing } from "./errors.ts";
import type { Identity } from "./identity.ts";
import type { Directory } from "./state.ts";

export interface Call extends BaseCall {
  db: Directory;
  identity: Identity;
  /** The URL of the API, for links. */
  base: string;
}

/** The default policy keeps a call for admins, unless it is about what is the caller's own. */
export function enforce({ caller }: Call, action: string, isOwn = false): void {
  if (!caller.admin && !isOwn) throw forbidden(`identity:${action}`);
}

export function parseBody<T>({ body }: Call, key: string, schema: v.GenericSchema<unknown, T>): T {
  const given = dig(body, key);
  if (!isObject(given)) throw invalid(`'${key}' is a required property`);
  const result = v.safeParse(schema, given);
  if (result.success) return result.output;
  const [issue] = result.issues;
  throw invalid(`Invalid input for field/attribute ${v.getDotPath(issue) ?? key}. ${issue.message}`);
}

/** A list is whole unless the request sets a limit. */
export function listReply<R extends Row>(
  { url, query }: Call,
  plural: string,
  rows: R[],
  view: (row: R) => Json,
  rowTests: Test<R>[] = [],
): Json {
  const remaining = afterMarker(rows, query, (id) => missing("marker", id));
  const page = listPage({ rows: remaining, limit: Number(query.get("limit")) || Infinity, rowTests }, view);
  const next = new URL(url);
  next.searchParams.set("marker", page.next ?? "");
  const links = { self: url.href, next: page.next ? next.href : null, previous: null };
  return { [plural]: page.entries.map((entry) => entry.view), links };
}
