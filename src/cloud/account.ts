import { setMaxListeners } from "node:events";
import { Cloud } from "./cloud.ts";
import type { Connection } from "./connection.ts";
import { CreateLog } from "./recovery/create-log.ts";
import { Deletes } from "./recovery/deletes.ts";
import type { Scope } from "./recovery/takeover.ts";
import { Deadline } from "./rest/deadline.ts";
import { Locks } from "./rest/locks.ts";
import { Batches } from "./sharing/batches.ts";
import { sendDispensable } from "./sharing/bulk-read.ts";
import { Lookups } from "./sharing/lookups.ts";
import { Names } from "./sharing/names.ts";
import { Polls } from "./sharing/polls.ts";
import { ReadAhead } from "./sharing/read-ahead.ts";
import { ReadCache } from "./sharing/read-cache.ts";
import type { Read } from "./sharing/reads.ts";

/** Marks a data source's read, which must see the cloud as it is now. It shares only requests that are not yet sent. */
export const LOOKUP = Symbol("lookup");

export type Subject = string | typeof LOOKUP;

interface AccountOptions {
  readonly readOnly?: boolean;
  readonly tokenPrefix?: string | undefined;
}

/** One login's view of a cloud, and what its operations share. */
export class Account {
  readonly connection: Connection;
  readonly locks = new Locks();
  readonly log = new CreateLog();
  readonly deletes = new Deletes();
  readonly takeovers = new Map<string, Scope>();
  readonly batches = new Batches();
  readonly polls = new Polls();
  readonly names = new Names();
  readonly facts = new Map<string, Promise<unknown>>();
  /** Every write is refused before it is sent. */
  readonly readOnly: boolean;
  /** Every create that can carry a token does, and the token begins with this. */
  readonly tokenPrefix: string | undefined;
  readonly #signal: AbortSignal | undefined;
  readonly #readCache = new ReadCache();
  readonly #lookups = new Lookups();
  readonly #subjectsRead = new Set<string>();

  constructor(connection: Connection, signal?: AbortSignal, { readOnly = false, tokenPrefix }: AccountOptions = {}) {
    this.tokenPrefix = tokenPrefix;
    this.readOnly = readOnly;
    this.connection = connection;
    this.#signal = signal;
    // Every waiting operation listens to it, and Node warns of a leak from the eleventh on.
    if (signal) setMaxListeners(0, signal);
  }

  /**
   * The cloud as one operation uses it. Without a region it is the configured one. An operation that only reads
   * names its `subject`, and may then be answered from the read cache. A second read of a subject bypasses the cache.
   */
  begin(region: string | undefined, timeoutMs: number, subject?: Subject): Cloud {
    const deadline = new Deadline(Date.now() + timeoutMs, this.#signal, this.connection.backoffMs);
    if (subject === LOOKUP) return new Cloud(this, region ?? this.connection.region, deadline, this.#lookups);
    const isFirst = subject !== undefined && !this.#subjectsRead.has(subject);
    if (isFirst) this.#subjectsRead.add(subject);
    return new Cloud(this, region ?? this.connection.region, deadline, isFirst ? this.#readCache : undefined);
  }

  /** What the next run may read ahead. */
  get hints(): Read[] {
    return this.#readCache.hints.reads;
  }

  /** Sends an earlier run's `hints`, whose replies may then answer this run's first reads. */
  readAhead(reads: readonly Read[]): void {
    this.#readCache.use(new ReadAhead(reads, (read) => sendDispensable(this.begin(read.region, Infinity), read)));
  }
}
