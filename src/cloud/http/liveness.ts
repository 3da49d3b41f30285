import { CloudError } from "../errors.ts";
import { pause, unlessAborted } from "./waiting.ts";

/** In multiples of the silence after which a service is probed, which is 10 s by default. */
const PROBE_LIMIT = 1.5;
const GONE_AFTER = { neverHeard: 2, heard: 4.5 };

interface LivenessOptions {
  quietMs: number;
  /** After a service is given up, other requests to it fail at once for this long. */
  verdictMs: number;
  /** Whether to wait out an outage, since giving up would leave work half done. */
  persists(): boolean;
}

/** Asks for something cheap, and resolves on any reply. */
export type Probe = (limitMs: number) => Promise<unknown>;

/** Tells a slow service from one that is gone: the slow one still answers other requests, or a probe. */
export class Liveness {
  readonly #options: LivenessOptions;
  #heardAt = 0;
  #isReached = false;
  #verdict: { reason: string; at: number } | undefined;
  #probing: Promise<void> | undefined;

  constructor(options: LivenessOptions) {
    this.#options = options;
  }

  get everHeard(): boolean {
    return this.#heardAt > 0 || this.#isReached;
  }

  /** Notes that the service has held a request for a long time. So its address is right, and it is only slow. */
  reached(): void {
    this.#isReached = true;
  }

  /** A request has given up on the service, and no reply has come from it since. */
  get givenUp(): boolean {
    return this.#verdict !== undefined;
  }

  heard(): void {
    this.#heardAt = Date.now();
    this.#verdict = undefined;
  }

  /** Notes that a request, unanswered from `since` on, has failed for good. */
  giveUp(since: number, reason: string): void {
    if (!this.everHeard || this.#silentTooLong(since)) this.#verdict = { reason, at: Date.now() };
  }

  /** Throws if the service was given up a moment ago. */
  check(request: string): void {
    if (this.#verdict && Date.now() < this.#verdict.at + this.#options.verdictMs) {
      throw new CloudError(`${request} was not sent, since the service has just failed with: ${this.#verdict.reason}.`);
    }
  }

  async isGone(since: number, probe: Probe, stop: AbortSignal): Promise<boolean> {
    if (this.#excused || !this.#silentTooLong(since)) return false;
    await unlessAborted(this.#ask(probe), stop).catch(() => {});
    return !stop.aborted && this.#silentTooLong(since);
  }

  /** Resolves if the service turns out to be gone while a request waits. Rejects when `done` ends the watch. */
  async watch(since: number, probe: Probe, isConnected: () => boolean, done: AbortSignal): Promise<void> {
    const { quietMs } = this.#options;
    await pause(Math.max(since + quietMs - Date.now(), quietMs / 10), done);
    for (;;) {
      if (isConnected()) this.reached();
      if (!this.#excused && Date.now() - this.#heardAt >= quietMs) await this.#ask(probe);
      if (!this.#excused && this.#silentTooLong(since)) return;
      await pause(quietMs, done);
    }
  }

  get #excused(): boolean {
    return this.everHeard && !this.givenUp && this.#options.persists();
  }

  #silentTooLong(since: number): boolean {
    const limitMs = this.#options.quietMs * GONE_AFTER[this.everHeard ? "heard" : "neverHeard"];
    return Date.now() - Math.max(since, this.#heardAt) >= limitMs;
  }

  #ask(probe: Probe): Promise<void> {
    this.#probing ??= probe(this.#options.quietMs * PROBE_LIMIT)
      .then(() => this.heard())
      .catch(() => {})
      .finally(() => {
        this.#probing = undefined;
      });
    return this.#probing;
  }
}
