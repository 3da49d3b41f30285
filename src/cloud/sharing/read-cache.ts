// What one process has read moments ago, so that a refresh of many objects takes a few lists.
import type { ApiReply, Query } from "../connection.ts";
import { unlessFailed } from "../errors.ts";
import type { RestClient } from "../rest/client.ts";
import {
  anyRow,
  type Body,
  type Collection,
  collectionKey,
  ownerOf,
  type Row,
  type Shown,
} from "../rest/collection.ts";
import { listAll, openPage } from "../rest/paging.ts";
import { Batches, MOST_PER_BATCH } from "./batches.ts";
import { listRead, type Page, pageRead, sendDispensable, tryPage, wholeObjects } from "./bulk-read.ts";
import { type CollectionCache, Generation } from "./generation.ts";
import { Hints } from "./hints.ts";
import type { ReadAhead } from "./read-ahead.ts";
import { keyOf, type Read } from "./reads.ts";

// The engine never tells how many reads are to come, and the project may be far larger than the state. So a list's size
// grows with the number of reads so far, which limits the rows that are fetched for nothing.
const ROWS_PER_READ = 16;
/** The read that starts a list: the 6th if reads wait for the list, the 21st if they go on beside it. */
const READS_BEFORE_LIST = { awaited: 6, alongside: 21 };

/**
 * It answers only for objects that a reply showed whole. An object that a list lacks may still exist, so it is fetched.
 */
export class ReadCache {
  readonly hints = new Hints();
  readonly #batches = new Batches();
  /** Collections whose list has failed, and would only cost time again. */
  readonly #unlistable = new Set<string>();
  #generation = new Generation();

  /** Begins anew with these replies. */
  use(readAhead: ReadAhead): void {
    this.#generation = new Generation(readAhead);
  }

  /** `ask` reads the one object. Its failure, "not found" too, is never kept. */
  async show(cloud: RestClient, collection: Collection, id: string, ask: () => Promise<Shown>): Promise<Shown> {
    const cache = this.#cache(cloud, collection);
    const isCached = (): boolean => this.#cache(cloud, collection).objects.has(id);
    cache.asked.add(id);
    if (!isCached()) await this.#takeHinted(cloud, collection, id);
    if (!isCached() && this.#isListable(cloud, collection)) {
      // The first reads all wait for the login, and so arrive together.
      await cloud.connection.identity(cloud.deadline.signal);
      const fill = async (ids: readonly string[]): Promise<() => void> => {
        await this.#fill(cloud, collection, ids);
        return () => {};
      };
      if (this.#mayList(collection, cache))
        await this.#batches.share(cloud, "reads", collectionKey(cloud.region, collection), id, fill);
    }
    const shown = await this.#current().object(cloud.region, collection, id, ask);
    await this.#noteHint(cloud, collection, id, shown);
    return shown;
  }

  /** Identical reads share a request. A failure is not shared. */
  async reply(read: Read, send: () => Promise<ApiReply>): Promise<ApiReply> {
    const { replies, readAhead } = this.#current();
    const key = keyOf(read);
    const reply = (replies.get(key) ?? readAhead?.replyTo(read))?.catch(send) ?? send();
    if (!replies.has(key)) {
      replies.set(key, reply);
      reply.catch(() => replies.delete(key));
    }
    return reply;
  }

  /** The answer to a list that is filtered by one owner alone. One request covers the other known owners too. */
  async owned(cloud: RestClient, collection: Collection, query: Query): Promise<Body[] | undefined> {
    const owner = collection.bulk?.owner;
    const id = owner && Object.keys(query).length === 1 && query[owner.key];
    if (!owner || typeof id !== "string" || !this.#isListable(cloud, collection)) return undefined;
    const cache = this.#cache(cloud, collection);
    const { byOwner } = cache;
    const list = async (ids: readonly string[]): Promise<void> => {
      const fetchPage = async (position: Query): Promise<unknown> =>
        (await this.#send(cloud, listRead(cloud, collection, { [owner.key]: ids, ...position }))).body;
      const rows = await unlessFailed(listAll({ ...collection, shape: anyRow }, fetchPage, Infinity));
      if (!rows) this.#unlistable.add(collectionKey(cloud.region, collection));
      const rowsOf = (each: string): Body[] => rows?.filter((row) => row[owner.key] === each) ?? [];
      if (rows) for (const each of ids) byOwner.set(each, rowsOf(each));
    };
    const hinted = !byOwner.has(id) && this.#hintedWith(cloud, collection, owner.key, id);
    if (hinted) await cache.once(hinted, () => list(hinted));
    if (!byOwner.has(id)) {
      await this.#batches.share(cloud, "lists", collectionKey(cloud.region, collection), id, async (waiting) => {
        const unknown = (ids: Iterable<string>): string[] => [...ids].filter((each) => !byOwner.has(each));
        const others = this.#cache(cloud, owner.collection).objects.keys();
        if (unknown(waiting).length > 0)
          await list([...new Set(unknown([...waiting, ...others]))].slice(0, MOST_PER_BATCH));
        return () => {};
      });
    }
    if (byOwner.has(id)) this.hints.noteValue(listRead(cloud, collection), owner.key, id);
    return byOwner.get(id);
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
    if (!collection.bulk) return;
    const found = wholeObjects(collection, openPage(collection, body).objects, requestId);
    this.#current().keep(cloud.region, collection, found);
  }

  /** Takes in the list that was read ahead for this object, if there is one. */
  async #takeHinted(cloud: RestClient, collection: Collection, id: string): Promise<void> {
    if (!this.#isListable(cloud, collection)) return;
    const cache = this.#cache(cloud, collection);
    if (collection.bulk?.byId) {
      const ids = this.#hintedWith(cloud, collection, "id", id);
      if (ids) await cache.once(ids, () => this.#list(cloud, collection, { id: ids }));
      return;
    }
    const limit = this.#hinted(cloud, collection).find((query) => typeof query.limit === "number")?.limit;
    if (typeof limit === "number") await cache.once(limit, () => this.#nextPage(cloud, collection, limit));
  }

  #hinted(cloud: RestClient, collection: Collection): Query[] {
    return this.#current().readAhead?.queriesLike(listRead(cloud, collection)) ?? [];
  }

  /** The values of the hinted filter that holds this one. */
  #hintedWith(cloud: RestClient, collection: Collection, key: string, value: string): readonly string[] | undefined {
    const filters = this.#hinted(cloud, collection).map((query) => query[key]);
    return filters.find((values): values is string[] => Array.isArray(values) && values.includes(value));
  }

  async #noteHint(cloud: RestClient, collection: Collection, id: string, { object }: Shown): Promise<void> {
    const { origins, asked } = this.#cache(cloud, collection);
    const origin = origins.get(id);
    if (origin === "parent") return;
    if (collection.bulk?.byId && this.#isListable(cloud, collection)) {
      this.hints.noteValue(listRead(cloud, collection), "id", id, ownerOf(collection, object));
    } else if (origin === "list") {
      this.hints.notePage(await pageRead(cloud, collection, { limit: asked.size * ROWS_PER_READ }));
    } else {
      const list = listRead(cloud, collection);
      this.hints.note({ ...list, path: [...collection.path, id] }, () =>
        origins.get(id) === "list" ? list : undefined,
      );
    }
  }

