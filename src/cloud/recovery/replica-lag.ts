// A lagging replica may not know an object that was just created, so a "not found" about a new object is retried.

import type { ApiRequest } from "../connection.ts";
import type { ApiError } from "../errors.ts";
import { scaled } from "../http/waiting.ts";
import type { Deadline } from "../rest/deadline.ts";
import type { CreateLog } from "./create-log.ts";

/** How long a "not found" about the operation's own object is retried. */
const OWN_LAG_MS = 15_000;
/** How long a "not found" about a new object's parent is retried. */
const PARENT_LAG_MS = 15_000;

/** Nova, Cinder and Manila refuse a missing parent with 400. */
const deniesParent = (error: ApiError): boolean =>
  error.notFound ||
  (error.status === 400 && /not (be )?found|(not|unable to) find|invalid key_name/i.test(error.detail));

/** The new objects that one operation expects to find. */
export class ReplicaLag {
  /** The ids of those that it made itself. */
  readonly own = new Set<string>();
  /** The operation uses objects that other operations have just made. */
  hasParents = false;
  readonly #log: CreateLog;
  readonly #deadline: Deadline;
  readonly #backoffMs: number;

  constructor(log: CreateLog, deadline: Deadline, backoffMs: number) {
    this.#log = log;
    this.#deadline = deadline;
    this.#backoffMs = backoffMs;
  }

  /** Repeats `send` for a while if the request names a new object that the service does not find. */
  retryReplicaLag<T>(
    { method, path, body }: Pick<ApiRequest, "method" | "path" | "body">,
    send: () => Promise<T>,
  ): Promise<T> {
    if (method === "DELETE") return send();
    if (path.some((segment) => this.own.has(segment))) {
      return this.#deadline.retry((error) => error.notFound, send, OWN_LAG_MS);
    }
    if (!this.hasParents) return send();
    const lags = (error: ApiError): boolean => deniesParent(error) && this.#log.namesNewObject([path, body]);
    return this.#deadline.retry(lags, send, scaled(PARENT_LAG_MS, this.#backoffMs));
  }
}
