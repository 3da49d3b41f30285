// The shapes of what a service tells `doctor` in its doctor.ts.

/** A microversion that the provider sends and has no fallback for. */
export interface MicroversionNeed {
  readonly version: string;
  /** Completes "needed for ...". */
  readonly what: string;
  /** The types that do not work at all without it. */
  readonly types?: RegExp;
}

/** A difference from upstream that can change infrastructure. Those with the same text are reported as one. */
export interface SwitchEffect {
  /** A resource type, or `provider`. */
  readonly type: string;
  /** It applies to a block that sets any of these, or to every block if there are none. */
  readonly arguments: readonly string[];
  readonly when?: (stated: ReadonlyMap<string, unknown>) => boolean;
  readonly text: string;
}

export function metadataSetBack(type: string): SwitchEffect {
  const text = "A configured metadata key that was changed or removed by hand is put back.";
  return { type, arguments: ["metadata"], text };
}
