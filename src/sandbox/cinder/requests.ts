import * as v from "valibot";
import { isOn, shortText, textMap } from "../core/checks.ts";
import type { Dialect } from "../core/collection.ts";
import { ApiError } from "../core/errors.ts";
import { dig, isObject, type Json, parseJson } from "../core/json.ts";
import { afterMarker, nextLink, type Selection } from "../core/listing.ts";
import { UNLIMITED } from "../core/quotas.ts";
import type { BaseCall, Microversions, ReadHeader } from "../core/router.ts";
import type { Row } from "../core/table.ts";
import { badRequest, notFound } from "./errors.ts";
import type { Owned } from "./rows.ts";
import type { CinderState } from "./state.ts";

export const HIGHEST_MINOR = 71;

export type Call = BaseCall & { db: CinderState };

export const CINDER: Dialect<Call> = {
  createStatus: 202,
  deleteStatus: 202,
  detail: true,
  checksBodyFirst: true,
  links: nextLink,
};

function minorOf(header: ReadHeader): number {
  const version = /\bvolume +([^\s,]+)/.exec(header("openstack-api-version") ?? "")?.[1] ?? "3.0";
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

export const MICROVERSIONS: Microversions = {
  read: minorOf,
  replyHeaders: (minor) => ({ "openstack-api-version": `volume 3.${minor}` }),
};

/** The part of a body under a key, checked. */
export function parse<T>(shape: v.GenericSchema<unknown, T>, body: unknown, key: string): T {
  const result = v.safeParse(shape, dig(body, key));
  if (result.success) return result.output;
  const [issue] = result.issues;
  throw badRequest(`Invalid input for field/attribute ${v.getDotPath(issue) ?? key}. ${issue.message}`);
}

export const text = v.nullish(shortText);
const integer = v.pipe(v.union([v.number(), v.string()]), v.transform(Number), v.integer());
export const gigabytes = v.pipe(integer, v.minValue(1));
export const limitValue = v.pipe(integer, v.minValue(UNLIMITED), v.maxValue(2 ** 31 - 1));
export const metadata = textMap(v.pipe(shortText, v.regex(/^[a-zA-Z0-9\-_:. /]+$/)), shortText);
export const labels = { name: text, description: text, metadata: v.nullish(metadata) };

function matches(view: Json, key: string, wanted: string): boolean {
  if (key !== "metadata") return String(view[key]) === wanted;
  const pairs = parseJson(wanted.replaceAll("'", '"'));
  return isObject(pairs) && Object.entries(pairs).every(([name, value]) => dig(view, key, name) === value);
}

/** Pages by marker, newest first. Unknown filters are ignored, and refused from the microversion `strictSince`. */
export function select<R extends Row>(
  { version, query, pageSize }: Call,
  rows: R[],
  filters: readonly string[],
  { controls = ["all_tenants"], strictSince = 31 } = {},
): Selection<R> {
  const asked = [...query].filter(([key]) => !["limit", "marker", ...controls].includes(key));
  const unknown = asked.find(([key]) => !filters.includes(key));
  if (unknown && version >= strictSince) throw badRequest(`Invalid filters ${unknown[0]} are found in query options.`);
  const limit = Number(query.get("limit") ?? pageSize);
  if (!Number.isInteger(limit) || limit < 0) throw badRequest("limit param must be a positive integer");
  return {
    rows: afterMarker(rows.toReversed(), query, (marker) => notFound("Marker", marker)),
    limit: Math.min(limit, pageSize),
    viewTests: asked
      .filter(([key]) => filters.includes(key))
      .map(
        ([key, value]) =>
          (view) =>
            matches(view, key, value),
      ),
  };
}

/** The rows of the caller's project, or all rows for an admin who asks for `all_tenants`. */
export function ownRows<R extends Owned>({ caller, query }: BaseCall, rows: R[]): R[] {
  const showsAll = caller.admin && query.has("all_tenants") && isOn(query.get("all_tenants") || "1");
  return rows.filter((row) => showsAll || row.project_id === caller.projectId);
}
