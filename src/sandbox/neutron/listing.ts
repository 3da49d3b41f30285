import { dig, type Json } from "../core/json.ts";
import { isTagFilter, type Page, type Selection, type Test, tagTest } from "../core/listing.ts";
import { bool } from "./checks.ts";
import { badRequest, invalidInput, malformed } from "./errors.ts";
import type { Standard } from "./rows.ts";
import type { Call, StandardTable } from "./state.ts";

export interface Listing {
  /** Keys that a list can be filtered and sorted by, beside the standard ones. */
  filters: string;
  untagged?: true;
}

const CONTROLS = ["fields", "sort_key", "sort_dir", "limit", "marker", "page_reverse", "verbose"];
const STANDARD_FILTERS = "id project_id tenant_id description revision_number";

function items(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [value];
}

/** Ignores letter case, as the database behind a real Neutron does. */
function equals(held: unknown, wanted: string): boolean {
  if (typeof held === "boolean") return held === bool(wanted);
  return held !== null && String(held).toLowerCase() === wanted.toLowerCase();
}

/** Each value is key=value. Values of one key are alternatives; one address must meet all keys. */
function fixedIpTest(values: string[]): Test<Json> {
  const bare = values.find((value) => !value.includes("="));
  if (bare !== undefined) throw invalidInput(`'${bare}' is not of the form <key>=[value]`);
  const wanted = new URLSearchParams(values.join("&"));
  const meets = (ip: unknown, key: string): boolean =>
    wanted
      .getAll(key)
      .some((value) =>
        key === "ip_address_substr" ? String(dig(ip, "ip_address")).includes(value) : equals(dig(ip, key), value),
      );
  return (view) => items(view.fixed_ips).some((ip) => [...wanted.keys()].every((key) => meets(ip, key)));
}

function filterTest(key: string, values: string[]): Test<Json> {
  const byTags = tagTest<Json>(key, values, (view, tag) => items(view.tags).some((held) => equals(held, tag)));
  if (byTags) return byTags;
  if (key === "fixed_ips") return fixedIpTest(values);
  return (view) => items(view[key]).some((held) => values.some((value) => equals(held, value)));
}

function sortOrder(query: URLSearchParams, known: string[]): [key: string, sign: number][] {
  const [keys, directions] = [query.getAll("sort_key"), query.getAll("sort_dir")];
  if (keys.length !== directions.length) throw malformed("The number of sort_keys and sort_dirs must be same");
  const unknown = keys.filter((key) => ![...known, "status", "created_at", "updated_at"].includes(key));
  if (unknown.length > 0) throw malformed(`[${unknown.map((key) => `'${key}'`)}] is invalid attribute for sort_keys`);
  if (directions.some((direction) => direction !== "asc" && direction !== "desc")) {
    throw malformed(`[${directions}] is invalid value for sort_dirs, valid value is 'asc' and 'desc'`);
  }
  return [...keys, "id"].map((key, at) => [key, directions[at] === "desc" ? -1 : 1]);
}

function compareBy(order: [string, number][]): (a: Standard, b: Standard) => number {
  const value = (row: Standard, key: string): string | number => {
    // An id is already in lower case, and most lists sort by it alone.
    if (key === "id") return row.id;
    const held: unknown = Reflect.get(row, key === "tenant_id" ? "project_id" : key) ?? "";
    return typeof held === "number" ? held : String(held).toLowerCase();
  };
  return (a, b) => {
    for (const [key, sign] of order) {
      const [left, right] = [value(a, key), value(b, key)];
      if (left !== right) return left < right ? -sign : sign;
    }
    return 0;
  };
}

function pageLimit(query: URLSearchParams, pageSize: number): number {
  const limit = query.get("limit") ?? "0";
  if (!/^\d+$/.test(limit)) throw badRequest("limit", `Limit must be an integer 0 or greater and not '${limit}'`);
  return Math.min(Number(limit) || pageSize, pageSize);
}

const isBackwards = (query: URLSearchParams): boolean => query.get("page_reverse")?.toLowerCase() === "true";

export function select<R extends Standard, I extends string>(
  { caller, query, pageSize }: Call,
  listing: Listing,
  table: StandardTable<R, I>,
  parentId: string | undefined,
): Selection<R> {
  const known = `${STANDARD_FILTERS} ${listing.filters}`.split(" ");
  const keys = [...new Set(query.keys())].filter((key) => !CONTROLS.includes(key));
  const unknown = keys.filter((key) => !known.includes(key) && (listing.untagged || !isTagFilter(key)));
  if (unknown.length > 0) throw malformed(`[${unknown.map((key) => `'${key}'`)}] is invalid attribute for filtering`);
  const viewTests = keys.map((key) => filterTest(key, query.getAll(key)));
  const limit = pageLimit(query, pageSize);
  const compare = compareBy(sortOrder(query, known));
  const markerId = query.get("marker");
  const marker = markerId ? table.find(markerId, caller) : undefined;
  const lowered = new URLSearchParams([...query].map(([key, value]): [string, string] => [key, value.toLowerCase()]));
  // A row must have every tag, so those with the first are enough.
  lowered.set("tags", lowered.get("tags")?.split(",")[0] ?? "");
  const rows = table.rows.candidates(parentId ? new URLSearchParams({ parent_id: parentId }) : lowered);
  return { rows, limit, viewTests, order: { compare, marker }, backwards: isBackwards(query) };
}

export function links({ url, query }: Call, plural: string, { entries, next }: Page): Json {
  if (!next && !query.get("marker") && !Number(query.get("limit"))) return {};
  const link = (rel: "next" | "previous", marker: string | undefined): Json => {
    const href = new URL(url);
    for (const key of ["marker", "page_reverse"]) href.searchParams.delete(key);
    if (marker) href.searchParams.set("marker", marker);
    if (rel === "previous") href.searchParams.set("page_reverse", "True");
    return { rel, href: href.href };
  };
  const after = next || isBackwards(query) ? [link("next", entries.at(-1)?.row.id)] : [];
  const before = next || !isBackwards(query) ? [link("previous", entries[0]?.row.id)] : [];
  return { [`${plural}_links`]: [...after, ...before] };
}
