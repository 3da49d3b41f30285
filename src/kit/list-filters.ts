// The ways in which services let a list be narrowed.
import type { ChildCollection, Collection } from "../cloud/rest/collection.ts";
import type { FieldFilter, ListFilters, Mark } from "../schema/kind.ts";
import type { Fields } from "../schema/spec.ts";

/** Proxies commonly refuse a request line of over 8 KB. */
const LONGEST_QUERY = 4000;
/** Beyond this many values, one whole list is likely to cost less than a request for each. */
export const MOST_SINGLE_QUERIES = 8;

/** For a filter that may be given several times. */
export const anyOf =
  (key: string): FieldFilter =>
  (values) => {
    const groups: string[][] = [];
    let length = Infinity;
    for (const value of values) {
      const added = String(new URLSearchParams({ [key]: value })).length + 1;
      if (length + added > LONGEST_QUERY) {
        groups.push([]);
        length = 0;
      }
      groups.at(-1)?.push(value);
      length += added;
    }
    return groups.map((group) => ({ [key]: group }));
  };

/** For a filter that takes one value. */
export const eachOf =
  (key: string, spell: (value: string) => string = String): FieldFilter =>
  (values) =>
    values.length > MOST_SINGLE_QUERIES ? [{}] : values.map((value) => ({ [key]: spell(value) }));

export const byTag = ({ tag }: Mark): { tags: string } => ({ tags: tag });

/** The filters that follow from what a collection says of its list. */
export function usualFilters(collection: Collection | ChildCollection, fields: Fields): ListFilters | undefined {
  if (!("path" in collection)) return undefined;
  const { bulk, recovery, refusedFilters = [] } = collection;
  // An unfinished create leaves its token in a field, and a filter on that field would miss the object.
  const isUsable = (name: string): boolean => name !== recovery?.token?.key && !refusedFilters.includes(name);
  const names = (recovery?.narrowBy ?? []).filter((name) => name in fields && isUsable(name));
  const filterOn = (name: string): FieldFilter => (bulk?.byId ? anyOf(name) : eachOf(name, recovery?.filterText));
  return {
    marked: bulk?.byId && "tags" in fields ? byTag : undefined,
    by: Object.fromEntries(names.map((name) => [name, filterOn(name)])),
  };
}
