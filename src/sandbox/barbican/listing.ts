import { unescape as percentDecode } from "node:querystring";
import type { Json } from "../core/json.ts";
import type { Call, Entity } from "./state.ts";

const DEFAULT_LIMIT = 10;
const MAX_LIMIT = 100;

/** A filter is a pattern of SQL's LIKE, and ignores letter case. */
export function isLike(held: string | null, pattern: string | null): boolean {
  if (!pattern) return true;
  const source = pattern
    .replace(/[^\w%]/g, "\\$&")
    .replaceAll("%", ".*")
    .replaceAll("_", ".");
  return held !== null && new RegExp(`^${source}$`, "is").test(held);
}

/** Barbican decodes this filter a second time. */
export function nameFilter({ query }: Call): string {
  return percentDecode((query.get("name") ?? "").replaceAll("+", " "));
}

export const ownRows = <R extends Entity>({ caller }: Call, rows: R[]): R[] =>
  rows.filter(({ project_id }) => project_id === caller.projectId);

/** The links to other pages drop the filters. */
export function page<R>({ query, db, pageSize }: Call, plural: string, rows: R[], view: (row: R) => Json): Json {
  const number = (key: string, otherwise: number): number =>
    /^-?\d+$/.test(query.get(key) ?? "") ? Number(query.get(key)) : otherwise;
  const limit = Math.min(Math.max(number("limit", DEFAULT_LIMIT), 1), MAX_LIMIT, pageSize);
  const offset = Math.max(number("offset", 0), 0);
  const shown = rows.slice(offset, offset + limit);
  const link = (at: number): string => `${db.ref(plural)}?limit=${limit}&offset=${at}`;
  return {
    [plural]: shown.map(view),
    total: rows.length,
    ...(offset > 0 && shown.length > 0 && { previous: link(Math.max(offset - limit, 0)) }),
    ...(offset + limit < rows.length && { next: link(offset + limit) }),
  };
}
