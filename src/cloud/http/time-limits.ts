import { CutOff } from "./transport.ts";

/**
 * How long a silence counts as a stall, and the minimum to which a near deadline shortens that. The limit is never
 * shortened for a request that cannot be repeated, since its reply may hold an id.
 */
const STALL_MS = {
  read: { usual: 60_000, least: 3000 },
  login: { usual: 25_000, least: 3000 },
  write: { usual: 180_000, least: 10_000 },
  singleWrite: { usual: 180_000, least: Infinity },
  upload: { usual: 600_000, least: Infinity },
};

export type RequestKind = keyof typeof STALL_MS;

/** The limits of one attempt. One is on silence. The other is on the whole exchange, and ends a very slow reply. */
export function timeLimits(
  kind: RequestKind,
  leftMs: number,
  stalls: number,
  usualMs = STALL_MS[kind].usual,
): { stallMs: number; totalMs: number } {
  const { least, usual } = STALL_MS[kind];
  // The first stall leaves time to try again, and a reply that is merely slow gets through in the end.
  const share = (leftMs * Math.min(stalls + 1, 3)) / 3;
  const stallMs = Math.ceil(Math.min(usualMs * Math.min(stalls + 1, 4), Math.max(share, least)));
  return { stallMs, totalMs: kind === "upload" ? Infinity : Math.max(leftMs, kind === "singleWrite" ? usual : least) };
}

/** Aborts one attempt, for whichever reason comes first. */
export class AttemptAborter {
  readonly #cut = new AbortController();
  readonly #done = new AbortController();
  readonly #timers: NodeJS.Timeout[] = [];
  readonly signal: AbortSignal = this.#cut.signal;
  readonly done: AbortSignal = this.#done.signal;

  when(event: Promise<unknown>, reason: string): void {
    event.then(
      () => this.#cut.abort(new CutOff(reason)),
      () => {},
    );
  }

  after(ms: number, reason: string): void {
    // A timer cannot span more than 2^31 ms.
    if (ms < 2 ** 31) this.#timers.push(setTimeout(() => this.#cut.abort(new CutOff(reason)), ms));
  }

  onInterrupt(stop: AbortSignal, graceMs: number): void {
    const interrupt = (): void =>
      graceMs > 0 ? this.after(graceMs, `gave up ${graceMs / 1000} s after the interrupt`) : this.#cut.abort();
    stop.addEventListener("abort", interrupt, { signal: this.done });
  }

  close(): void {
    for (const timer of this.#timers) clearTimeout(timer);
    // Without a reason, each request would pay for a stack trace.
    this.#done.abort("done");
  }
}
