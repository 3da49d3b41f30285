// Makes one page of a list, for every service:
// 1. The service reads the query in its own dialect and describes it as a `Selection`.
// 2. The rows after the marker are sorted.
// 3. They are filtered and rendered one by one, until the page is full.
// 4. The service adds its own style of links.
import type { Json } from "./json.ts";
import type { BaseCall } from "./router.ts";
import type { Row } from "./table.ts";

type Compare<R> = (a: R, b: R) => number;
export type Test<T> = (value: T) => boolean;

export interface Selection<R> {
  rows: R[];
  limit: number;
  /** How many matching rows to skip. */
  offset?: number;
  /** Without it, `rows` is already in order and starts after the marker. */
  order?: { compare: Compare<R>; marker: R | undefined };
  /** Takes the rows before the marker, and still returns them in forward order. */
  backwards?: boolean;
  rowTests?: Test<R>[];
  /** Filters that need the rendered object, which costs more than the row. */
  viewTests?: Test<Json>[];
}

export interface Page<R extends Row = Row> {
  entries: { row: R; view: Json }[];
  limit: number;
  /** The marker for the next page. A full page has one, even if nothing follows it. */
  next: string | undefined;
}

export function listPage<R extends Row>(selection: Selection<R>, render: (row: R) => Json): Page<R> {
  const { limit, order, backwards, rowTests = [], viewTests = [] } = selection;
  let rows = selection.rows.filter((row) => rowTests.every((test) => test(row)));
  if (order) {
    const { marker } = order;
    const compare: Compare<R> = backwards ? (a, b) => order.compare(b, a) : order.compare;
    rows = rows.filter((row) => !marker || compare(row, marker) > 0).sort(compare);
  }
  const entries: Page<R>["entries"] = [];
  let toSkip = selection.offset ?? 0;
  for (const row of rows) {
    if (entries.length === limit) break;
    const view = render(row);
    if (viewTests.every((test) => test(view)) && toSkip-- <= 0) entries.push({ row, view });
  }
  if (backwards) entries.reverse();
  return { entries, limit, next: entries[limit - 1]?.row.id };
}

/** The rows after the query's marker, in a list that is already in order. */
export function afterMarker<R extends Row>(rows: R[], query: URLSearchParams, unknown: (id: string) => Error): R[] {
  const marker = query.get("marker");
  if (!marker) return rows;
  const at = rows.findIndex(({ id }) => id === marker);
  if (at < 0) throw unknown(marker);
  return rows.slice(at + 1);
}

/** The link style of Nova and Cinder: the same URL with a new marker. */
export function nextLink({ url }: BaseCall, plural: string, { next }: Page): Json {
  if (!next) return {};
  const href = new URL(url);
  href.searchParams.set("marker", next);
  return { [`${plural}_links`]: [{ rel: "next", href: href.href }] };
}

const TAG_FILTERS = /^(not-)?tags(-any)?$/;

/** The test for `tags`, `tags-any`, `not-tags` or `not-tags-any`. It is undefined for any other key. */
export function tagTest<T>(key: string, values: string[], has: (item: T, tag: string) => boolean): Test<T> | undefined {
  const [matched, negated, any] = TAG_FILTERS.exec(key) ?? [];
  if (!matched) return undefined;
  const tags = values.flatMap((value) => value.split(","));
  return (item) => tags[any ? "some" : "every"]((tag) => has(item, tag)) === !negated;
}

export function isTagFilter(key: string): boolean {
  return TAG_FILTERS.test(key);
}

/** Applies the `fields` parameter of Neutron and Octavia. */
export function pickFields(view: Json, query: URLSearchParams): Json {
  const fields = query.getAll("fields").filter(Boolean);
  return fields.length === 0 ? view : Object.fromEntries(Object.entries(view).filter(([key]) => fields.includes(key)));
}
