// The query parameters that Neutron and Octavia share.
import type { Json } from "./json.ts";

/** Each is told, for every tag that it names, whether the row has it. */
export const TAG_FILTERS = new Map<string, (found: boolean[]) => boolean>([
  ["tags", (found) => found.every(Boolean)],
  ["tags-any", (found) => found.some(Boolean)],
  ["not-tags", (found) => !found.every(Boolean)],
  ["not-tags-any", (found) => !found.some(Boolean)],
]);

export function pickFields(view: Json, query: URLSearchParams): Json {
  const fields = query.getAll("fields").filter(Boolean);
  return fields.length === 0 ? view : Object.fromEntries(Object.entries(view).filter(([key]) => fields.includes(key)));
}
