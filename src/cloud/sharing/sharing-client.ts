import { type ApiReply, isWrite, type Query } from "../connection.ts";
import { unlessGone, unlessHidden } from "../errors.ts";
import { type Call, type CallOptions, RestClient, type RestContext } from "../rest/client.ts";
import { type Body, type Collection, collectionKey, type Row, type Shown, shownIn, toRow } from "../rest/collection.ts";
import type { Deadline } from "../rest/deadline.ts";
import { listAll } from "../rest/paging.ts";
import { type Batches, inBatches, type Serve } from "./batches.ts";
import { createInBulk } from "./bulk-create.ts";
import { tryPage } from "./bulk-read.ts";
import { Lookups } from "./lookups.ts";
import type { Names } from "./names.ts";
import type { Polls } from "./polls.ts";
import { ReadCache } from "./read-cache.ts";
import { keyOf, readOf } from "./reads.ts";

/** A service may ignore the filter of a list, so a wait that uses one reads its object after this many polls. */
const POLLS_PER_READ = 24;

export interface SharingContext extends RestContext {
  readonly batches: Batches;
  readonly polls: Polls;
  readonly names: Names;
}

/** How an operation that only reads shares its requests. */
export type ReadSharing = ReadCache | Lookups;

/** A client whose reads, waits and creates share requests with those of other operations, where `bulk` allows it. */
export class SharingClient<Context extends SharingContext = SharingContext> extends RestClient<Context> {
  readonly #readCache: ReadCache | undefined;
  readonly #lookups: Lookups | undefined;
  readonly #readsSent = new Set<string>();
  #hasWritten = false;
  readonly #sinceLastWrite = new Map<string, Promise<unknown>>();

  constructor(context: Context, region: string | undefined, deadline: Deadline, sharing?: ReadSharing) {
    super(context, region, deadline);
    this.#readCache = sharing instanceof ReadCache ? sharing : undefined;
    this.#lookups = sharing instanceof Lookups ? sharing : undefined;
  }

  override request(call: Call): Promise<ApiReply> {
    if (!isWrite(call)) return this.#read(call, true);
    this.#hasWritten = true;
    this.#sinceLastWrite.clear();
    return super.request(call).finally(() => this.context.names.forget(call));
  }

