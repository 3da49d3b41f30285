// Generated values for any definition, so that a property holds for every present and future type.
import fc from "fast-check";
import type { Fields, Spec } from "../../src/schema/spec.ts";
import { mapValues, UNKNOWN, type Value, type Values } from "../../src/schema/values.ts";
import { dataSources, resources } from "../../src/services/index.ts";

export const RUNS = { seed: 1, numRuns: 60 };

export const definitions = [
  ...resources.values(),
  ...[...dataSources.values()].map((definition) => ({ ...definition, type: `data.${definition.type}` })),
];

/** Texts that some field gives a meaning to, several of them the same one. */
const MEANINGFUL = [
  "",
  "a",
  "A",
  "10.0.0.1",
  "10.0.0.1/32",
  "10.0.0.0/24",
  "FD00::1",
  "fd00::1",
  "tcp",
  "6",
  "{}",
  "?",
];
const text = fc.oneof(fc.constantFrom(...MEANINGFUL), fc.string({ unit: "grapheme", maxLength: 8 }));

function givenValue({ shape }: Spec, unknowns: boolean): fc.Arbitrary<Value> {
  if (shape.kind === "object") return valuesOf(shape.fields, { unknowns });
  if (!("of" in shape))
    return { string: text, number: fc.oneof(fc.nat(2), fc.maxSafeInteger()), bool: fc.boolean() }[shape.kind];
  const element = givenValue(shape.of, unknowns);
  if (shape.kind === "map") return fc.dictionary(text, element, { maxKeys: 3, noNullPrototype: true });
  const limit = { maxLength: 3 };
  return shape.kind === "list"
    ? fc.array(element, limit)
    : fc.uniqueArray(element, { ...limit, selector: (each) => JSON.stringify(each) });
}

/** Values of the fields' types, valid or not. A required field is never null, nor is a collection of blocks. */
export function valuesOf(fields: Fields, { unknowns = false } = {}): fc.Arbitrary<Values> {
  const members = mapValues(fields, ({ spec }) => {
    const holdsBlocks = "of" in spec.shape && spec.shape.of.shape.kind === "object";
    const unset = spec.mode === "required" ? [] : [holdsBlocks ? [] : null];
    const others = [...unset, ...(unknowns ? [UNKNOWN] : [])].map((value) => fc.constant<Value>(value));
    return fc.oneof({ arbitrary: givenValue(spec, unknowns), weight: 3 }, ...others);
  });
  return fc.record(members, { noNullPrototype: true });
}