  /** Whether a list could answer a read now. If not, there is no reason to wait for other reads. */
  #mayList({ bulk }: Collection, { listedAll, asked }: CollectionCache): boolean {
    if (bulk?.byId) return true;
    return !listedAll && (asked.size >= READS_BEFORE_LIST.awaited || !this.#current().readAhead);
  }

  async #fill(cloud: RestClient, collection: Collection, ids: readonly string[]): Promise<void> {
    const cache = this.#cache(cloud, collection);
    const missing = (): string[] => [...new Set(ids)].filter((id) => !cache.objects.has(id));
    const { byId, mayIgnoreLimit } = collection.bulk ?? {};
    const isAwaited = !byId && !mayIgnoreLimit;
    if (mayIgnoreLimit && cache.isPaging) return;
    await cache.paging;
    const rowLimit = cache.asked.size * ROWS_PER_READ;
    const isDue =
      cache.asked.size >= READS_BEFORE_LIST[isAwaited ? "awaited" : "alongside"] && rowLimit >= 2 * cache.rowsListed;
    if (isDue && !cache.listedAll && missing().length > 0) void this.#nextPage(cloud, collection, rowLimit);
    // These reads may be the last, so they do not wait for a page if they can be asked for by id.
    if (isAwaited) await cache.paging;
    else if (byId && missing().length > 1) await this.#list(cloud, collection, { id: missing() });
  }

  #nextPage(cloud: RestClient, collection: Collection, limit: number): Promise<void> {
    const cache = this.#cache(cloud, collection);
    cache.isPaging = true;
    cache.paging = this.#list(cloud, collection, { limit, ...cache.next }).then((page) => {
      const rowsListed = cache.rowsListed + (page?.found.size ?? 0);
      Object.assign(cache, { next: page?.next, listedAll: !page?.next, rowsListed, isPaging: false });
    });
    return cache.paging;
  }

  async #list(cloud: RestClient, collection: Collection, query: Query): Promise<Page | undefined> {
    // A reply that was read ahead is as old as its generation, so it must not go into a later one.
    const generation = this.#current();
    const page = this.#isListable(cloud, collection) ? await tryPage(cloud, collection, query, this.#send) : undefined;
    if (page) generation.keep(cloud.region, collection, page.found);
    else this.#unlistable.add(collectionKey(cloud.region, collection));
    return page;
  }

  readonly #send = (cloud: RestClient, read: Read): Promise<ApiReply> =>
    this.#current().readAhead?.replyTo(read) ?? sendDispensable(cloud, read);

  #isListable(cloud: RestClient, collection: Collection): boolean {
    return collection.bulk !== undefined && !this.#unlistable.has(collectionKey(cloud.region, collection));
  }

  #cache(cloud: RestClient, collection: Collection): CollectionCache {
    return this.#current().of(cloud.region, collection);
  }

  #current(): Generation {
    if (this.#generation.isStale) this.#generation = new Generation();
    return this.#generation;
  }
}
