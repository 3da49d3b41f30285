import { type ApiReply, type ApiRequest, type Connection, isWrite, type Query } from "./connection.ts";
import { ApiError, CloudError } from "./errors.ts";
import type { CreateLog } from "./recovery/create-log.ts";
import type { Created } from "./recovery/create-recovery.ts";
import { Creates } from "./recovery/creates.ts";
import type { Deletes } from "./recovery/deletes.ts";
import type { Creation } from "./recovery/proof.ts";
import { ReplicaLag } from "./recovery/replica-lag.ts";
import type { Scope } from "./recovery/takeover.ts";
import {
  type Body,
  type Collection,
  collectionKey,
  highestMicroversion,
  idOf,
  microversionFor,
  type Row,
  type Shown,
  shownIn,
  toRow,
  wrap,
} from "./rest/collection.ts";
import { Deadline } from "./rest/deadline.ts";
import type { Locks } from "./rest/locks.ts";
import { type Change, modify } from "./rest/modify.ts";
import { listAll } from "./rest/paging.ts";
import type { Batches, Serve } from "./sharing/batches.ts";
import { createInBulk } from "./sharing/bulk-create.ts";
import type { Names } from "./sharing/names.ts";
import type { Polls } from "./sharing/polls.ts";
import type { ReadCache } from "./sharing/read-cache.ts";

/** How long a batch waits for more to join, in back-offs: 10 ms by default. */
const GATHERING = 0.04;

export interface Call extends Omit<ApiRequest, "region" | "signal" | "deadline"> {
  /** How long it is retried, where that is less than the operation has left. */
  limitMs?: number | undefined;
}
type CallOptions = Partial<Omit<Call, "service" | "path">>;

interface CreateOptions extends Omit<Creation, "collection" | "body" | "send"> {
  readonly microversion?: string | undefined;
  /** The whole request, where it is not the body in the collection's envelope. */
  wrap?(body: Body): unknown;
}

interface Shared {
  readonly connection: Connection;
  readonly readOnly: boolean;
  readonly locks: Locks;
  readonly log: CreateLog;
  readonly tokenPrefix: string | undefined;
  readonly deletes: Deletes;
  readonly takeovers: Map<string, Scope>;
  readonly batches: Batches;
  readonly polls: Polls;
  readonly names: Names;
  readonly facts: Map<string, Promise<unknown>>;
}

/** Turns the service's own "not found" into `undefined`. Any other failure stays one. */
export async function unlessGone<T>(work: Promise<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof ApiError && error.notFound) return undefined;
    throw error;
  }
}

/** Like `unlessGone`, for a side look at something that a policy may keep from us. */
export async function unlessHidden<T>(work: Promise<T>): Promise<T | undefined> {
  try {
    return await unlessGone(work);
  } catch (error) {
    if (error instanceof ApiError && error.status === 403) return undefined;
    throw error;
  }
}

/** The cloud as one operation uses it: one region, one deadline. */
export class Cloud {
  readonly connection: Connection;
  readonly region: string | undefined;
  readonly deadline: Deadline;
  /** What the user should know about this operation's creates. */
  readonly warnings: string[] = [];
  readonly creates: Creates;
  readonly #shared: Shared;
  readonly #readCache: ReadCache | undefined;
  readonly #lag: ReplicaLag;
  /** The object that this operation saw last, until it writes again. */
  #latest: (Shown & { key: string }) | undefined;

  constructor(shared: Shared, region: string | undefined, deadline: Deadline, readCache?: ReadCache) {
    this.#shared = shared;
    this.#readCache = readCache;
    this.connection = shared.connection;
    this.region = region;
    this.deadline = deadline;
    this.#lag = new ReplicaLag(shared.log, deadline, shared.connection.backoffMs);
    this.creates = new Creates({ cloud: this, log: shared.log, tokenPrefix: shared.tokenPrefix });
  }

  /** What this run's creates have taken over. */
  get takeovers(): Map<string, Scope> {
    return this.#shared.takeovers;
  }

  /** The id of the request that showed an object last, for errors about its status. */
  get lastRequestId(): string | undefined {
    return this.#latest?.requestId;
  }

  /** The same cloud for a side look, which has a time limit of its own. */
  withTimeout(limitMs: number, signal?: AbortSignal): Cloud {
    const limit = AbortSignal.timeout(Math.max(limitMs, 0));
    const stop = signal ? AbortSignal.any([signal, limit]) : limit;
    return new Cloud(this.#shared, this.region, new Deadline(Date.now() + limitMs, stop, this.connection.backoffMs));
  }

  request(call: Call): Promise<ApiReply> {
    if (!isWrite(call)) return this.#send(call);
    if (this.#shared.readOnly) return Promise.reject(new Error(`A dry run tried to ${call.method}.`));
    this.#latest = undefined;
    return this.#send(call).finally(() => this.#shared.names.forget(call));
  }

  #send({ limitMs = Infinity, ...call }: Call): Promise<ApiReply> {
    const { signal } = this.deadline;
    const deadline = Math.min(this.deadline.at, Date.now() + limitMs);
    return this.#lag.retryReplicaLag(call, () =>
      this.connection.request({ ...call, region: this.region, signal, deadline }),
    );
  }

