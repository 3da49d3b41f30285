// What one process has read moments ago, so that a refresh of many objects takes a few lists.
import * as v from "valibot";
import type { ApiReply, Query } from "../connection.ts";
import { unlessFailed } from "../errors.ts";
import type { RestClient } from "../rest/client.ts";
import { withShortTimeout } from "../rest/client.ts";
import { anyRow, type Body, type Collection, collectionKey, type Row, type Shown } from "../rest/collection.ts";
import { openPage } from "../rest/paging.ts";
import { Batches, MOST_PER_BATCH } from "./batches.ts";
import { tryPage, wholeObjects } from "./bulk-read.ts";

const FRESH_MS = 30_000;

// The engine never tells how many reads are to come, and the project may be far larger than the state. So a list's size
// grows with the number of reads so far, which limits the rows that are fetched for nothing.
const ROWS_PER_READ = 16;
const READS_BEFORE_LIST = { byId: 21, otherwise: 6 };

const anyRows = v.array(anyRow);

/** What is known of one collection. */
class CollectionCache {
  readonly since = performance.now();
  readonly objects = new Map<string, Promise<Shown>>();
  readonly byOwner = new Map<string, Body[]>();
  readonly lists = new Map<string, { shape: unknown; rows: Promise<Row[]> }>();
  readonly asked = new Set<string>();
  rowsListed = 0;
  marker: string | undefined;
  listedAll = false;
  /** Settles once the latest page is in. */
  paging: Promise<void> | undefined;
}

/**
 * It answers only for objects that a reply showed whole. An object that a list lacks may still exist, so it is fetched.
 */
export class ReadCache {
  readonly #batches = new Batches();
  readonly #caches = new Map<string, CollectionCache>();
  /** Collections whose list has failed, and would only cost time again. */
  readonly #unlistable = new Set<string>();

