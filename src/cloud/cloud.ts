import {
  type Body,
  type Collection,
  highestMicroversion,
  idOf,
  microversionFor,
  type Row,
  toRow,
  unwrap,
  wrap,
} from "./collection.ts";
import type { ApiReply, ApiRequest, Connection, Query } from "./connection.ts";
import { type Created, type Creation, createOnce } from "./creation.ts";
import { ApiError, CloudError } from "./errors.ts";
import type { Attempt, Ledger } from "./ledger.ts";
import type { Listing } from "./listing.ts";
import type { Locks } from "./locks.ts";
import { listAll } from "./paging.ts";
import { Patience } from "./patience.ts";

/** How long a replica may deny an object that was just created. */
const REPLICA_LAG_MS = 15_000;
/** The same for a new object's parent, in back-offs: 15 s by default. */
const PARENT_LAG = 60;

/** Nova, Cinder and Manila refuse a missing parent with 400. */
const deniesParent = (error: ApiError): boolean =>
  error.notFound ||
  (error.status === 400 && /not (be )?found|(not|unable to) find|invalid key_name/i.test(error.detail));

export type Call = Omit<ApiRequest, "region" | "signal" | "deadline">;
type CallOptions = Partial<Omit<Call, "service" | "path">>;

interface Shared {
  readonly connection: Connection;
  readonly readOnly: boolean;
  readonly locks: Locks;
  readonly ledger: Ledger;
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
  readonly patience: Patience;
  /** What the user should know about this operation's creates. */
  readonly warnings: string[] = [];
  readonly #shared: Shared;
  readonly #unsettled = new Map<string, Attempt>();
  #expectsParents = false;
  #clockOffset: number | undefined;
  readonly #created = new Set<string>();
  /** The object that this operation saw last, until it writes again. */
  #latest: { key: string; object: Body; requestId: string | undefined } | undefined;

  constructor(shared: Shared, region: string | undefined, patience: Patience) {
    this.#shared = shared;
    this.connection = shared.connection;
    this.region = region;
    this.patience = patience;
  }

  /** The id of the request that showed an object last, for errors about its status. */
  get lastRequestId(): string | undefined {
    return this.#latest?.requestId;
  }

  /** At least how far the clock of the service that answered last is ahead of `performance.now()`. */
  get clockOffset(): number | undefined {
    return this.#clockOffset;
  }

