import { Account } from "../cloud/account.ts";
import { Connection } from "../cloud/connection.ts";
import { CloudError } from "../cloud/errors.ts";
import { type Attributes, attributesOf } from "../converge/attributes.ts";
import { abridge } from "../kit/search.ts";
import type { Kind } from "../schema/kind.ts";
import { checkKind } from "../schema/kind.ts";
import type { AnyField, Fields } from "../schema/spec.ts";
import type { Values } from "../schema/values.ts";
import { checkFilter, type Filter } from "./filter.ts";
import { listStates, readObject } from "./list.ts";
import {
  checkReaderOptions,
  checkReadOptions,
  type GetOptions,
  type ListOptions,
  type ReaderOptions,
} from "./options.ts";

/** More than one object has the name that `find` was given. */
export class SeveralMatchesError extends CloudError {
  override name = "SeveralMatchesError";
  readonly ids: readonly string[];

  constructor(message: string, ids: readonly string[]) {
    super(message);
    this.ids = ids;
  }
}

function checkText(text: unknown, what: string): void {
  if (typeof text !== "string" || text.trim() === "")
    throw new TypeError(`The ${what} must be text that is not empty.`);
}

/**
 * Reads the objects of a cloud, and never writes. It logs in at the first call, and each call asks the cloud afresh.
 *
 * @example
 * const reader = new Reader({ provider: { cloud: "production" } });
 * try {
 *   for await (const { name, access_ip_v4 } of reader.list(server)) console.log(name, access_ip_v4);
 * } finally {
 *   await reader.close();
 * }
 */
export class Reader {
  readonly #options: ReaderOptions;
  readonly #closing = new AbortController();
  #connection: Promise<Connection> | undefined;
  #closed: Promise<void> | undefined;

  constructor(options: ReaderOptions = {}) {
    checkReaderOptions(options);
    this.#options = options;
  }

  /**
   * The objects whose attributes match the filter. By default they are the project's own.
   *
   * @example
   * const signal = AbortSignal.timeout(30_000);
   * for await (const nic of reader.list(port, { tags: ["role=master"] }, { signal })) {
   *   console.log(nic.name, nic.all_fixed_ips);
   * }
   */
  list<F extends Fields>(
    kind: Kind<string, F>,
    filter: Filter<NoInfer<F>> = {},
    options: ListOptions = {},
  ): AsyncIterable<Attributes<F>> {
    checkKind(kind, "list");
    const checked = checkFilter(kind, filter);
    checkReadOptions(options, "list");
    const { signal, scope = "own" } = options;
    const states = (account: Account): AsyncIterable<Values> => listStates(kind, account, checked, scope);
    return { [Symbol.asyncIterator]: () => this.#read(kind, states, signal) };
  }

  /**
   * The object with this id, or `undefined` if there is none. For an object inside another, such as a pool's member,
   * pass its import id.
   *
   * @example
   * const disk = await reader.get(volume, "3f2b6a0e-7c1d-4f0a-9a55-1d2c3b4a5e6f");
   * console.log(disk ? `${disk.size} GB` : "It is gone.");
   */
  async get<F extends Fields>(
    kind: Kind<string, F>,
    id: string,
    options: GetOptions = {},
  ): Promise<Attributes<F> | undefined> {
    checkKind(kind, "get");
    checkText(id, "id");
    checkReadOptions(options, "get");
    async function* states(account: Account): AsyncIterable<Values> {
      const object = await readObject(kind, account, id);
      if (object) yield object.state;
    }
    for await (const found of this.#read(kind, states, options.signal)) return found;
    return undefined;
  }

  /**
   * The one object with this name, or `undefined` if there is none. Several are a `SeveralMatchesError`. By default
   * it looks among the project's own objects and those that are shared with it.
   *
   * @example
   * const outside = await reader.find(network, "public");
   * if (!outside) throw new Error("This cloud has no network named public.");
   * console.log(outside.id, outside.mtu);
   */
  async find<F extends Fields & { readonly name: AnyField }>(
    kind: Kind<string, F>,
    name: string,
    options: ListOptions = {},
  ): Promise<Attributes<F> | undefined> {
    checkKind(kind, "find");
    if (!kind.resource.fields.name) throw new TypeError(`A ${kind.kind} has no name. Use list with a filter.`);
    checkText(name, "name");
    checkReadOptions(options, "find");
    const { signal, scope = "usable" } = options;
    const matches: Attributes<F>[] = [];
    for await (const found of this.#read(kind, (account) => listStates(kind, account, { name }, scope), signal)) {
      matches.push(found);
    }
    if (matches.length <= 1) return matches[0];
    const ids = matches.map(({ id }) => id);
    const message = `More than one ${kind.kind} is named ${JSON.stringify(name)}: ${abridge(ids).join(", ")}.`;
    throw new SeveralMatchesError(message, ids);
  }

  /**
   * Ends the calls that are under way, which reject, and closes the connections. `await using` calls it too.
   *
   * @example
   * await reader.close();
   */
  close(): Promise<void> {
    this.#closing.abort(new Error("The reader is closed."));
    this.#closed ??= Promise.resolve(this.#connection).then(
      (connection) => connection?.close(),
      () => {},
    );
    return this.#closed;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** Each call has an account of its own, and so a read cache that holds nothing from before the call. */
  async *#read<F extends Fields>(
    kind: Kind<string, F>,
    states: (account: Account) => AsyncIterable<Values>,
    given: AbortSignal | undefined,
  ): AsyncGenerator<Attributes<F>> {
    const ended = new AbortController();
    const signal = AbortSignal.any([this.#closing.signal, ended.signal, ...(given ? [given] : [])]);
    try {
      signal.throwIfAborted();
      const connection = await this.#connect();
      signal.throwIfAborted();
      for await (const state of states(new Account(connection, signal, { readOnly: true }))) {
        signal.throwIfAborted();
        yield attributesOf(kind, state);
      }
    } catch (error) {
      throw signal.aborted ? signal.reason : error;
    } finally {
      ended.abort();
    }
  }

  /** After a failure, the next call tries again. */
  #connect(): Promise<Connection> {
    const { provider = {}, env, cwd, backoffMs } = this.#options;
    // The first request logs in, so that a signal or `close` can end that wait too.
    const lazily = { ...provider, delayed_auth: true };
    this.#connection ??= Connection.open(lazily, { env, cwd, backoffMs }).catch((error: unknown) => {
      this.#connection = undefined;
      throw error;
    });
    return this.#connection;
  }
}
