/** Runs the work given for one key one after another, in order of arrival. */
export class Locks {
  readonly #tails = new Map<string, Promise<unknown>>();

  /** `wait` gets the end of the earlier work, and may give up on it by throwing. */
  hold<T>(key: string, work: () => Promise<T>, wait: (earlier: Promise<unknown>) => Promise<void>): Promise<T> {
    const earlier = this.#tails.get(key);
    const result = (earlier ? wait(earlier) : Promise.resolve()).then(work);
    const tail = Promise.allSettled([earlier, result]).then(() => {
      if (this.#tails.get(key) === tail) this.#tails.delete(key);
    });
    this.#tails.set(key, tail);
    return result;
  }
}
