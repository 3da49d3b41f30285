// What an engine demands of a provider's plans and states.
import { expect } from "vitest";
import { decode } from "../../../src/provider/codec.ts";
import type { Fields, Spec } from "../../../src/schema/spec.ts";
import { isRecord, isUnknown, isZero } from "../../../src/schema/values.ts";
import type { Json } from "../http.ts";

/** Whether `actual` agrees with every known part of `planned`. If `loosely`, null and a zero value count as equal. */
function agreesWith({ shape }: Spec, planned: Json, actual: Json, loosely: boolean): boolean {
  if (isUnknown(planned) || (loosely && isZero(planned) && isZero(actual))) return true;
  if (shape.kind === "object" && isRecord(planned) && isRecord(actual)) {
    return contradictions(shape.fields, planned, actual, loosely).length === 0;
  }
  if (!("of" in shape) || !planned || !actual || isUnknown(actual)) return planned === actual;
  const fits = (one: Json, other: Json): boolean => agreesWith(shape.of, one, other, loosely);
  if (shape.kind === "set") {
    const found = planned.every((one) => actual.some((other) => fits(one, other)));
    return found && actual.every((other) => planned.some((one) => fits(one, other)));
  }
  const keys = Object.keys(planned);
  return keys.length === Object.keys(actual).length && keys.every((key) => fits(planned[key], actual[key]));
}

export function contradictions(fields: Fields, planned: Json, actual: Json, loosely: boolean): string[] {
  return Object.entries(fields)
    .filter(([name, { spec }]) => !agreesWith(spec, planned[name], actual[name], loosely))
    .map(([name]) => `${name}: ${JSON.stringify(planned[name])} became ${JSON.stringify(actual[name])}`);
}

/** The engines refuse a plan or a state that holds a write-only value. */
export function decodeKept(fields: Fields, value: Json): Json {
  const values = decode(fields, value);
  const kept = Object.keys(values ?? {}).filter((name) => fields[name].spec.writeOnly && values?.[name] !== null);
  expect(kept, "write-only values").toEqual([]);
  return values;
}
