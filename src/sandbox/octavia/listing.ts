import { notModelled } from "../core/errors.ts";
import type { Json } from "../core/json.ts";
import { TAG_FILTERS } from "../core/query.ts";
import { fault } from "./errors.ts";

const CONTROLS = ["limit", "marker", "fields"];
const ORDERING = ["sort", "sort_key", "sort_dir", "page_reverse"];
const STANDARD = ["id", "provisioning_status", "operating_status", "created_at", "updated_at"];

const ALIASES = new Map([
  ["load_balancer_id", "loadbalancer_id"],
  ["tenant_id", "project_id"],
]);

function filter(query: URLSearchParams, key: string, known: string[]): (row: Json) => boolean {
  const values = query.getAll(key);
  const byTags = TAG_FILTERS.get(key);
  if (byTags) {
    const wanted = values.flatMap((value) => value.split(","));
    return ({ tags }) => byTags(wanted.map((tag) => Array.isArray(tags) && tags.includes(tag)));
  }
  if (ORDERING.includes(key)) throw notModelled(`The list parameter ${key}`);
  const name = ALIASES.get(key) ?? key;
  if (![...STANDARD, ...known].includes(name))
    throw fault(400, "One or more arguments are either duplicate or invalid");
  if (values.length > 1) throw fault(500, "The database cannot compare a column with a list.");
  return (row) => String(row[name]).toLowerCase() === values[0]?.toLowerCase();
}

/** One page of the rows that match. As in Octavia, its links drop the filters. */
export function page(all: Json[], known: string[], url: URL, pageSize: number): { rows: Json[]; links: Json[] } {
  const query = new URLSearchParams(url.searchParams);
  const newestFirst = query.get("sort") === "created_at:desc";
  if (newestFirst) query.delete("sort");
  const rows = newestFirst ? all.toReversed() : all;
  const asked = Number(query.get("limit") ?? pageSize);
  if (!Number.isInteger(asked)) throw fault(400, `Supplied pagination limit '${query.get("limit")}' is not valid.`);
  const limit = asked < 1 ? pageSize : Math.min(asked, pageSize);
  const marker = query.get("marker");
  const start = rows.findIndex(({ id }) => id === marker) + 1;
  if (marker && start === 0) throw fault(400, `Supplied pagination marker '${marker}' is not valid.`);
  const filters = [...query.keys()].filter((key) => !CONTROLS.includes(key)).map((key) => filter(query, key, known));
  const found = rows
    .slice(start)
    .filter((row) => filters.every((fits) => fits(row)))
    .slice(0, limit);
  const base = `${url.origin}${url.pathname}?limit=${limit}&marker=`;
  const links: Json[] = [];
  if (marker && found[0]) links.push({ rel: "previous", href: `${base}${found[0].id}&page_reverse=True` });
  if (found.length === limit) links.push({ rel: "next", href: `${base}${found.at(-1)?.id}` });
  return { rows: found, links };
}
