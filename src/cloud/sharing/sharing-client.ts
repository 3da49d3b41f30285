import { type ApiReply, isWrite, type Query } from "../connection.ts";
import { unlessGone, unlessHidden } from "../errors.ts";
import { type Call, type CallOptions, RestClient, type RestContext } from "../rest/client.ts";
import { type Body, type Collection, collectionKey, type Row, type Shown, shownIn, toRow } from "../rest/collection.ts";
import type { Deadline } from "../rest/deadline.ts";
import { listAll } from "../rest/paging.ts";
import type { Batches, Serve } from "./batches.ts";
import { createInBulk } from "./bulk-create.ts";
import type { Names } from "./names.ts";
import type { Polls } from "./polls.ts";
import type { ReadCache } from "./read-cache.ts";

/** A service may ignore the filter of a list, so a wait that uses one reads its object after this many polls. */
const POLLS_PER_READ = 12;

export interface SharingContext extends RestContext {
  readonly batches: Batches;
  readonly polls: Polls;
  readonly names: Names;
}

/** A client whose reads, waits and creates share requests with those of other operations, where `bulk` allows it. */
export class SharingClient<Context extends SharingContext = SharingContext> extends RestClient<Context> {
  readonly #readCache: ReadCache | undefined;
  readonly #sinceLastWrite = new Map<string, Promise<unknown>>();

  constructor(context: Context, region: string | undefined, deadline: Deadline, readCache?: ReadCache) {
    super(context, region, deadline);
    this.#readCache = readCache;
  }

  override request(call: Call): Promise<ApiReply> {
    const reply = super.request(call);
    if (!isWrite(call)) return reply;
    this.#sinceLastWrite.clear();
    return reply.finally(() => this.context.names.forget(call));
  }

  override async get<R extends Row>(collection: Collection<R>, id: string): Promise<R | undefined> {
    const cache = this.#usableCache();
    if (!cache || this.seen(collection, id)) return super.get(collection, id);
    const ask = async (): Promise<Shown> => shownIn(collection, await this.call(collection, [id]));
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

  /** The rows of a list that `fit` a name. Operations that want the same share a single match. */
  named<R extends Row>(collection: Collection<R>, name: string, query: Query, fit: (row: R) => boolean): Promise<R[]> {
    const key = JSON.stringify([collectionKey(this.region, collection), name, query]);
    return this.context.names.find(collection, key, async () => (await this.list(collection, query)).filter(fit));
  }

  /** Loads something once for this operation, and again after each of its writes. It must not be used to poll. */
  untilNextWrite<T>(key: string, load: () => Promise<T>): Promise<T> {
    const loaded = (this.#sinceLastWrite.get(key) as Promise<T> | undefined) ?? load();
    this.#sinceLastWrite.set(key, loaded);
    return loaded;
  }

  /** The name of an object that this operation only refers to, unless that is hidden. It leaves what the operation has seen in place. */
  async nameOf(collection: Collection, id: string): Promise<string | undefined> {
    const key = collectionKey(this.region, collection) + id;
    const load = async (): Promise<Body | undefined> => {
      if (this.#usableCache()) return unlessHidden(this.get(collection, id));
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

  /** A write can change objects of any type, so the cache is not used after the first one. */
  #usableCache(): ReadCache | undefined {
    return this.connection.hasWritten ? undefined : this.#readCache;
  }
}
