// Lets one run of a stack write at a time.
// 1. A run creates a lock, then lists the locks. If it sees another run's, it deletes its own and waits.
// 2. The holder renews its lock. It sends a write only while its last renewal is younger than the lease.
// 3. A waiting run deletes a lock that it has watched stay unchanged for longer than that lease.
// Each run measures only on its own monotonic timer, so no two clocks need to agree.
import { randomBytes } from "node:crypto";
import { Account } from "../cloud/account.ts";
import type { Cloud } from "../cloud/cloud.ts";
import type { Connection } from "../cloud/connection.ts";
import { ApiError, CloudError, unlessFailed } from "../cloud/errors.ts";
import { unlessAborted } from "../cloud/http/waiting.ts";
import type { Row } from "../cloud/rest/collection.ts";
import { subnetPools } from "../services/network/api.ts";
import { createPool, listPools, listPoolsIfOffered } from "./bookkeeping.ts";
import { describeStack, markOf } from "./marks.ts";

const WAIT_MS = 20 * 60_000;
const RELEASE_MS = 15_000;
/** At the default `backoffMs`. The time between the lease and the expiry is for writes that are on their way. */
const TIMES = { renewalMs: 5000, leaseMs: 20_000, expiryMs: 30_000 };
const MOST_SLOW_RENEWALS = 5;

const nameOf = (stack: string): string => `${markOf(stack)} lock`;

export async function isLocked(connection: Connection, stack: string, signal?: AbortSignal): Promise<boolean> {
  const cloud = new Account(connection, signal).begin(undefined, WAIT_MS);
  return Boolean((await unlessFailed(listPoolsIfOffered(cloud, nameOf(stack))))?.length);
}

export class StackLock {
  readonly #connection: Connection;
  readonly #stack: string;
  readonly #holder = `Run ${randomBytes(16).toString("hex")}`;
  readonly #scale: number;
  readonly #released = new AbortController();
  /** When each state of another run's lock was first seen. */
  readonly #seenAt = new Map<string, number>();
  #id = "";
  #renewals = 0;
  #validUntil = 0;
  #renewing: Promise<void> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #mayExist = false;

  constructor(connection: Connection, stack: string) {
    this.#connection = connection;
    this.#stack = stack;
    this.#scale = Math.max(connection.backoffMs / 250, 0.1);
  }

  async acquire(signal: AbortSignal | undefined, onWait: () => void): Promise<void> {
    const cloud = this.#cloud(signal, WAIT_MS);
    let hasWaited = false;
    await cloud.deadline.until(`another run of ${describeStack(this.#stack)} to end`, async () => {
      if (await this.#attempt(cloud, hasWaited)) return true;
      if (!hasWaited) onWait();
      hasWaited = true;
      return undefined;
    });
    // A renewal that fails here is tried again by the next write, which reports the failure.
    this.#timer = setInterval(() => this.#renew().catch(() => {}), TIMES.renewalMs * this.#scale).unref();
  }

  /** Resolves once a write may be sent, and rejects if the lock is lost. */
  async confirm(signal: AbortSignal): Promise<void> {
    for (let renewals = 0; performance.now() >= this.#validUntil; renewals++) {
      if (renewals === MOST_SLOW_RENEWALS) throw new CloudError("The cloud is too slow to renew the stack's lock.");
      await unlessAborted(this.#renew(), signal);
    }
  }

  /** Works after an interrupt too. A lock that cannot be deleted expires. */
  async release(): Promise<void> {
    clearInterval(this.#timer);
    this.#released.abort();
    if (!this.#mayExist) return;
    const cloud = this.#cloud(AbortSignal.timeout(RELEASE_MS), RELEASE_MS);
    const ids = this.#id ? [this.#id] : (await unlessFailed(this.#list(cloud)))?.own;
    await unlessFailed(this.#delete(cloud, ids ?? []));
  }

  async #attempt(cloud: Cloud, looksFirst: boolean): Promise<boolean> {
    if (looksFirst && !(await this.#waitFor(cloud, (await this.#list(cloud)).others))) return false;
    const sentAt = performance.now();
    this.#mayExist = true;
    const id = await createPool(cloud, nameOf(this.#stack), this.#description(), true);
    const { own, others } = await this.#list(cloud);
    // A list that lacks our own lock comes from a replica that lags, and may lack another's too.
    const isAlone = others.length === 0 && own.includes(id);
    await this.#delete(cloud, isAlone ? own.filter((twin) => twin !== id) : [...new Set([id, ...own])]);
    if (!isAlone) return false;
    this.#id = id;
    this.#validUntil = sentAt + TIMES.leaseMs * this.#scale;
    return true;
  }

  /** Deletes the locks that have expired, and tells whether there were none. */
  async #waitFor(cloud: Cloud, locks: readonly Row[]): Promise<boolean> {
    for (const { id, description, revision_number } of locks) {
      const state = `${id} ${description}`;
      const since = this.#seenAt.get(state) ?? performance.now();
      this.#seenAt.set(state, since);
      const expiryMs = Number(/(\d+) ms$/.exec(String(description))?.[1] ?? TIMES.expiryMs);
      if (performance.now() - since < expiryMs) continue;
      // A renewal that comes just now wins.
      const headers = revision_number === undefined ? undefined : { "If-Match": `revision_number=${revision_number}` };
      await cloud.delete(subnetPools, id, { headers, isLock: true }).catch((error: unknown) => {
        if (!(error instanceof ApiError && error.status === 412)) throw error;
      });
    }
    return locks.length === 0;
  }

  #renew(): Promise<void> {
    const renew = async (): Promise<void> => {
      const sentAt = performance.now();
      this.#renewals++;
      const cloud = this.#cloud(this.#released.signal, WAIT_MS);
      try {
        await cloud.update(subnetPools, this.#id, { description: this.#description() }, { isLock: true });
        this.#validUntil = sentAt + TIMES.leaseMs * this.#scale;
      } catch (error) {
        if (!(error instanceof CloudError)) throw error;
        if (!(error instanceof ApiError && error.notFound)) {
          throw new CloudError(`The stack's lock could not be renewed, so this run stopped writing: ${error.message}`);
        }
        this.#validUntil = 0;
        throw new CloudError("This run has lost the stack's lock, so it stopped writing. Run again.");
      }
    };
    this.#renewing ??= renew().finally(() => {
      this.#renewing = undefined;
    });
    return this.#renewing;
  }

  async #list(cloud: Cloud): Promise<{ own: string[]; others: Row[] }> {
    const locks = await listPools(cloud, nameOf(this.#stack));
    const isOwn = ({ description }: Row): boolean => String(description).startsWith(this.#holder);
    return { own: locks.filter(isOwn).map(({ id }) => id), others: locks.filter((lock) => !isOwn(lock)) };
  }

  async #delete(cloud: Cloud, ids: readonly string[]): Promise<void> {
    for (const id of ids) await cloud.delete(subnetPools, id, { isLock: true });
  }

  /** It states the expiry, since a waiting run may have other settings. */
  #description(): string {
    return `${this.#holder}, renewal ${this.#renewals}, expires after ${Math.ceil(TIMES.expiryMs * this.#scale)} ms`;
  }

  #cloud(signal: AbortSignal | undefined, timeoutMs: number): Cloud {
    return new Account(this.#connection, signal).begin(undefined, timeoutMs);
  }
}