  /** `ask` reads the one object. Its failure, "not found" too, is never kept. */
  async show(cloud: RestClient, collection: Collection, id: string, ask: () => Promise<Shown>): Promise<Shown> {
    const cache = this.#cache(cloud, collection);
    cache.asked.add(id);
    if (!cache.objects.has(id) && this.#isListable(cloud, collection)) {
      // The first reads all wait for the login, and so arrive together.
      await cloud.connection.identity(cloud.deadline.signal);
      await this.#batches.share(cloud, "reads", collectionKey(cloud.region, collection), id, async (ids) => {
        await this.#fill(cloud, collection, ids);
        return () => {};
      });
    }
    const { objects } = this.#cache(cloud, collection);
    const known = objects.get(id);
    if (known) return known;
    const asked = ask();
    objects.set(id, asked);
    asked.then(
      (shown) => this.#keepEmbedded(cloud, collection, shown),
      () => objects.delete(id),
    );
    return asked;
  }

  /** The answer to a list that is filtered by one owner alone. One request covers the other known owners too. */
  async owned(cloud: RestClient, collection: Collection, query: Query): Promise<Body[] | undefined> {
    const owner = collection.bulk?.owner;
    const id = owner && Object.keys(query).length === 1 && query[owner.key];
    if (!owner || typeof id !== "string" || !this.#isListable(cloud, collection)) return undefined;
    const { byOwner } = this.#cache(cloud, collection);
    if (byOwner.has(id)) return byOwner.get(id);
    return this.#batches.share(cloud, "lists", collectionKey(cloud.region, collection), id, async (waiting) => {
      const unknown = (ids: Iterable<string>): string[] => [...ids].filter((each) => !byOwner.has(each));
      const others = this.#cache(cloud, owner.collection).objects.keys();
      const ids = [...new Set(unknown([...waiting, ...others]))].slice(0, MOST_PER_BATCH);
      if (unknown(waiting).length > 0) {
        const rows = await unlessFailed(
          withShortTimeout(cloud).list({ ...collection, shape: anyRow }, { [owner.key]: ids }),
        );
        if (!rows) this.#unlistable.add(collectionKey(cloud.region, collection));
        const rowsOf = (each: string): Body[] => rows?.filter((row) => row[owner.key] === each) ?? [];
        if (rows) for (const each of ids) byOwner.set(each, rowsOf(each));
      }
      return (each) => byOwner.get(each);
    });
  }

  /** Reads that need the same list share it. */
  async list<R extends Row>(
    cloud: RestClient,
    collection: Collection<R>,
    query: Query,
    load: () => Promise<R[]>,
  ): Promise<R[]> {
    const { lists } = this.#cache(cloud, collection);
    const key = JSON.stringify(query);
    const earlier = lists.get(key);
    const rows = earlier?.shape === collection.shape ? (earlier.rows as Promise<R[]>) : load();
    lists.set(key, { shape: collection.shape, rows });
    rows.catch(() => lists.delete(key));
    return [...(await rows)];
  }

  /** Caches a page that another caller fetched. */
  keep(cloud: RestClient, collection: Collection, { body, requestId }: ApiReply): void {
    if (collection.bulk)
      this.#keep(cloud, collection, wholeObjects(collection, openPage(collection, body).objects, requestId));
  }

  async #fill(cloud: RestClient, collection: Collection, ids: readonly string[]): Promise<void> {
    const cache = this.#cache(cloud, collection);
    const missing = (): string[] => [...new Set(ids)].filter((id) => !cache.objects.has(id));
    const byId = collection.bulk?.byId;
    await cache.paging;
    const earned = cache.asked.size * ROWS_PER_READ;
    const isDue = cache.asked.size >= READS_BEFORE_LIST[byId ? "byId" : "otherwise"] && earned >= 2 * cache.rowsListed;
    if (isDue && !cache.listedAll && missing().length > 0) {
      cache.paging = this.#list(cloud, collection, { limit: earned, marker: cache.marker }).then(
        ({ found, marker }) => {
          Object.assign(cache, { marker, listedAll: !marker, rowsListed: cache.rowsListed + found });
        },
      );
    }
    // These reads may be the last, so they do not wait for a page if they can be asked for by id.
    if (!byId) await cache.paging;
    else if (missing().length > 1) await this.#list(cloud, collection, { id: missing() });
  }

  async #list(cloud: RestClient, collection: Collection, query: Query): Promise<{ found: number; marker?: string }> {
    const page = this.#isListable(cloud, collection) ? await tryPage(cloud, collection, query) : undefined;
    if (page) this.#keep(cloud, collection, page.found);
    else this.#unlistable.add(collectionKey(cloud.region, collection));
    return { found: page?.found.size ?? 0, marker: page?.marker };
  }

  #keep(cloud: RestClient, collection: Collection, found: ReadonlyMap<string, Shown>): void {
    const { objects } = this.#cache(cloud, collection);
    for (const [id, shown] of found) {
      objects.set(id, Promise.resolve(shown));
      this.#keepEmbedded(cloud, collection, shown);
    }
  }

  #keepEmbedded(cloud: RestClient, { bulk }: Collection, { object, requestId }: Shown): void {
    const rows = bulk?.embeds && object[bulk.embeds.key];
    if (!bulk?.embeds || !v.is(anyRows, rows)) return;
    this.#keep(cloud, bulk.embeds.collection, new Map(rows.map((row) => [String(row.id), { object: row, requestId }])));
  }

  #isListable(cloud: RestClient, collection: Collection): boolean {
    return collection.bulk !== undefined && !this.#unlistable.has(collectionKey(cloud.region, collection));
  }

  #cache(cloud: RestClient, collection: Collection): CollectionCache {
    const key = collectionKey(cloud.region, collection);
    const kept = this.#caches.get(key);
    const cache = kept && performance.now() - kept.since < FRESH_MS ? kept : new CollectionCache();
    this.#caches.set(key, cache);
    return cache;
  }
}
