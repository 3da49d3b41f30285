import * as v from "valibot";
import { ApiError } from "../core/errors.ts";
import type { Json } from "../core/json.ts";
import { afterMarker, listPage } from "../core/listing.ts";
import { ALL_PROJECTS } from "./scope.ts";
import type { Call, Owned, Zone } from "./state.ts";

const DEFAULT_LIMIT = 20;
const SORT_KEYS = ["created_at", "id", "updated_at", "name", "tenant_id", "serial", "ttl", "status", "type", "zone_id"];

export const badRequest = (message: string): ApiError => new ApiError(400, "bad_request", message);

export const invalidObject = (detail: string): ApiError =>
  new ApiError(400, "invalid_object", `Provided object is not valid. ${detail}`);

export const fullName = v.pipe(v.string(), v.maxLength(255), v.regex(/^(\*\.)?([\w-]{1,63}\.)+$/));
export const description = v.nullish(v.pipe(v.string(), v.maxLength(160)));
const digits = v.pipe(v.string(), v.digits(), v.transform(Number));
export const ttl = v.pipe(v.union([v.number(), digits]), v.integer(), v.minValue(0), v.maxValue(2 ** 31 - 1));

export function parse<T>(shape: v.GenericSchema<unknown, T>, body: unknown): T {
  const result = v.safeParse(shape, body);
  if (result.success) return result.output;
  throw invalidObject(`Check ${v.getDotPath(result.issues[0])}.`);
}

/** A `*` stands for any text, and letter case means nothing. */
function matches(held: unknown, wanted: string): boolean {
  const parts = wanted.split("*").map((part) => part.replace(/[^\w ]/g, "\\$&"));
  const pattern = new RegExp(`^${parts.join(".*")}$`, "i");
  return [held].flat().some((each) => each !== null && pattern.test(String(each)));
}

function sorted<R extends Owned>(rows: R[], query: URLSearchParams, view: (row: R) => Json): R[] {
  const [key, direction] = [query.get("sort_key"), query.get("sort_dir") ?? "asc"];
  if (!["asc", "desc"].includes(direction)) throw new ApiError(400, "invalid_sort_dir", "Unknown sort direction");
  if (key && !SORT_KEYS.includes(key))
    throw new ApiError(400, "invalid_sort_key", `sort key must be one of ${SORT_KEYS}`);
  // The database compares text in upper case.
  const rank = (row: R): string | number => {
    const value = key === "tenant_id" ? row.project_id : view(row)[key ?? ""];
    return typeof value === "number" ? value : String(value ?? "").toUpperCase();
  };
  const ascending = key ? rows.toSorted((a, b) => Number(rank(a) > rank(b)) - Number(rank(a) < rank(b))) : rows;
  return direction === "asc" ? ascending : ascending.toReversed();
}

/** One page, by default oldest first. `filters` gives the key of the view that each parameter tests. */
export function page<R extends Owned>(
  { query, url, pageSize }: Call,
  plural: string,
  rows: R[],
  filters: Readonly<Record<string, string>>,
  view: (row: R) => Json,
): Json {
  const asked = [...query].filter(
    ([key]) => !["limit", "marker", "sort_key", "sort_dir", ...ALL_PROJECTS].includes(key),
  );
  const unknown = asked.map(([key]) => key).filter((key) => !Object.hasOwn(filters, key));
  if (unknown.length > 0) throw badRequest(`Invalid filters ${unknown.join(", ")}`);
  const given = query.get("limit") ?? String(DEFAULT_LIMIT);
  const limit = given === "max" ? pageSize : Math.min(Number(given), pageSize);
  if (!Number.isInteger(limit) || limit < 1) throw new ApiError(400, "invalid_limit", "limit should be an integer");
  const matching = rows.filter((row) => asked.every(([key, value]) => matches(view(row)[filters[key] ?? ""], value)));
  const lost = (id: string): Error => new ApiError(400, "marker_not_found", `Marker ${id} could not be found`);
  const rest = afterMarker(sorted(rows, query, view), query, lost).filter((row) => matching.includes(row));
  const { entries, next } = listPage({ rows: rest, limit }, view);
  const following = new URL(url);
  following.searchParams.set("marker", next ?? "");
  return {
    [plural]: entries.map((entry) => entry.view),
    links: { self: url.href, ...(next && { next: following.href }) },
    metadata: { total_count: matching.length },
  };
}

export function unlessDeleting(zone: Zone): Zone {
  if (zone.action === "DELETE") throw badRequest("Can not update a deleting zone");
  return zone;
}

export const sameKeys = (...keys: string[]): Record<string, string> =>
  Object.fromEntries(keys.map((key) => [key, key]));