  /** A second identical read of one operation bypasses the cache. */
  async #read(call: Call, isHint: boolean): Promise<ApiReply> {
    const send = (): Promise<ApiReply> => super.request(call);
    const cache = this.#usableCache();
    const read = (cache ?? this.#lookups) && readOf(this.region, call);
    if (read && this.#lookups) return this.#lookups.reply(this, read, send);
    if (!read || !cache || this.#readsSent.has(keyOf(read))) return send();
    this.#readsSent.add(keyOf(read));
    const reply = await cache.reply(read, send);
    if (isHint) cache.hints.note(read);
    return reply;
  }

  override async get<R extends Row>(collection: Collection<R>, id: string): Promise<R | undefined> {
    if (this.seen(collection, id)) return super.get(collection, id);
    const [listed] = (await this.#lookups?.rows(this, collection, { id })) ?? [];
    if (listed) return toRow(collection, listed);
    const cache = this.#usableCache();
    if (!cache) return super.get(collection, id);
    const { service, path, microversion, actsFor } = collection;
    // The cache notes the best way to ask for the object next time.
    const ask = async (): Promise<Shown> =>
      shownIn(
        collection,
        await this.#read({ method: "GET", service, path: [...path, id], microversion, actsFor }, false),
      );
    const shown = await unlessGone(cache.show(this, collection, id, ask));
    return shown && toRow(collection, this.remember(collection, id, shown));
  }

  override watch<R extends Row, T>(
    collection: Collection<R>,
    id: string,
    goal: string | (() => string),
    judge: (row: R | undefined) => T | undefined,
  ): Promise<T> {
    const poll = this.context.polls.of(this, collection, id);
    const probe = async (): Promise<T | undefined> => {
      const listed = await poll.look();
      return judge(
        listed ? toRow(collection, this.remember(collection, id, listed)) : await this.fetch(collection, id),
      );
    };
    return this.deadline.until(goal, probe, poll.rest);
  }

  /**
   * Waits cheaply while a new object has the collection's `buildStatus`. It may end early, so a wait for the goal must
   * follow. It tells whether the object was seen to leave that status.
   */
  async waitWhileBuilding(collection: Collection, id: string): Promise<boolean> {
    const status = collection.bulk?.buildStatus;
    if (!status) return false;
    const poll = this.context.polls.of(this, collection, id);
    let polls = 0;
    const probe = async (): Promise<boolean | undefined> => {
      const isBuilding =
        ++polls % POLLS_PER_READ === 0
          ? (await this.fetch(collection, id))?.status === status
          : await poll.isListedAs(status);
      return isBuilding ? undefined : isBuilding === false && polls > 1;
    };
    return this.deadline.until(`the ${collection.name} ${id} to be built; its status is ${status}`, probe, poll.rest);
  }

  override async list<R extends Row>(collection: Collection<R>, query: Query = {}, enough = Infinity): Promise<R[]> {
    const listed = await this.#lookups?.rows(this, collection, query);
    if (listed) return listed.map((object) => toRow(collection, object));
    const cache = this.#usableCache();
    if (!cache) return super.list(collection, query, enough);
    const owned = await cache.owned(this, collection, query);
    if (owned) return owned.map((object) => toRow(collection, object));
    const fetchPage = async (position: Query): Promise<unknown> => {
      const reply = await this.page(collection, { ...query, ...position });
      if (!query.fields) cache.keep(this, collection, reply);
      return reply.body;
    };
    const load = (): Promise<R[]> => listAll(collection, fetchPage, enough);
    return enough === Infinity ? cache.list(this, collection, query, load) : load();
  }

  /** Those of the objects that exist, as they are now. One that a list lacks is asked for directly. */
  async fetchAll<R extends Row>(collection: Collection<R>, ids: readonly string[]): Promise<R[]> {
    const fetchSome = async (some: readonly string[]): Promise<(R | undefined)[]> => {
      const isListed = collection.bulk?.byId && some.length > 1;
      const page = isListed ? await tryPage(this, collection, { id: some }) : undefined;
      return Promise.all(
        some.map((id) => {
          const listed = page?.found.get(id);
          return listed ? toRow(collection, listed.object) : this.fetch(collection, id);
        }),
      );
    };
    return (await Promise.all(inBatches(ids).map(fetchSome))).flat().filter((row) => row !== undefined);
  }

  /** The rows of a list that `fit` a name. Operations that want the same share a single match. */
  named<R extends Row>(collection: Collection<R>, name: string, query: Query, fit: (row: R) => boolean): Promise<R[]> {
    const key = JSON.stringify([collectionKey(this.region, collection), name, query]);
    return this.context.names.find(collection, key, async () => {
      const rows = (await this.list(collection, query)).filter(fit);
      for (const row of rows) this.context.names.note(collectionKey(this.region, collection) + row.id, row.name);
      return rows;
    });
  }

  /** Loads something once for this operation, and again after each of its writes. It must not be used to poll. */
  untilNextWrite<T>(key: string, load: () => Promise<T>): Promise<T> {
    const loaded = (this.#sinceLastWrite.get(key) as Promise<T> | undefined) ?? load();
    this.#sinceLastWrite.set(key, loaded);
    return loaded;
  }

  /** The name of an object that this operation only refers to, unless that is hidden. */
  async nameOf(collection: Collection, id: string): Promise<string | undefined> {
    const key = collectionKey(this.region, collection) + id;
    // The read that ends a write need not ask for what this run has just made.
    const shown = this.#hasWritten && this.context.names.shown(key);
    if (shown) return shown;
    const load = async (): Promise<Body | undefined> => {
      if (this.#usableCache() ?? this.#lookups) return unlessHidden(this.get(collection, id));
      const reply = await unlessHidden(this.call(collection, [id]));
      return reply && shownIn(collection, reply).object;
    };
    const object = await this.untilNextWrite(key, load);
    return typeof object?.name === "string" ? object.name : undefined;
  }

  /** Joins the operations that bring an item of the same kind at about the same time. `what` is for messages. */
  batch<Item, Result>(what: string, kind: unknown, item: Item, serve: Serve<Item, Result>): Promise<Result> {
    return this.context.batches.share(this, what, kind, item, serve);
  }

  protected override sendCreate(collection: Collection, body: Body, options: CallOptions): Promise<Shown> {
    const alone = (): Promise<Shown> => super.sendCreate(collection, body, options);
    return createInBulk(this, this.context.batches, collection, body, alone);
  }

  protected override remember(collection: Collection, id: string, shown: Shown): Body {
    if (this.#hasWritten) this.context.names.note(collectionKey(this.region, collection) + id, shown.object.name);
    return super.remember(collection, id, shown);
  }

  /** A write can change objects of any type, so the cache is not used after the first one. */
  #usableCache(): ReadCache | undefined {
    return this.connection.hasWritten ? undefined : this.#readCache;
  }
}
