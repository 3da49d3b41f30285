import { dig, type Json } from "../core/json.ts";
import { TAG_FILTERS } from "../core/query.ts";
import { bool } from "./checks.ts";
import { badRequest, invalidInput, malformed } from "./errors.ts";
import type { Standard } from "./rows.ts";

export interface Listing {
  /** Keys that a list can be filtered and sorted by, beside the standard ones. */
  filters: string;
  untagged?: true;
}

interface Source<R> {
  candidates(query: URLSearchParams): R[];
  find(id: string): R;
  render(row: R): Json;
}

type Test = (view: Json) => boolean;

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
function fixedIpTest(values: string[]): Test {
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

function filterTest(key: string, values: string[]): Test {
  const tagTest = TAG_FILTERS.get(key);
  if (tagTest) {
    const tags = values.flatMap((value) => value.split(","));
    return (view) => tagTest(tags.map((tag) => items(view.tags).some((held) => equals(held, tag))));
  }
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
    const held = dig(row, key === "tenant_id" ? "project_id" : key) ?? "";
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

/** One page of a list. Rows are rendered only until the page is full. */
export function listPage<R extends Standard>(
  listing: Listing,
  url: URL,
  pageSize: number,
  source: Source<R>,
): { views: Json[]; links?: Json[] } {
  const query = url.searchParams;
  const known = `${STANDARD_FILTERS} ${listing.filters}`.split(" ");
  const keys = [...new Set(query.keys())].filter((key) => !CONTROLS.includes(key));
  const unknown = keys.filter((key) => !known.includes(key) && (listing.untagged || !TAG_FILTERS.has(key)));
  if (unknown.length > 0) throw malformed(`[${unknown.map((key) => `'${key}'`)}] is invalid attribute for filtering`);
  const tests = keys.map((key) => filterTest(key, query.getAll(key)));
  const limit = pageLimit(query, pageSize);
  const reverse = query.get("page_reverse")?.toLowerCase() === "true";
  const compare = compareBy(sortOrder(query, known).map(([key, sign]) => [key, reverse ? -sign : sign]));
  const markerId = query.get("marker");
  const marker = markerId ? source.find(markerId) : undefined;

  const lowered = new URLSearchParams([...query].map(([key, value]): [string, string] => [key, value.toLowerCase()]));
  const views: Json[] = [];
  for (const row of source
    .candidates(lowered)
    .filter((one) => !marker || compare(one, marker) > 0)
    .sort(compare)) {
    const view = source.render(row);
    if (tests.every((test) => test(view)) && views.push(view) === limit) break;
  }
  if (reverse) views.reverse();

  const full = views.length === limit;
  if (!full && !marker && !Number(query.get("limit"))) return { views };
  const link = (rel: "next" | "previous", view: Json | undefined): Json => {
    const href = new URL(url);
    for (const key of ["marker", "page_reverse"]) href.searchParams.delete(key);
    if (view) href.searchParams.set("marker", String(view.id));
    if (rel === "previous") href.searchParams.set("page_reverse", "True");
    return { rel, href: href.href };
  };
  const next = full || reverse ? [link("next", views.at(-1))] : [];
  return { views, links: [...next, ...(full || !reverse ? [link("previous", views[0])] : [])] };
}
