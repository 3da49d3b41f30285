// Works out the fewest reads with which the next run gets what this one has refreshed.
import { inBatches } from "./batches.ts";
import { keyOf, keyWithoutQuery, type Read } from "./reads.ts";

export const MOST_HINTS = 500;

interface Hint {
  readonly read: Read;
  /** A filter that takes several values. */
  readonly filter?: { readonly key: string; readonly values: Set<string> };
  /** The list, if one has since shown the object of this read. */
  listedIn?(): Read | undefined;
}

export class Hints {
  /** In the order of first use. */
  readonly #hints = new Map<string, Hint>();

  note(read: Read, listedIn?: Hint["listedIn"]): void {
    this.#hints.set(keyOf(read), { read, listedIn });
  }

  /** The first page of a list. It replaces an earlier one of another size. */
  notePage(read: Read): void {
    this.#hints.set(keyWithoutQuery(read), { read });
  }

  /** One value of a list's filter. The values of one `group` share their requests. */
  noteValue(list: Read, key: string, value: string, group = ""): void {
    const name = [keyWithoutQuery(list), key, group].join(" ");
    const hint = this.#hints.get(name) ?? { read: list, filter: { key, values: new Set<string>() } };
    hint.filter?.values.add(value);
    this.#hints.set(name, hint);
  }

  get reads(): Read[] {
    const readsOf = ({ read, filter }: Hint): Read[] =>
      filter
        ? inBatches([...filter.values].sort()).map((values) => ({ ...read, query: { [filter.key]: values } }))
        : [read];
    const isNeeded = ({ listedIn }: Hint): boolean => {
      const list = listedIn?.();
      return !list || !this.#hints.has(keyWithoutQuery(list));
    };
    return [...this.#hints.values()].filter(isNeeded).flatMap(readsOf).slice(0, MOST_HINTS);
  }
}
