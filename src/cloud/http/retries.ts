import { CONNECT_TIMEOUT_MS } from "./transport.ts";

/** The kinds of transient failure, each with the number of tries that it gets before the deadline. */
const TRIES = {
  /** Throttling, a gateway's errors, and resets or stalls of a host that has answered before. */
  passing: Infinity,
  /** A 500 that lasts a minute is a fault in the service, which waiting will not mend. */
  serverError: 10,
  /** A proxy's 404, a success that cannot be read, or a refusal that clears at once or never. */
  strange: 5,
  /** The host has never answered. */
  unreachable: 6,
};

export type FailureKind = keyof typeof TRIES;

const UNREACHABLE_REPORTED_MS = 29_000;

export interface RetrySettings {
  /** The first pause. */
  backoffMs: number;
  /** Raises the number of tries where that is bounded. */
  maxRetries: number;
}

export function longestPause({ backoffMs }: RetrySettings): number {
  return backoffMs * 60;
}

export function retryAfterMs(header: string | undefined): number {
  if (!header) return 0;
  return (/^\d+(\.\d+)?$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now()) || 0;
}

/** The retries of one request. */
export class Retries {
  readonly #settings: RetrySettings;
  readonly #deadline: number;
  readonly #started = Date.now();
  readonly #seen = new Map<FailureKind, number>();
  failures = 0;

  constructor(settings: RetrySettings, deadline: number) {
    this.#settings = settings;
    this.#deadline = deadline;
  }

  /** Counts a failure. Returns the pause before the next try, or `undefined` to give up. */
  next(failureKind: FailureKind, retryAfter?: string): number | undefined {
    const { backoffMs, maxRetries } = this.#settings;
    const tries = (this.#seen.get(failureKind) ?? 0) + 1;
    this.#seen.set(failureKind, tries);
    const backoff = Math.min(backoffMs * 2 ** this.failures++, longestPause(this.#settings));
    const left = this.#deadline - Date.now();
    const told = Math.max(0, retryAfterMs(retryAfter));
    if (told >= left) return undefined;
    const delay = Math.min(told + backoff * (0.5 + Math.random() / 2), left, 2 ** 31 - 1);
    if (tries <= maxRetries) return delay;
    const wouldEnd = Date.now() + delay + CONNECT_TIMEOUT_MS - this.#started;
    if (failureKind === "unreachable" && wouldEnd > UNREACHABLE_REPORTED_MS) return undefined;
    return tries < TRIES[failureKind] ? delay : undefined;
  }
}

/** Swift and Ceph throttle with 498. */
export const isThrottled = (status: number): boolean => status === 429 || status === 498;

export const isOverload = (status: number): boolean => status === 408 || status === 503;

/** What a status says about trying again, and about whether the request may have taken effect. */
export function judgeStatus(
  status: number,
  fromService: boolean,
  isOwnRefusal = false,
): { failureKind?: FailureKind; uncertain: boolean } {
  if (isThrottled(status)) return { failureKind: "passing", uncertain: false };
  // A gateway may say this after it has passed the request on.
  if (isOverload(status)) return { failureKind: "passing", uncertain: !isOwnRefusal };
  if (status === 404 && !fromService) return { failureKind: "strange", uncertain: false };
  if (status < 500 || status === 501 || status === 505) return { uncertain: false };
  return { failureKind: status === 502 || status === 504 ? "passing" : "serverError", uncertain: true };
}
