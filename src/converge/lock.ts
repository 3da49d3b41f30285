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
import type { StoreEntry } from "../schema/stack-store.ts";
import { store } from "../services/converge.ts";
import { describeStack, markOf } from "./marks.ts";

const WAIT_MS = 20 * 60_000;
const RELEASE_MS = 15_000;
/** At the default `backoffMs`. The gap between the lease and the expiry lets writes that were already sent finish. */
const TIMES = { renewalMs: 5000, leaseMs: 20_000, expiryMs: 30_000 };
const MAX_SLOW_RENEWALS = 5;
const LOCK_WRITE = { isLock: true };

const nameOf = (stack: string): string => `${markOf(stack)} lock`;

export async function isLocked(connection: Connection, stack: string, signal?: AbortSignal): Promise<boolean> {
  const cloud = new Account(connection, signal).begin(undefined, WAIT_MS);
  return Boolean((await unlessFailed(store.listIfOffered(cloud, nameOf(stack))))?.length);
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
      if (renewals === MAX_SLOW_RENEWALS) throw new CloudError("The cloud is too slow to renew the stack's lock.");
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
    if (looksFirst && !(await this.#deleteExpired(cloud, (await this.#list(cloud)).others))) return false;
    const sentAt = performance.now();
    this.#mayExist = true;
    const id = await store.create(cloud, nameOf(this.#stack), this.#description(), LOCK_WRITE);
    const { own, others } = await this.#list(cloud);
    // A list that lacks our own lock comes from a replica that lags, and may lack another's too.
    const isAlone = others.length === 0 && own.includes(id);
    await this.#delete(cloud, isAlone ? own.filter((other) => other !== id) : [...new Set([id, ...own])]);
    if (!isAlone) return false;
    this.#id = id;
    this.#validUntil = sentAt + TIMES.leaseMs * this.#scale;
    return true;
  }

  /** Deletes the locks that have expired. Returns whether the list was empty. */
  async #deleteExpired(cloud: Cloud, locks: readonly StoreEntry[]): Promise<boolean> {
    for (const lock of locks) {
      const { id, description } = lock;
      const state = `${id} ${description}`;
      const since = this.#seenAt.get(state) ?? performance.now();
      this.#seenAt.set(state, since);
      const expiryMs = Number(/(\d+) ms$/.exec(description)?.[1] ?? TIMES.expiryMs);
      if (performance.now() - since < expiryMs) continue;
      // If its holder has renewed it since the list, it stays.
      await store.deleteIfUnchanged(cloud, lock, LOCK_WRITE);
    }
    return locks.length === 0;
  }

  #renew(): Promise<void> {
    const renew = async (): Promise<void> => {
      const sentAt = performance.now();
      this.#renewals++;
      const cloud = this.#cloud(this.#released.signal, WAIT_MS);
      try {
        await store.setDescription(cloud, this.#id, this.#description(), LOCK_WRITE);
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

  async #list(cloud: Cloud): Promise<{ own: string[]; others: StoreEntry[] }> {
    const locks = await store.list(cloud, nameOf(this.#stack));
    const isOwn = ({ description }: StoreEntry): boolean => description.startsWith(this.#holder);
    return { own: locks.filter(isOwn).map(({ id }) => id), others: locks.filter((lock) => !isOwn(lock)) };
  }

  async #delete(cloud: Cloud, ids: readonly string[]): Promise<void> {
    for (const id of ids) await store.delete(cloud, id, LOCK_WRITE);
  }

  /** The description states the expiry, since a waiting run may have other settings. */
  #description(): string {
    return `${this.#holder}, renewal ${this.#renewals}, expires after ${Math.ceil(TIMES.expiryMs * this.#scale)} ms`;
  }

  #cloud(signal: AbortSignal | undefined, timeoutMs: number): Cloud {
    return new Account(this.#connection, signal).begin(undefined, timeoutMs);
  }
}
