// The engine orders a create after a delete only within one resource. So what a create collides with may be an object
// that the same run deletes under another address, a moment later. Such a delete may also free a quota.

import { ApiError, ConflictError } from "../errors.ts";
import type { RestClient } from "../rest/client.ts";

/** How long a conflict is retried while this run deletes nothing. */
const IDLE_WAIT_MS = 5000;
/** The same for a full quota, which nothing but a delete clears. */
const QUOTA_WAIT_MS = 1000;
/** How long a conflict is retried while a delete is under way. */
const BUSY_WAIT_MS = 300_000;

/** Neutron, Nova, Manila and Designate report some duplicates as bad requests. */
const TAKEN =
  /overlaps with (another subnet|cidr)|already (exists|in use|has a port|allocated|attached to instance\b|associated to BGPVPN)|port collision|share access .+ exists|may not share a name/i;

/** Neutron refuses with 409, Nova and Octavia with 403, and the rest with 413. */
const isOverQuota = (error: unknown): boolean =>
  error instanceof ApiError &&
  [403, 409, 413].includes(error.status) &&
  /quota|LimitExceeded|Maximum number of .* (exceeded|allowed)/i.test(`${error.type} ${error.detail}`);

function isConflict(error: unknown): boolean {
  if (!(error instanceof ApiError)) return error instanceof ConflictError;
  return error.status === 409 || (error.status === 400 && TAKEN.test(error.detail));
}

/** The deletes of one process. */
export class Deletes {
  /** How long a delete waits for its object to be unused. An engine may still be deleting what uses it. */
  inUseWaitMs = Infinity;
  #running = 0;
  #finished = 0;

  async track(remove: () => Promise<void>): Promise<void> {
    this.#running++;
    try {
      await remove();
      this.#finished++;
    } finally {
      this.#running--;
    }
  }

  /**
   * Repeats a write that met a conflict or a full quota. It tries again after each delete that this run finishes. It also tries once
   * more after a while with no delete, since another provider or an update may have freed the name. The caller must
   * hold no lock that a delete needs.
   */
  async retryConflict<T>(cloud: RestClient, write: () => Promise<T>): Promise<T> {
    const { deadline, connection } = cloud;
    for (;;) {
      const finished = this.#finished;
      try {
        return await write();
      } catch (error) {
        const isFull = isOverQuota(error);
        if (!(isFull || isConflict(error)) || Date.now() >= deadline.at) throw error;
        const start = Date.now();
        const isOver = (): boolean => {
          const limitMs = connection.scaled(this.#running > 0 ? BUSY_WAIT_MS : isFull ? QUOTA_WAIT_MS : IDLE_WAIT_MS);
          return Date.now() >= Math.min(start + limitMs, deadline.at);
        };
        const goal = `this conflict to clear: ${(error as Error).message}`;
        await deadline.until(goal, async () => this.#finished > finished || isOver() || undefined);
        if (isFull && this.#finished === 0) throw error;
        cloud.forgetSeen();
        if (this.#finished === finished) return write();
      }
    }
  }
}
