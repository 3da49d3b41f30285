// Operations that wait on one collection poll together with one list. It is sent after each asked, so it is never
// stale.

import { pause, unlessAborted } from "../http/waiting.ts";
import type { RestClient } from "../rest/client.ts";
import { type Collection, collectionKey, type Shown } from "../rest/collection.ts";
import type { Sleep } from "../rest/deadline.ts";
import { Batches } from "./batches.ts";
import { tryIds, tryPage } from "./bulk-read.ts";

/** Extra rows in a newest-first list, for the objects that others have made since. */
const SPARE_ROWS = 10;

interface Poll {
  /** `undefined` if the waiter must ask for its object itself. */
  look(): Promise<Shown | undefined>;
  /** Whether the list of the objects with this status has the object. `undefined` if that list fails. */
  isListedAs(status: string): Promise<boolean | undefined>;
  readonly rest: Sleep;
}

export class Polls {
  readonly #batches = new Batches();
  /** By collection, the functions that wake the operations that are now between polls. */
  readonly #resting = new Map<string, Set<() => void>>();

  /** The polling of one wait. Once a list has failed or lacked its object, the wait polls that object by itself. */
  of(cloud: RestClient, collection: Collection, id: string): Poll {
    const key = collectionKey(cloud.region, collection);
    let isShared = Boolean(collection.bulk?.byId ?? collection.bulk?.newestFirst);
    const serve = async (waiting: readonly string[]): Promise<(id: string) => Shown | "missed" | undefined> => {
      const ids = [...new Set(waiting)];
      if (ids.length < 2) return () => undefined;
      const page = await tryPage(
        cloud,
        collection,
        collection.bulk?.byId ? { id: ids } : { limit: ids.length + SPARE_ROWS },
      );
      return (each) => page?.found.get(each) ?? "missed";
    };
    return {
      look: async (): Promise<Shown | undefined> => {
        const shown = isShared
          ? await this.#batches.join(key, { item: id, serve, quietMs: 0, wait: (earlier) => earlier })
          : undefined;
        if (shown !== "missed") return shown;
        isShared = false;
        return undefined;
      },
      isListedAs: (status) =>
        this.#batches.join(`${key} ${status}`, {
          item: id,
          async serve() {
            const ids = await tryIds(cloud, collection, status);
            return (each) => ids?.has(each);
          },
          quietMs: 0,
          wait: (earlier) => earlier,
        }),
      rest: (ms, signal) => (isShared ? this.#rest(key, ms, signal) : pause(ms, signal)),
    };
  }

  async #rest(key: string, ms: number, signal: AbortSignal | undefined): Promise<void> {
    const resting = this.#resting.get(key) ?? new Set();
    this.#resting.set(key, resting);
    const woken = new Promise<void>((wake) => resting.add(wake));
    const timer = setTimeout(() => {
      this.#resting.delete(key);
      for (const wake of resting) wake();
    }, ms);
    await unlessAborted(woken, signal).finally(() => clearTimeout(timer));
  }
}