  /** The same cloud for a side look, which has a time limit of its own. */
  aside(limitMs: number, signal?: AbortSignal): Cloud {
    const limit = AbortSignal.timeout(Math.max(limitMs, 0));
    const stop = signal ? AbortSignal.any([signal, limit]) : limit;
    return new Cloud(this.#shared, this.region, new Patience(Date.now() + limitMs, stop, this.connection.backoffMs));
  }

  request(call: Call): Promise<ApiReply> {
    if (call.method !== "GET" && call.method !== "HEAD") {
      if (this.#shared.readOnly) return Promise.reject(new Error(`A dry run tried to ${call.method}.`));
      this.#latest = undefined;
    }
    const { signal, deadline } = this.patience;
    const send = async (): Promise<ApiReply> => {
      const reply = await this.connection.request({ ...call, region: this.region, signal, deadline });
      this.#clockOffset = Date.parse(reply.headers.date ?? "") - performance.now() || undefined;
      return reply;
    };
    const mayLag = call.method !== "DELETE" && call.path.some((segment) => this.#created.has(segment));
    if (mayLag) return this.patience.retry((error) => error.notFound, send, REPLICA_LAG_MS);
    if (!this.#expectsParents || call.method === "DELETE") return send();
    const lags = (error: ApiError): boolean =>
      deniesParent(error) && this.#shared.ledger.namesNewObject([call.path, call.body]);
    return this.patience.retry(lags, send, PARENT_LAG * this.connection.backoffMs);
  }

  /** A request to a path below a collection, such as an object's action. It is a GET unless told otherwise. */
  call(collection: Collection, below: readonly string[], options: CallOptions = {}): Promise<ApiReply> {
    const { service, path, microversion } = collection;
    return this.request({ method: "GET", microversion, ...options, service, path: [...path, ...below] });
  }

  /** Says that this operation made the object, so that a first "not found" is not believed. */
  expect(id: string): void {
    this.#created.add(id);
  }

  /** Says that this operation builds on others, so that a first "not found" of what they just made is not believed. */
  expectParents(): void {
    this.#expectsParents = true;
  }

  /** The object, or `undefined` if it is gone. What this operation has just seen is not fetched again. */
  async get<R extends Row>(collection: Collection<R>, id: string): Promise<R | undefined> {
    if (this.#latest?.key === this.#key(collection, id)) return toRow(collection, this.#latest.object);
    return this.fetch(collection, id);
  }

  /** Like `get`, but always asks the service. */
  fetch<R extends Row>(collection: Collection<R>, id: string): Promise<R | undefined> {
    return unlessGone(this.#show(collection, id));
  }

  /** Like `get`, but a missing object is an error. */
  async require<R extends Row>(collection: Collection<R>, id: string): Promise<R> {
    const row = await this.get(collection, id);
    if (!row) throw new CloudError(`There is no ${collection.name} with the id ${JSON.stringify(id)}.`);
    return row;
  }

  /** Every page of a list, or those that give more than `enough` rows. Services ignore some filters: check the rows again. */
  list<R extends Row>(collection: Collection<R>, query: Query = {}, enough = Infinity): Promise<R[]> {
    const { service, microversion, listPath: path = collection.path } = collection;
    return listAll(
      collection,
      async (position) => {
        const reply = await this.request({
          service,
          method: "GET",
          path,
          microversion,
          query: { ...query, ...position },
        });
        return reply.body;
      },
      enough,
    );
  }

  /**
   * Makes exactly one object, also if a request or its reply is lost. The reply is not checked beyond its id, so that
   * nothing wrong with it can lose the id.
   */
  create(collection: Collection, body: Body, options: CallOptions = {}, listing?: Listing): Promise<Created> {
    const request = this.#write(collection, "POST", body, options);
    const send = async (): Promise<Body> => {
      const reply = await this.call(collection, [], request);
      const object = unwrap(collection, reply.body);
      if (collection.synchronous) this.#remember(collection, idOf(collection, object), reply);
      return object;
    };
    return this.createBy({ collection, sent: body, request: request.body, send, ...(listing && { listing }) });
  }

  /** Like `create`, for an object that is not made by a POST to its collection. */
  async createBy(creation: Creation): Promise<Created> {
    const created = await createOnce(
      { cloud: this, ledger: this.#shared.ledger, unsettled: this.#unsettled },
      creation,
    );
    this.expect(created.id);
    return created;
  }

  async update(collection: Collection, id: string, body: Body, options: CallOptions = {}): Promise<void> {
    const method = collection.updateMethod ?? "PUT";
    const reply = await this.call(collection, [id], this.#write(collection, method, body, options));
    if (collection.synchronous) this.#remember(collection, id, reply);
  }

  /**
   * The only read-modify-write. `change` gives the body for the object as it is now, or `undefined` for no write,
   * and runs again when another writer came first.
   */
  modify<R extends Row>(
    collection: Collection<R>,
    id: string,
    change: (row: R) => Body | undefined | Promise<Body | undefined>,
  ): Promise<void> {
    const attempt = async (): Promise<void> => {
      const row = await this.#show(collection, id);
      const body = await change(row);
      if (!body) return;
      const revision = row.revision_number;
      const headers = typeof revision === "number" ? { "If-Match": `revision_number=${revision}` } : undefined;
      await this.update(collection, id, body, { headers });
    };
    return this.lock(collection, id, () => this.patience.retry((error) => error.status === 412, attempt));
  }

  /** An object that is already gone counts as deleted. */
  async delete(collection: Collection, id: string, options: CallOptions = {}): Promise<void> {
    this.#created.delete(id);
    await unlessGone(this.call(collection, [id], { ...options, method: "DELETE" }));
    this.#shared.ledger.noteDeleted(this.region, collection, id);
  }

  /** Keeps this process's other holders of the object out while `work` runs. It is not re-entrant. */
  lock<T>(collection: Collection, id: string, work: () => Promise<T>): Promise<T> {
    const goal = `earlier changes to the ${collection.name} ${id}`;
    return this.#shared.locks.hold(this.#key(collection, id), work, (earlier) => this.patience.outlast(goal, earlier));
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
    return toRow(collection, this.#remember(collection, id, await this.call(collection, [id])));
  }

  #write(collection: Collection, method: Call["method"], body: Body, options: CallOptions): CallOptions {
    const microversion = highestMicroversion([microversionFor(collection, body), options.microversion]);
    return { method, body: wrap(collection, body), ...options, microversion };
  }

  #remember(collection: Collection, id: string, reply: ApiReply): Body {
    const object = unwrap(collection, reply.body);
    this.#latest = { key: this.#key(collection, id), object, requestId: reply.requestId };
    return object;
  }

  #key({ service, path, microversion }: Collection, id: string): string {
    return JSON.stringify([this.region, service, microversion, path, id]);
  }
}
