// The rows of an audit's report. They are also its JSON, and hold no value of any argument.

interface Finding {
  readonly type: string;
  readonly id: string;
}

/** Where a state holds an object. */
export interface Holder {
  readonly source: string;
  readonly address: string;
}

export interface Unmanaged extends Finding {
  readonly name: string;
  /** In RFC 3339's form. */
  readonly createdAt: string | undefined;
  readonly ageDays: number | undefined;
  readonly sizeBytes: number | undefined;
}

export interface ManagedTwice extends Finding {
  readonly holders: readonly Holder[];
  /** The `converge` stack that owns it too. */
  readonly stack?: string | undefined;
}

export interface Missing extends Finding, Holder {}

export interface Drifted extends Finding, Holder {
  /** The arguments that differ, and what was added by hand. */
  readonly changes: readonly string[];
}

export interface OfStack extends Unmanaged {
  readonly stack: string;
}

export interface Findings {
  readonly unmanaged: Unmanaged[];
  readonly managedTwice: ManagedTwice[];
  readonly missing: Missing[];
  readonly drifted: Drifted[];
}
