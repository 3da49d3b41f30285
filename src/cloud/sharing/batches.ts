import { setTimeout as sleep } from "node:timers/promises";
import type { RestClient } from "../rest/client.ts";

/** As many ids as fit in a URL that every proxy takes. */
export const MOST_PER_BATCH = 80;
const MOST_PAUSES = 5;
/** How long a batch waits for more to join. */
const GATHERING_MS = 10;

export const inBatches = <T>(items: readonly T[]): T[][] =>
  Array.from({ length: Math.ceil(items.length / MOST_PER_BATCH) }, (_, index) =>
    items.slice(index * MOST_PER_BATCH, (index + 1) * MOST_PER_BATCH),
  );

/** Does the work for all items, and gives each its result. */
export type Serve<Item, Result> = (items: readonly Item[]) => Promise<(item: Item) => Result>;

interface Entry<Item, Result> {
  readonly item: Item;
  readonly serve: Serve<Item, Result>;
  /** How long the batch waits for another to join. */
  readonly quietMs: number;
  /** Gets the end of the earlier batch, and may give up on it by throwing. Without it, batches run side by side. */
  wait?(earlier: Promise<unknown>): Promise<unknown>;
}

interface Batch<Item, Result> {
  readonly entries: Set<Entry<Item, Result>>;
  readonly earlier: Promise<unknown> | undefined;
  readonly served: Promise<((item: Item) => Result) | undefined>;
}

/** Gathers what operations ask for at about the same time, so that one request serves them all. */
export class Batches {
  readonly #open = new Map<string, Batch<unknown, unknown>>();
  readonly #last = new Map<string, Promise<unknown>>();

  /** Joins the operations that bring an item of the same kind at about the same time. `what` is for messages. */
  share<Item, Result>(
    cloud: RestClient,
    what: string,
    kind: unknown,
    item: Item,
    serve: Serve<Item, Result>,
  ): Promise<Result> {
    const key = JSON.stringify([cloud.region, what, kind]);
    const wait = (earlier: Promise<unknown>): Promise<void> => cloud.deadline.waitFor(`earlier ${what}`, earlier);
    return this.join(key, { item, serve, wait, quietMs: cloud.connection.scaled(GATHERING_MS) });
  }

  /** Each batch runs by its first entry's function, once all entries have joined. */
  async join<Item, Result>(key: string, entry: Entry<Item, Result>): Promise<Result> {
    const open = this.#open.get(key) as Batch<Item, Result> | undefined;
    const { entries, earlier, served } = open && open.entries.size < MOST_PER_BATCH ? open : this.#begin(key, entry);
    entries.add(entry);
    try {
      if (earlier) await entry.wait?.(earlier);
    } catch (error) {
      entries.delete(entry);
      throw error;
    }
    return (await served)?.(entry.item) as Result;
  }

  #begin<Item, Result>(key: string, { quietMs, wait }: Entry<Item, Result>): Batch<Item, Result> {
    const entries = new Set<Entry<Item, Result>>();
    const earlier = wait && this.#last.get(key);
    const gather = async (): Promise<((item: Item) => Result) | undefined> => {
      await earlier;
      for (let pauses = 0, joined = -1; pauses < MOST_PAUSES && joined < entries.size; pauses++) {
        joined = entries.size;
        await sleep(quietMs);
      }
      if (this.#open.get(key) === batch) this.#open.delete(key);
      const [first] = entries;
      return first?.serve([...entries].map(({ item }) => item));
    };
    const batch = { entries, earlier, served: gather() };
    const over = Promise.allSettled([batch.served]).then(() => {
      if (this.#last.get(key) === over) this.#last.delete(key);
    });
    this.#open.set(key, batch as Batch<unknown, unknown>);
    this.#last.set(key, over);
    return batch;
  }
}
