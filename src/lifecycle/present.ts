import { elementsOf, isStated, membersOf } from "../schema/meaning.ts";
import type { Fields, Spec } from "../schema/spec.ts";
import { isUnknown, mapValues, UNKNOWN, type Unknown, type Value, type Values } from "../schema/values.ts";

function presentValue(spec: Spec, value: unknown, unknown: Unknown | undefined): unknown {
  const { shape } = spec;
  if (isUnknown(value)) return unknown ? value : presentValue(spec, null, unknown);
  if (spec.empty?.zero === "value" && !isStated(spec, value)) return undefined;
  if (shape.kind === "object") return presentFields(shape.fields, membersOf(value), unknown);
  if (!("of" in shape)) {
    const given = isStated(spec, value) || spec.mode === "required" || spec.mode === "default";
    return given ? (value ?? spec.default ?? undefined) : undefined;
  }
  // Within a collection, empty text is a value.
  const element = (each: unknown): unknown =>
    each === "" ? each : each === null ? undefined : presentValue(shape.of, each, unknown);
  if (shape.kind !== "map")
    return elementsOf(value)
      .map(element)
      .filter((each) => each !== undefined);
  const members = Object.entries(mapValues(membersOf(value), element));
  return Object.fromEntries(members.filter(([, member]) => member !== undefined));
}

function presentFields(fields: Fields, values: Values, unknown: Unknown | undefined): Record<string, unknown> {
  return mapValues(fields, ({ spec }, name) => presentValue(spec, values[name], unknown));
}

/** Values as definitions see them: an unset or unknown scalar is `undefined`, and such a collection is empty. */
export function present(fields: Fields, values: Values): Record<string, unknown> {
  return presentFields(fields, values, undefined);
}

/** Like `present`, for a plan: unknown values stay unknown. */
export function presentPending(spec: Spec, value: Value | undefined): unknown {
  return presentValue(spec, value, UNKNOWN);
}

/** Like `presentPending`, for a whole object. */
export function presentAll({ fields }: { fields: Fields }, values: Values): Values {
  return presentFields(fields, values, UNKNOWN) as Values;
}

/** The reverse of `present`, for a value that a definition gives. */
export function toValue(presented: unknown): Value {
  if (presented === undefined) return null;
  if (Array.isArray(presented)) return presented.map(toValue);
  const isPlain = typeof presented !== "object" || presented === null || isUnknown(presented);
  return isPlain ? (presented as Value) : mapValues(membersOf(presented), toValue);
}
