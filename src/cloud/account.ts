import { Cloud } from "./cloud.ts";
import type { Connection } from "./connection.ts";
import { Ledger } from "./ledger.ts";
import { Locks } from "./locks.ts";
import { Patience } from "./patience.ts";

/** One login's view of a cloud, and what its operations share. */
export class Account {
  readonly connection: Connection;
  readonly locks = new Locks();
  readonly ledger = new Ledger();
  readonly facts = new Map<string, Promise<unknown>>();
  /** Every write is refused before it is sent. */
  readonly readOnly: boolean;
  readonly #signal: AbortSignal | undefined;

  constructor(connection: Connection, signal?: AbortSignal, { readOnly = false } = {}) {
    this.readOnly = readOnly;
    this.connection = connection;
    this.#signal = signal;
  }

  /** The cloud as one operation uses it. Without a region it is the configured one. */
  begin(region: string | undefined, timeoutMs: number): Cloud {
    const patience = new Patience(Date.now() + timeoutMs, this.#signal, this.connection.backoffMs);
    return new Cloud(this, region ?? this.connection.region, patience);
  }
}
