// The contents of the read cache. All of them expire together, so that none outlives the reply that it came from.
import * as v from "valibot";
import type { ApiReply, Query } from "../connection.ts";
import { anyRow, type Body, type Collection, collectionKey, type Row, type Shown } from "../rest/collection.ts";
import type { ReadAhead } from "./read-ahead.ts";

export const FRESH_MS = 30_000;

const anyRows = v.array(anyRow);

type Origin = "list" | "parent";

/** What is known of one collection. */
export class CollectionCache {
  readonly objects = new Map<string, Promise<Shown>>();
  /** Where an object came from, unless from a read of its own. */
  readonly origins = new Map<string, Origin>();
  readonly byOwner = new Map<string, Body[]>();
  readonly lists = new Map<string, { shape: unknown; rows: Promise<Row[]> }>();
  readonly asked = new Set<string>();
  rowsListed = 0;
  next: Query | undefined;
  listedAll = false;
  /** Settles once the latest page is in. */
  paging: Promise<void> | undefined;
  isPaging = false;
  readonly #begun = new Map<unknown, Promise<unknown>>();

  once(key: unknown, work: () => Promise<unknown>): Promise<unknown> {
    const done = this.#begun.get(key) ?? work();
    this.#begun.set(key, done);
    return done;
  }
}

export class Generation {
  readonly readAhead: ReadAhead | undefined;
  readonly replies = new Map<string, Promise<ApiReply>>();
  readonly #since = performance.now();
  readonly #caches = new Map<string, CollectionCache>();

  constructor(readAhead?: ReadAhead) {
    this.readAhead = readAhead;
  }

  get isStale(): boolean {
    return performance.now() - this.#since >= FRESH_MS;
  }

  of(region: string | undefined, collection: Collection): CollectionCache {
    const key = collectionKey(region, collection);
    const cache = this.#caches.get(key) ?? new CollectionCache();
    this.#caches.set(key, cache);
    return cache;
  }

  object(region: string | undefined, collection: Collection, id: string, ask: () => Promise<Shown>): Promise<Shown> {
    const { objects } = this.of(region, collection);
    const known = objects.get(id);
    if (known) return known;
    const asked = ask();
    objects.set(id, asked);
    asked.then(
      (shown) => this.#keepEmbedded(region, collection, shown),
      () => objects.delete(id),
    );
    return asked;
  }

  keep(
    region: string | undefined,
    collection: Collection,
    found: ReadonlyMap<string, Shown>,
    origin: Origin = "list",
  ): void {
    const { objects, origins } = this.of(region, collection);
    for (const [id, shown] of found) {
      objects.set(id, Promise.resolve(shown));
      origins.set(id, origin);
      this.#keepEmbedded(region, collection, shown);
    }
  }

  #keepEmbedded(region: string | undefined, { bulk }: Collection, { object, requestId }: Shown): void {
    const rows = bulk?.embeds && object[bulk.embeds.key];
    if (!bulk?.embeds || !v.is(anyRows, rows)) return;
    const found = new Map(rows.map((row) => [String(row.id), { object: row, requestId }]));
    this.keep(region, bulk.embeds.collection, found, "parent");
  }
}
