import { type ApiReply, type ApiRequest, type Connection, isWrite, type Query } from "../connection.ts";
import { CloudError, unlessGone } from "../errors.ts";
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
} from "./collection.ts";
import { Deadline } from "./deadline.ts";
import type { Locks } from "./locks.ts";
import { listAll } from "./paging.ts";

const SHORT_TIMEOUT_MS = 20_000;

export interface Call extends Omit<ApiRequest, "region" | "signal" | "deadline"> {
  /** How long it is retried, where that is less than the operation has left. */
  limitMs?: number | undefined;
}
export type CallOptions = Partial<Omit<Call, "service" | "path">>;

/** What the operations of one login have in common. */
export interface RestContext {
  readonly connection: Connection;
  /** Every write is refused before it is sent. */
  readonly readOnly: boolean;
  readonly locks: Locks;
  readonly facts: Map<string, Promise<unknown>>;
}

/** Reads and writes collections for one operation: one region, one deadline, and one request for each call. */
export class RestClient<Context extends RestContext = RestContext> {
  readonly connection: Connection;
  readonly region: string | undefined;
  readonly deadline: Deadline;
  protected readonly context: Context;
  /** The object that this operation saw last, until it writes again. */
  #latest: (Shown & { key: string }) | undefined;

  constructor(context: Context, region: string | undefined, deadline: Deadline) {
    this.context = context;
    this.connection = context.connection;
    this.region = region;
    this.deadline = deadline;
  }

  /** The id of the request that showed an object last, for errors about its status. */
  get lastRequestId(): string | undefined {
    return this.#latest?.requestId;
  }

  /** Whether every write is refused, as in a dry run. */
  get isReadOnly(): boolean {
    return this.context.readOnly;
  }

  /** A new client of the same class and region, with a time limit of its own. */
  withTimeout(limitMs: number, signal?: AbortSignal): this {
    const limit = AbortSignal.timeout(Math.max(Math.ceil(limitMs), 0));
    const stop = signal ? AbortSignal.any([signal, limit]) : limit;
    const Client = this.constructor as new (context: Context, region: string | undefined, deadline: Deadline) => this;
    return new Client(this.context, this.region, new Deadline(Date.now() + limitMs, stop, this.connection.backoffMs));
  }

  request(call: Call): Promise<ApiReply> {
    if (isWrite(call)) {
      if (this.context.readOnly) return Promise.reject(new Error(`A dry run tried to ${call.method}.`));
      this.#latest = undefined;
    }
    const { limitMs = Infinity, ...request } = call;
    const { signal, at } = this.deadline;
    return this.send({ ...request, region: this.region, signal, deadline: Math.min(at, Date.now() + limitMs) });
  }

  /** A request to a path below a collection, such as an object's action. It is a GET unless told otherwise. */
  call(collection: Collection, below: readonly string[], options: CallOptions = {}): Promise<ApiReply> {
    const { service, path, microversion, actsFor, isBusy } = collection;
    const call: Call = { method: "GET", microversion, actsFor, ...options, service, path: [...path, ...below] };
    if (!isBusy || !isWrite(call)) return this.request(call);
    return this.deadline.retry(isBusy, () => this.request(call), call.limitMs);
  }

  /** The object, or `undefined` if it is gone. What this operation has just seen is not fetched again. */
  async get<R extends Row>(collection: Collection<R>, id: string): Promise<R | undefined> {
    return this.seen(collection, id) ?? this.fetch(collection, id);
  }

  /** Like `get`, but ignores what this operation has seen. In a refresh, the first may come from the read cache. */
  fetch<R extends Row>(collection: Collection<R>, id: string): Promise<R | undefined> {
    return unlessGone(this.show(collection, id));
  }

  /** Like `fetch`, but the service's "not found" is thrown. */
  async show<R extends Row>(collection: Collection<R>, id: string): Promise<R> {
    this.#latest = undefined;
    return toRow(collection, this.remember(collection, id, shownIn(collection, await this.call(collection, [id]))));
  }

  /** Like `get`, but a missing object is an error. */
  async require<R extends Row>(collection: Collection<R>, id: string): Promise<R> {
    const row = await this.get(collection, id);
    if (!row) throw new CloudError(`There is no ${collection.name} with the id ${JSON.stringify(id)}.`);
    return row;
  }

