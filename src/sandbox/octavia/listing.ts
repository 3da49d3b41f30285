import { notModelled } from "../core/errors.ts";
import type { Json } from "../core/json.ts";
import { afterMarker, type Page, type Selection, tagTest } from "../core/listing.ts";
import { fault } from "./errors.ts";
import type { Call, Row } from "./state.ts";

const CONTROLS = ["limit", "marker", "fields"];
const ORDERING = ["sort", "sort_key", "sort_dir", "page_reverse"];
const STANDARD = ["id", "provisioning_status", "operating_status", "created_at", "updated_at"];

const ALIASES = new Map([
  ["load_balancer_id", "loadbalancer_id"],
  ["tenant_id", "project_id"],
]);

function filter(query: URLSearchParams, key: string, known: string[]): (row: Json) => boolean {
  const values = query.getAll(key);
  const byTags = tagTest<Json>(key, values, ({ tags }, tag) => Array.isArray(tags) && tags.includes(tag));
  if (byTags) return byTags;
  if (ORDERING.includes(key)) throw notModelled(`The list parameter ${key}`);
  const name = ALIASES.get(key) ?? key;
  if (![...STANDARD, ...known].includes(name))
    throw fault(400, "One or more arguments are either duplicate or invalid");
  if (values.length > 1) throw fault(500, "The database cannot compare a column with a list.");
  return (row) => String(row[name]).toLowerCase() === values[0]?.toLowerCase();
}

export function select({ url, pageSize }: Call, all: Row[], known: string[]): Selection<Row> {
  const query = new URLSearchParams(url.searchParams);
  const newestFirst = query.get("sort") === "created_at:desc";
  if (newestFirst) query.delete("sort");
  const asked = Number(query.get("limit") ?? pageSize);
  if (!Number.isInteger(asked)) throw fault(400, `Supplied pagination limit '${query.get("limit")}' is not valid.`);
  const unknownMarker = (id: string): Error => fault(400, `Supplied pagination marker '${id}' is not valid.`);
  return {
    rows: afterMarker(newestFirst ? all.toReversed() : all, query, unknownMarker),
    limit: asked < 1 ? pageSize : Math.min(asked, pageSize),
    rowTests: [...query.keys()].filter((key) => !CONTROLS.includes(key)).map((key) => filter(query, key, known)),
  };
}

/** As in Octavia, the links drop the filters. */
export function links({ url, query }: Call, plural: string, { entries: [first], limit, next }: Page): Json {
  const base = `${url.origin}${url.pathname}?limit=${limit}&marker=`;
  const found: Json[] = [];
  if (query.get("marker") && first) found.push({ rel: "previous", href: `${base}${first.row.id}&page_reverse=True` });
  if (next) found.push({ rel: "next", href: `${base}${next}` });
  return { [`${plural}_links`]: found };
}
