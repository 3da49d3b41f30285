import type { Feature } from "./feature.ts";
import type { Value } from "./values.ts";

/** `auto`: the user may set it, otherwise the cloud picks. `computed`: only the cloud sets it. */
export type Mode = "optional" | "required" | "default" | "auto" | "computed";

type Shape =
  | { readonly kind: "string" | "number" | "bool" }
  | { readonly kind: "list" | "set" | "map"; readonly of: Spec }
  | { readonly kind: "object"; readonly fields: Fields };

/** Says what is wrong with a value, as the end of a sentence that starts with the argument's name. */
export type Check<T> = (value: T) => string | undefined;

/** What "no value" means for a field. By default `""`, `[]` and `{}` mean unset, while `0` and `false` are values. */
export interface Emptiness {
  /**
   * What a zero value in a configuration means:
   * - `unset`: `0` and `false` mean unset too.
   * - `clears`: `""`, `[]` and `{}` ask for no value, where omitting the argument keeps the cloud's.
   * - `value`: each differs from unset, which definitions see as `undefined`. Not for state that upstream writes.
   */
  readonly zero?: "unset" | "clears" | "value";
  /** Omitting the argument keeps the cloud's value, as with `auto`, but the schema does not call it computed. */
  readonly omitted?: "keeps";
  /** How upstream's state spells an unset scalar, where that is not zero once read and null before. */
  readonly stored?: "null" | "zero";
}

/** A field without its types. The methods of `Field` explain each member. */
export interface Spec {
  readonly doc: string;
  readonly shape: Shape;
  readonly mode: Mode;
  readonly default?: Value;
  readonly env?: string;
  readonly forceNew?: boolean;
  readonly forceNewUpstream?: boolean;
  readonly replacesOnRequest?: boolean;
  readonly waitsUntilKnown?: boolean;
  readonly sensitive?: boolean;
  readonly writeOnly?: boolean;
  readonly deprecated?: string;
  readonly apiKey?: string;
  readonly ref?: string;
  readonly providerOnly?: boolean;
  readonly notReadBack?: boolean;
  readonly partlyRead?: boolean;
  readonly empty?: Emptiness;
  readonly widened?: boolean;
  readonly unordered?: boolean;
  readonly minItems?: number;
  readonly maxItems?: number;
  readonly follows?: readonly string[];
  readonly conflicts?: readonly string[];
  readonly requires?: readonly string[];
  readonly needs?: readonly { readonly feature: Feature; readonly when: ((value: never) => boolean) | undefined }[];
  readonly choices?: readonly (string | number)[];
  readonly checks?: readonly Check<never>[];
  readonly canonical?: (text: string) => string;
  readonly sentCanonical?: boolean;
  readonly stored?: (text: string) => string;
}

export interface AnyField {
  readonly spec: Spec;
  readonly types: { value: unknown; mode: Mode; argument: unknown; secret: boolean };
}
export type Fields = Readonly<Record<string, AnyField>>;

/** The fields of a block, or of a collection of blocks. */
export function nestedFields({ shape }: Spec): Fields | undefined {
  if (shape.kind === "object") return shape.fields;
  return "of" in shape && shape.of.shape.kind === "object" ? shape.of.shape.fields : undefined;
}

export function writeOnlyMembers(spec: Spec): string[] {
  return Object.entries(nestedFields(spec) ?? {}).flatMap(([name, member]) => (member.spec.writeOnly ? name : []));
}

export function isCloudChosen({ mode }: Spec): boolean {
  return mode === "auto" || mode === "computed";
}
