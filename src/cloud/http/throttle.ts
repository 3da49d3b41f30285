import { unlessAborted } from "./waiting.ts";

const MOST = 32;
/** Two, so that one stalled request does not hold up all others. */
const FEWEST = 2;

/** Limits the requests in flight to one host. The limit halves when the host is overloaded, and grows as it answers. */
export class Throttle {
  #limit = MOST;
  #active = 0;
  /** Requests that were in flight together fail together, so they lower the limit only once. */
  #round = 0;
  readonly #waiting = new Set<() => void>();

  async run<T>(work: () => Promise<T>, pushedBack: (result: T) => boolean, signal?: AbortSignal): Promise<T> {
    await this.#enter(signal);
    const round = this.#round;
    try {
      const result = await work();
      if (!pushedBack(result)) {
        this.#limit = Math.min(MOST, this.#limit + 0.25);
      } else if (round === this.#round) {
        this.#limit = Math.max(FEWEST, Math.min(this.#limit, this.#active) / 2);
        this.#round++;
      }
      return result;
    } finally {
      this.#active--;
      this.#admit();
    }
  }

  async #enter(signal: AbortSignal | undefined): Promise<void> {
    let admit = (): void => {};
    const admitted = new Promise<void>((resolve) => {
      admit = resolve;
    });
    this.#waiting.add(admit);
    this.#admit();
    try {
      await unlessAborted(admitted, signal);
    } catch (error) {
      if (!this.#waiting.delete(admit)) this.#active--;
      this.#admit();
      throw error;
    }
  }

  #admit(): void {
    for (const admit of this.#waiting) {
      if (this.#active + 1 > this.#limit) return;
      this.#waiting.delete(admit);
      this.#active++;
      admit();
    }
  }
}