  /** The object as this operation has just seen it, if it has. */
  seen<R extends Row>(collection: Collection<R>, id: string): R | undefined {
    return this.#latest?.key === this.#key(collection, id) ? toRow(collection, this.#latest.object) : undefined;
  }

  /** Makes the next `get` ask the service. */
  forgetSeen(): void {
    this.#latest = undefined;
  }

  /** Repeats `judge` on the object as it is then, until it gives a value. */
  watch<R extends Row, T>(
    collection: Collection<R>,
    id: string,
    goal: string | (() => string),
    judge: (row: R | undefined) => T | undefined,
  ): Promise<T> {
    return this.deadline.until(goal, async () => judge(await this.fetch(collection, id)));
  }

  /** Every page of a list, or those that give more than `enough` rows. Services ignore some filters: check the rows again. */
  list<R extends Row>(collection: Collection<R>, query: Query = {}, enough = Infinity): Promise<R[]> {
    const fetchPage = async (position: Query): Promise<unknown> =>
      (await this.page(collection, { ...query, ...position })).body;
    return listAll(collection, fetchPage, enough);
  }

  page({ service, microversion, path, listPath, actsFor }: Collection, query: Query): Promise<ApiReply> {
    return this.request({ service, method: "GET", path: listPath ?? path, microversion, actsFor, query });
  }

  /** The request of a create. It is sent once, so a lost reply is the caller's to handle. */
  async post(collection: Collection, body: Body, options: CallOptions = {}): Promise<Body> {
    const shown = await this.sendCreate(collection, body, writeOptions(collection, "POST", body, options));
    if (collection.synchronous) this.remember(collection, idOf(collection, shown.object), shown);
    return shown.object;
  }

  async update(collection: Collection, id: string, body: Body, options: CallOptions = {}): Promise<void> {
    const method = collection.updateMethod ?? "PUT";
    const reply = await this.call(collection, [id], writeOptions(collection, method, body, options));
    if (collection.synchronous) this.remember(collection, id, shownIn(collection, reply));
  }

  /** An object that is already gone counts as deleted. */
  async delete(collection: Collection, id: string, options: CallOptions = {}): Promise<void> {
    await unlessGone(this.call(collection, [id], { ...options, method: "DELETE" }));
  }

  /** Runs `work` while no other operation of this process holds the object's lock. It is not re-entrant. */
  lock<T>(collection: Collection, id: string, work: () => Promise<T>): Promise<T> {
    const goal = `earlier changes to the ${collection.name} ${id}`;
    return this.context.locks.hold(this.#key(collection, id), work, (earlier) => this.deadline.waitFor(goal, earlier));
  }

  /** Loads a fact about the region that cannot change during a run, such as a service's extensions, once for all. */
  once<T>(name: string, load: () => Promise<T>): Promise<T> {
    const { facts } = this.context;
    const key = JSON.stringify([this.region, name]);
    const fact = (facts.get(key) as Promise<T> | undefined) ?? load();
    facts.set(key, fact);
    fact.catch(() => facts.delete(key));
    return fact;
  }

  protected send(request: ApiRequest): Promise<ApiReply> {
    return this.connection.request(request);
  }

  protected async sendCreate(collection: Collection, _body: Body, options: CallOptions): Promise<Shown> {
    return shownIn(collection, await this.call(collection, [], options));
  }

  protected remember(collection: Collection, id: string, shown: Shown): Body {
    this.#latest = { ...shown, key: this.#key(collection, id) };
    return shown.object;
  }

  #key(collection: Collection, id: string): string {
    return collectionKey(this.region, collection) + id;
  }
}

function writeOptions(collection: Collection, method: Call["method"], body: Body, options: CallOptions): CallOptions {
  const microversion = highestMicroversion([microversionFor(collection, body), options.microversion]);
  const request = (method !== "POST" && collection.updateRequest?.(body)) || wrap(collection, body);
  return { method, body: request, ...options, microversion };
}

/** A client with a short timeout, for a read that only saves time or adds detail. */
export function withShortTimeout<Client extends RestClient>(client: Client): Client {
  const { at, signal } = client.deadline;
  return client.withTimeout(Math.min(SHORT_TIMEOUT_MS, at - Date.now()), signal);
}
