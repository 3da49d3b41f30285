import { setTimeout as sleep } from "node:timers/promises";
import { InterruptedError } from "../errors.ts";

export async function pause(ms: number, signal: AbortSignal | undefined): Promise<void> {
  try {
    await sleep(ms, undefined, { signal });
  } catch {
    throw new InterruptedError();
  }
}

/** Stops waiting for work, without stopping the work. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise((resolve, reject) => {
    const interrupt = (): void => reject(new InterruptedError());
    if (signal?.aborted) interrupt();
    signal?.addEventListener("abort", interrupt, { once: true });
    work.then(resolve, reject).finally(() => signal?.removeEventListener("abort", interrupt));
  });
}

export const DEFAULT_BACKOFF_MS = 250;

/** Scales a duration by the ratio of `backoffMs` to the default back-off. */
export const scaled = (ms: number, backoffMs: number): number => (ms * backoffMs) / DEFAULT_BACKOFF_MS;
