import { type Account, LOOKUP, type Subject } from "../cloud/account.ts";
import type { Timeouts } from "../schema/definition.ts";
import { parseDuration } from "../schema/duration.ts";
import { membersOf } from "../schema/meaning.ts";
import type { Op } from "../schema/operations.ts";
import type { PrivateState } from "../schema/private-state.ts";
import type { Values } from "../schema/values.ts";
import { textOf } from "../schema/values.ts";
import type { Diagnostic } from "./diagnostic.ts";

const DEFAULT_TIMEOUT_MS = 20 * 60_000;
const READ_TIMEOUT_MS = 5 * 60_000;

/** An object's state and its private state. */
export interface Stored {
  readonly state: Values;
  readonly privateState: Readonly<PrivateState>;
}

/** Operations return their errors and do not throw them, so that the state is saved after a failure too. */
export interface Outcome {
  /** `undefined` if there is no object. */
  readonly state: Values | undefined;
  readonly privateState: PrivateState;
  readonly diagnostics: Diagnostic[];
}

export function timeoutOf(defaults: Timeouts | undefined, values: Values, operation: keyof Timeouts): number {
  const text = membersOf(values.timeouts)[operation] || defaults?.[operation];
  return (typeof text === "string" ? parseDuration(text) : undefined) ?? DEFAULT_TIMEOUT_MS;
}

/** One operation on one object: the inputs for the definition, and the state and diagnostics that result. */
export class Run {
  readonly diagnostics: Diagnostic[] = [];
  readonly op: Op;

  constructor(
    account: Account,
    type: string,
    { state, privateState }: Stored,
    timeoutMs = READ_TIMEOUT_MS,
    subject?: Subject,
  ) {
    const region = textOf(state.region);
    this.op = {
      cloud: account.begin(region, timeoutMs, subject),
      privateState: { ...privateState },
      warn: (detail: string): void => {
        // An object may be read several times.
        if (this.diagnostics.some((each) => each.detail === detail)) return;
        this.diagnostics.push({ severity: "warning", summary: `Check ${type}`, detail });
      },
    };
  }

  /** A read of an object's current state, which may share its requests with other such reads. */
  static sharedRead(account: Account, type: string, stored: Stored, subject: string): Run {
    return new Run(account, type, stored, READ_TIMEOUT_MS, `${type} ${subject}`);
  }

  /** A data source's read. */
  static lookup(account: Account, type: string, config: Values): Run {
    return new Run(account, type, { state: config, privateState: {} }, READ_TIMEOUT_MS, LOOKUP);
  }

  outcome(state: Values | undefined, ...errors: Diagnostic[]): Outcome {
    for (const warning of this.op.cloud.warnings.splice(0)) this.op.warn(warning);
    return { state, privateState: this.op.privateState, diagnostics: [...this.diagnostics, ...errors] };
  }
}