  /** A request to a path below a collection, such as an object's action. It is a GET unless told otherwise. */
  call(collection: Collection, below: readonly string[], options: CallOptions = {}): Promise<ApiReply> {
    const { service, path, microversion, actsFor } = collection;
    return this.request({ method: "GET", microversion, actsFor, ...options, service, path: [...path, ...below] });
  }

  /** Says that this operation made the object, so that a first "not found" is not believed. */
  expect(id: string): void {
    this.#lag.own.add(id);
  }

  /** Whether this run made the object. */
  made(collection: Collection, id: string): boolean {
    return this.#shared.log.holds(collection, id);
  }

  /** Says that this operation builds on others, so that a first "not found" of what they just made is not believed. */
  expectParents(): void {
    this.#lag.hasParents = true;
  }

  /** The object, or `undefined` if it is gone. What this operation has just seen is not fetched again. */
  async get<R extends Row>(collection: Collection<R>, id: string): Promise<R | undefined> {
    const seen = this.seen(collection, id);
    if (seen) return seen;
    const readCache = this.#usableReadCache();
    if (!readCache) return this.fetch(collection, id);
    const shown = await unlessGone(readCache.show(this, collection, id, () => this.#ask(collection, id)));
    return shown && toRow(collection, this.#remember(collection, id, shown));
  }

  /** Like `get`, but always asks the service. */
  fetch<R extends Row>(collection: Collection<R>, id: string): Promise<R | undefined> {
    return unlessGone(this.#show(collection, id));
  }

  /** Repeats `judge` on the object as it is then, until it gives a value. Waiters of a kind share their requests. */
  watch<R extends Row, T>(
    collection: Collection<R>,
    id: string,
    goal: string | (() => string),
    judge: (row: R | undefined) => T | undefined,
  ): Promise<T> {
    const poll = this.#shared.polls.of(this, collection, id);
    const probe = async (): Promise<T | undefined> => {
      const listed = await poll.look();
      return judge(
        listed ? toRow(collection, this.#remember(collection, id, listed)) : await this.fetch(collection, id),
      );
    };
    return this.deadline.until(goal, probe, poll.rest);
  }

  /** The object as this operation has just seen it, if it has. */
  seen<R extends Row>(collection: Collection<R>, id: string): R | undefined {
    return this.#latest?.key === this.#key(collection, id) ? toRow(collection, this.#latest.object) : undefined;
  }

  /** Makes the next `get` ask the service. */
  forgetSeen(): void {
    this.#latest = undefined;
  }

  /** Like `get`, but a missing object is an error. */
  async require<R extends Row>(collection: Collection<R>, id: string): Promise<R> {
    const row = await this.get(collection, id);
    if (!row) throw new CloudError(`There is no ${collection.name} with the id ${JSON.stringify(id)}.`);
    return row;
  }

  /** Every page of a list, or those that give more than `enough` rows. Services ignore some filters: check the rows again. */
  async list<R extends Row>(collection: Collection<R>, query: Query = {}, enough = Infinity): Promise<R[]> {
    const readCache = this.#usableReadCache();
    const owned = await readCache?.owned(this, collection, query);
    if (owned) return owned.map((object) => toRow(collection, object));
    const fetchPage = async (position: Query): Promise<unknown> => {
      const reply = await this.page(collection, { ...query, ...position });
      if (!query.fields) readCache?.keep(this, collection, reply);
      return reply.body;
    };
    const load = (): Promise<R[]> => listAll(collection, fetchPage, enough);
    return readCache && enough === Infinity ? readCache.list(this, collection, query, load) : load();
  }

  page({ service, microversion, path, listPath, actsFor }: Collection, query: Query): Promise<ApiReply> {
    return this.request({ service, method: "GET", path: listPath ?? path, microversion, actsFor, query });
  }

  /** The rows of a list that `fit` a name. Operations that want the same share a single match. */
  named<R extends Row>(collection: Collection<R>, name: string, query: Query, fit: (row: R) => boolean): Promise<R[]> {
    const key = JSON.stringify([collectionKey(this.region, collection), name, query]);
    return this.#shared.names.find(collection, key, async () => (await this.list(collection, query)).filter(fit));
  }

  /** Joins the operations that bring an item of the same kind at about the same time. `what` is for messages. */
  batch<Item, Result>(what: string, kind: unknown, item: Item, serve: Serve<Item, Result>): Promise<Result> {
    const key = JSON.stringify([this.region, what, kind]);
    const wait = (earlier: Promise<unknown>): Promise<void> => this.deadline.waitFor(`earlier ${what}`, earlier);
    return this.#shared.batches.join(key, { item, serve, wait, quietMs: GATHERING * this.connection.backoffMs });
  }

  /**
   * Makes exactly one object, also if a request or its reply is lost. The reply is not checked beyond its id, so that
   * nothing wrong with it can lose the id.
   */
  create(collection: Collection, body: Body, { microversion, wrap, ...rest }: CreateOptions = {}): Promise<Created> {
    const send = (sent: Body): Promise<Body> =>
      this.post(collection, sent, { microversion, ...(wrap && { body: wrap(sent) }) });
    return this.createBy({ ...rest, collection, body, send });
  }

  /** Like `create`, for an object that is not made by a POST to its collection. */
  async createBy(creation: Creation): Promise<Created> {
    const created = await this.creates.create(creation);
    this.expect(created.id);
    return created;
  }

  /** The request of a create, for the `send` of `createBy`. It is sent once. */
  async post(collection: Collection, body: Body, options: CallOptions = {}): Promise<Body> {
    const request = this.#write(collection, "POST", body, options);
    const alone = async (): Promise<Shown> => shownIn(collection, await this.call(collection, [], request));
    const shown = await createInBulk(this, collection, body, alone);
    if (collection.synchronous) this.#remember(collection, idOf(collection, shown.object), shown);
    return shown.object;
  }

  update(collection: Collection, id: string, body: Body, options: CallOptions = {}): Promise<void> {
    const method = collection.updateMethod ?? "PUT";
    return this.creates.withRemoval(collection, id, async (restore) => {
      const reply = await this.call(
        collection,
        [id],
        this.#write(collection, method, { ...restore, ...body }, options),
      );
      if (collection.synchronous) this.#remember(collection, id, shownIn(collection, reply));
    });
  }

  /**
   * The only read-modify-write. `change` gives the body for the object as it is now, or `undefined` for no write,
   * and runs again when another writer came first.
   */
  modify<R extends Row>(collection: Collection<R>, id: string, change: Change<R>, repeatable = true): Promise<void> {
    return modify(this, collection, id, () => this.#show(collection, id), change, repeatable);
  }

  /** An object that is already gone counts as deleted. */
  async delete(collection: Collection, id: string, options: CallOptions = {}): Promise<void> {
    this.#lag.own.delete(id);
    await unlessGone(this.call(collection, [id], { ...options, method: "DELETE" }));
    this.#shared.log.noteDeleted(collection, id);
  }

  /** Repeats a write that collides with an object which this run may be deleting. */
  retryConflict<T>(write: () => Promise<T>): Promise<T> {
    return this.#shared.deletes.retryConflict(this, write);
  }

  /** Keeps this process's other holders of the object out while `work` runs. It is not re-entrant. */
  lock<T>(collection: Collection, id: string, work: () => Promise<T>): Promise<T> {
    const goal = `earlier changes to the ${collection.name} ${id}`;
    return this.#shared.locks.hold(this.#key(collection, id), work, (earlier) => this.deadline.waitFor(goal, earlier));
  }

  /** Loads a fact about the region that cannot change during a run, such as a service's extensions, once for all. */
  once<T>(name: string, load: () => Promise<T>): Promise<T> {
    const { facts } = this.#shared;
    const key = JSON.stringify([this.region, name]);
    const fact = (facts.get(key) as Promise<T> | undefined) ?? load();
    facts.set(key, fact);
    fact.catch(() => facts.delete(key));
    return fact;
  }

  async #show<R extends Row>(collection: Collection<R>, id: string): Promise<R> {
    this.#latest = undefined;
    return toRow(collection, this.#remember(collection, id, await this.#ask(collection, id)));
  }

  async #ask(collection: Collection, id: string): Promise<Shown> {
    return shownIn(collection, await this.call(collection, [id]));
  }

  /** A write's side effects cross types, so the first one ends the snapshot for good. */
  #usableReadCache(): ReadCache | undefined {
    return this.connection.hasWritten ? undefined : this.#readCache;
  }

  #write(collection: Collection, method: Call["method"], body: Body, options: CallOptions): CallOptions {
    const microversion = highestMicroversion([microversionFor(collection, body), options.microversion]);
    return { method, body: wrap(collection, body), ...options, microversion };
  }

  #remember(collection: Collection, id: string, shown: Shown): Body {
    this.#latest = { ...shown, key: this.#key(collection, id) };
    return shown.object;
  }

  #key(collection: Collection, id: string): string {
    return collectionKey(this.region, collection) + id;
  }
}
