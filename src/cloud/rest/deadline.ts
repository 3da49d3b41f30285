import { setTimeout as sleep } from "node:timers/promises";
import { ApiError, CloudError, InterruptedError } from "../errors.ts";
import { pause, scaled } from "../http/waiting.ts";

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 2000;
const SHORTEST_PAUSE_MS = 2;
/** A wait then overshoots by a tenth of its length, on average. */
const GROWTH = 1.2;

/** How long to wait for another resource in the same run to release what this one needs. */
export const HANDOVER_MS = 30_000;

/** Rejects if the signal ends it. */
export type Sleep = (ms: number, signal: AbortSignal | undefined) => Promise<void>;

/** A wait ran past the operation's timeout. */
class TimeoutError extends CloudError {
  override name = "TimeoutError";
}

/** The waits of one operation. They poll early, then less often, and end at its deadline or on its signal. */
export class Deadline {
  /** In the time of `Date.now()`. */
  readonly at: number;
  readonly signal: AbortSignal | undefined;
  readonly #backoffMs: number;

  constructor(at: number, signal: AbortSignal | undefined, backoffMs: number) {
    this.at = at;
    this.signal = signal;
    this.#backoffMs = backoffMs;
  }

  /** Repeats `probe` until it gives a value. `goal` completes the sentence "Timed out waiting for ...". */
  async until<T>(goal: string | (() => string), probe: () => Promise<T | undefined>, rest?: Sleep): Promise<T> {
    const describe = (): string => (typeof goal === "string" ? goal : goal());
    for (let attempt = 0; ; attempt++) {
      const result = await probe();
      if (result !== undefined) return result;
      if (Date.now() >= this.at) throw new TimeoutError(`Timed out waiting for ${describe()}.`);
      await this.#pause(attempt, this.at, describe(), rest);
    }
  }

  /**
   * Repeats `action` while the service refuses it for a transient reason. At the deadline it throws the last refusal.
   */
  async retry<T>(passing: (error: ApiError) => boolean, action: () => Promise<T>, limitMs = Infinity): Promise<T> {
    const end = Math.min(this.at, Date.now() + limitMs);
    for (let attempt = 0; ; attempt++) {
      try {
        return await action();
      } catch (error) {
        if (!(error instanceof ApiError && passing(error)) || Date.now() >= end) throw error;
        await this.#pause(attempt, end, `this refusal to clear: ${error.message}`);
      }
    }
  }

  /** Pauses, but not past the deadline. */
  sleep(ms: number): Promise<void> {
    return pause(Math.min(ms, this.at - Date.now()), this.signal);
  }

  /** Waits for what another operation does, but no longer than this one may. */
  async waitFor(goal: string, other: Promise<unknown>): Promise<void> {
    const done = new AbortController();
    const expiry = async (): Promise<void> => {
      // A timer cannot span more than 2^31 ms.
      while (Date.now() < this.at) {
        await sleep(Math.min(this.at - Date.now(), 2 ** 30), undefined, { signal: done.signal });
      }
      throw new TimeoutError(`Timed out waiting for ${goal}.`);
    };
    await Promise.race([other, expiry()]).finally(() => done.abort());
  }

  async #pause(attempt: number, end: number, goal: string, rest: Sleep = pause): Promise<void> {
    const usual = scaled(Math.min(FIRST_PAUSE_MS * GROWTH ** attempt, LONGEST_PAUSE_MS), this.#backoffMs);
    // The jitter keeps two writers from colliding again and again.
    const length = Math.max(usual, SHORTEST_PAUSE_MS) * (0.75 + Math.random() / 2);
    await rest(Math.min(length, end - Date.now()), this.signal).catch(() => {
      throw new InterruptedError(`Interrupted while waiting for ${goal}`);
    });
  }
}
