import type { Collection, Row } from "../cloud/rest/collection.ts";
import type { Feature } from "./feature.ts";
import type { AnyCase, Args, Handle, State } from "./inferred.ts";
import type { AnyField, Check, Emptiness, Fields, Mode, Spec } from "./spec.ts";
import type { Value } from "./values.ts";

/** What can be said of one element of a collection. Anything else would have no effect there. */
const OF_ELEMENT = ["doc", "shape", "ref", "choices", "checks", "canonical", "sentCanonical", "stored"];

/**
 * One argument or attribute. `T` is the value that definitions see, `A` what a library user may write,
 * and `S` whether it is a secret, which the library's results leave out.
 * What concerns one element (`check`, `canonical`) comes before `list`, `set` or `map`, and the rest after.
 */
export class Field<T, M extends Mode = "optional", A = T, S extends boolean = false> implements AnyField {
  readonly spec: Spec;
  declare readonly types: { value: T; mode: M; argument: A; secret: S };

  constructor(spec: Spec) {
    this.spec = spec;
  }

  list(): Field<T[], "optional", readonly A[]> {
    return new Field(this.#collect("list"));
  }

  set(): Field<T[], "optional", readonly A[]> {
    return new Field(this.#collect("set"));
  }

  map(): Field<Record<string, T>, "optional", Readonly<Record<string, A>>> {
    return new Field(this.#collect("map"));
  }

  required(): Field<T, "required", A, S> {
    return this.#with({ mode: "required" });
  }

  default(value: T & Value): Field<T, "default", A, S> {
    return this.#with({ mode: "default", default: value });
  }

  auto(): Field<T, "auto", A, S> {
    return this.#with({ mode: "auto" });
  }

  /** After `auto` or `default`: a new object gets this value, and one that exists keeps its own. */
  initially(value: T & Value): Field<T, M, A, S> {
    return this.#with({ default: value, empty: { ...this.spec.empty, omitted: "keeps" } });
  }

  computed(): Field<T, "computed", A, S> {
    return this.#with({ mode: "computed" });
  }

  /** An environment variable gives the value for a new object when the configuration does not. */
  env(variable: string): Field<T, M, A, S> {
    return this.#with({ env: variable });
  }

  /** A change replaces the object. */
  forceNew(): Field<T, M, A, S> {
    return this.#with({ forceNew: true });
  }

  /** Upstream replaces the object on a change that we may make in place. `uninstall` warns of that after an import. */
  forceNewUpstream(): Field<T, M, A, S> {
    return this.#with({ forceNewUpstream: true });
  }

  /** For a change that needs a new object where upstream keeps the old one: the plan is refused until it is tainted. */
  replacesOnRequest(): Field<T, M, A, S> {
    return this.#with({ replacesOnRequest: true });
  }

  /** With `forceNew`: a value that is merely unknown plans an update, since it may turn out the same. */
  waitsUntilKnown(): Field<T, M, A, S> {
    return this.#with({ waitsUntilKnown: true });
  }

  sensitive(): Field<T, M, A, true> {
    return new Field({ ...this.spec, sensitive: true });
  }

  /** In `want` on create and update, but null in every plan and state, so it is never `changed`. Not within a set. */
  writeOnly(): Field<T, M, A, true> {
    return new Field({ ...this.spec, writeOnly: true });
  }

  deprecated(advice: string): Field<T, M, A, S> {
    return this.#with({ deprecated: advice });
  }

  /** The API's key, where it is not the field's name. */
  api(key: string): Field<T, M, A, S> {
    return this.#with({ apiKey: key });
  }

  /** Affects only the provider's behaviour: it is never sent or read. */
  providerOnly(): Field<T, M, A, S> {
    return this.#with({ providerOnly: true });
  }

  /** Sent, but never read back. After an import the configuration's first value is only recorded. */
  notReadBack(): Field<T, M, A, S> {
    return this.#with({ notReadBack: true });
  }

  /**
   * An import sees only a part of the value, or cannot tell how a configuration would write it. The argument is then
   * unconfirmed until an apply states it: its `plan` hook compares what is visible, and omitting it replaces nothing.
   */
  partlyRead(): Field<T, M, A, S> {
    return this.#with({ partlyRead: true });
  }

  /** Says what an empty or omitted value means, where that is not the usual. */
  whenEmpty(empty: Emptiness & { zero: "value" }): Field<T | undefined, M, A, S>;
  whenEmpty(empty: Emptiness): Field<T, M, A, S>;
  whenEmpty(empty: Emptiness): Field<T | undefined, M, A, S> {
    return this.#with({ empty: { ...this.spec.empty, ...empty } });
  }

  /** For a data source's set: the configured members filter, and the result holds all of the object's members. */
  widened(): Field<T, M, A, S> {
    return this.#with({ widened: true });
  }

  /** A list whose order means nothing to the cloud. */
  unordered(): Field<T, M, A, S> {
    return this.#with({ unordered: true });
  }

  items(limits: { min?: number; max?: number }): Field<T, M, A, S> {
    return this.#with({ minItems: limits.min, maxItems: limits.max });
  }

  /** The cloud picks this value anew when one of these sibling fields changes, so the plan shows it as unknown. */
  follows(...siblings: string[]): Field<T, M, A, S> {
    return this.#with({ follows: siblings });
  }

  conflicts(...siblings: string[]): Field<T, M, A, S> {
    return this.#with({ conflicts: siblings });
  }

  requires(...siblings: string[]): Field<T, M, A, S> {
    return this.#with({ requires: siblings });
  }

  /** A plan that sends a value is refused if the cloud lacks the feature. By default any value but zero counts. */
  needs(feature: Feature, when?: (value: T) => boolean): Field<T, M, A, S> {
    return this.#with({ needs: [...(this.spec.needs ?? []), { feature, when }] });
  }

  /** Choices are compared in canonical form. Only the argument's type narrows, since a cloud may show other values. */
  oneOf<const C extends T & (string | number)>(...choices: C[]): Field<T, M, C, S> {
    return new Field({ ...this.spec, choices });
  }

  /** `oneOf` for a field whose canonical form ignores case. */
  oneOfAnyCase<const C extends T & string>(...choices: C[]): Field<T, M, AnyCase<C>, S> {
    return new Field({ ...this.spec, choices });
  }

  /** Runs on values that are set and known. */
  check(check: Check<T>): Field<T, M, A, S> {
    return this.#with({ checks: [...(this.spec.checks ?? []), check] });
  }

  /** Texts with one canonical form mean the same: no change is planned between them, and the user's spelling stays. */
  canonical(form: (text: string) => string): Field<T, M, A, S> {
    return this.#with({ canonical: form });
  }

  /** Like `canonical`, for a service that takes only that form. */
  sentAs(form: (text: string) => string): Field<T, M, A, S> {
    return this.#with({ canonical: form, sentCanonical: true });
  }

  /** The state holds this form of the text, such as a hash. Operations still get the text itself in `want`. */
  stored(form: (text: string) => string): Field<T, M, A, S> {
    return this.#with({ stored: form });
  }

  #with<N extends Mode>(changes: Partial<Spec>): Field<T, N, A, S> {
    return new Field({ ...this.spec, ...changes });
  }

  #collect(kind: "list" | "set" | "map"): Spec {
    const { mode, ...flags } = this.spec;
    const lost = [
      ...(mode === "optional" ? [] : [mode]),
      ...Object.keys(flags).filter((key) => !OF_ELEMENT.includes(key)),
    ];
    if (lost.length > 0) throw new Error(`${lost.join(" and ")} must come after ${kind}(): ${this.spec.doc}`);
    return { doc: this.spec.doc, shape: { kind, of: this.spec }, mode: "optional" };
  }
}

export function string(doc: string): Field<string> {
  return new Field({ doc, shape: { kind: "string" }, mode: "optional" });
}

const whole: Check<number> = (value) => (Number.isSafeInteger(value) ? undefined : "must be a whole number");

export function int(doc: string): Field<number> {
  return new Field({ doc, shape: { kind: "number" }, mode: "optional", checks: [whole] });
}

export function bool(doc: string): Field<boolean> {
  return new Field({ doc, shape: { kind: "bool" }, mode: "optional" });
}

/** The id of another object. */
export function ref<Name extends string>(
  target: Pick<Collection<Row, Name>, "name">,
  doc: string,
): Field<string, "optional", string | Handle<Name>> {
  return new Field({ doc, shape: { kind: "string" }, mode: "optional", ref: target.name });
}

/** A nested block; follow it with `list` or `set`. */
export function block<F extends Fields>(doc: string, fields: F): Field<State<F>, "optional", Args<F>> {
  return new Field({ doc, shape: { kind: "object", fields }, mode: "optional" });
}
