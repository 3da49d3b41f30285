import type { AnyField, Fields } from "./spec.ts";
import type { NotRead, Unknown } from "./values.ts";

type ValueOf<F extends AnyField> = F["types"]["value"];
type ModeOf<F extends AnyField> = F["types"]["mode"];
type Scalar = string | number | boolean;

/** A scalar may be unset. A collection is then empty. */
type OrUnset<T> = [T] extends [Scalar] ? T | undefined : T;

/** An object's values as definitions see them: what was asked for (`want`) or what was last stored (`prior`). */
export type State<F extends Fields> = {
  [K in keyof F]: ModeOf<F[K]> extends "required" | "default" ? ValueOf<F[K]> : OrUnset<ValueOf<F[K]>>;
};

/** What a read starts from. On an import that is no more than the import id tells. */
export type Known<F extends Fields> = { [K in keyof F]: OrUnset<ValueOf<F[K]>> };

type Observed<T> =
  | (T extends (infer E)[] ? readonly Observed<E>[] : T extends Scalar ? T : { [K in keyof T]?: Observed<T[K]> })
  | null
  | undefined
  | NotRead;

/** What a read returns: for each field a value, `null` or `undefined` for unset, or `NOT_READ`. */
export type Seen<F extends Fields> = { [K in keyof F]: Observed<ValueOf<F[K]>> };

type Awaiting<T> =
  | (T extends (infer E)[] ? Awaiting<E>[] : T extends Scalar | undefined ? T : { [K in keyof T]: Awaiting<T[K]> })
  | Unknown;

/** Values during a plan, where any of them may still be unknown. */
export type Pending<F extends Fields> = { [K in keyof F]: Awaiting<OrUnset<ValueOf<F[K]>>> };

/** Stands for the id of an object of one kind. */
export interface Handle<Kind extends string> {
  readonly kind: Kind;
}

/** The arguments as a library user writes them. */
export type Args<F extends Fields> = {
  [K in keyof F as ModeOf<F[K]> extends "required" ? K : never]: F[K]["types"]["argument"];
} & {
  [K in keyof F as ModeOf<F[K]> extends "required" | "computed" ? never : K]?: F[K]["types"]["argument"];
};

/** The usual spellings of a word whose case is free. */
export type AnyCase<Word extends string> = Word | Lowercase<Word> | Uppercase<Word> | Capitalize<Lowercase<Word>>;

export type SecretName<F extends Fields> = {
  [K in keyof F]: F[K]["types"]["secret"] extends true ? K : never;
}[keyof F];

export type Name<F extends Fields> = keyof F & string;

export function namesOf<F extends Fields>(fields: F): Name<F>[] {
  return Object.keys(fields);
}
