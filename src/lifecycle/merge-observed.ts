import { elementsOf, isOrdered, membersOf, pairUp, sameMeaning } from "../schema/meaning.ts";
import { type Fields, isCloudChosen, type Spec } from "../schema/spec.ts";
import {
  isBlank,
  isRecord,
  isUnknown,
  isZero,
  mapValues,
  NOT_READ,
  type Value,
  type Values,
} from "../schema/values.ts";

/** Unset as upstream stores what it has read. Outputs and templates rely on `""` in place of null. */
export function zeroOf({ shape }: Spec): Value {
  return { string: "", number: 0, bool: false, list: [], set: [], map: {}, object: null }[shape.kind];
}

function withoutUnknowns(spec: Spec, value: Value): Value {
  const { shape } = spec;
  if (isUnknown(value)) return zeroOf(spec);
  if (shape.kind === "object") return isRecord(value) ? mergeObserved(shape.fields, value, {}) : value;
  return "of" in shape && Array.isArray(value) ? value.map((element) => withoutUnknowns(shape.of, element)) : value;
}

/** Pairs each element that was read with its earlier version. Where order means nothing, the earlier order stays. */
function align(spec: Spec, element: Spec, had: Value[], seen: unknown[]): [Value, unknown][] {
  if (isOrdered(spec)) return seen.map((each, index) => [had[index] ?? null, each]);
  const asked = had.map((each) =>
    isRecord(each) ? mapValues(each, (member) => (isUnknown(member) ? null : member)) : each,
  );
  const positions = pairUp(element, asked, seen);
  const taken = new Set(positions);
  const continued = positions.flatMap((position, index): [Value, unknown][] =>
    position === undefined ? [] : [[had[index] ?? null, seen[position]]],
  );
  return [
    ...continued,
    ...seen.filter((_, position) => !taken.has(position)).map((each): [Value, unknown] => [null, each]),
  ];
}

function mergeValue(spec: Spec, had: Value, seen: unknown): Value {
  const { shape } = spec;
  if (spec.writeOnly) return null;
  const isUnset = (had === null || isUnknown(had)) && (seen === NOT_READ || isZero(seen));
  if (spec.empty?.stored === "null" && isUnset) return null;
  if (seen === NOT_READ) {
    if (had !== null) return withoutUnknowns(spec, had);
    return spec.default ?? (isCloudChosen(spec) || spec.empty?.stored === "zero" ? zeroOf(spec) : null);
  }
  if (shape.kind === "object") return mergeObserved(shape.fields, membersOf(had), membersOf(seen));
  if (!("of" in shape) && spec.empty?.zero === "value" && (seen ?? null) === null) return null;
  if (!("of" in shape)) return had !== null && sameMeaning(spec, had, seen) ? had : ((seen ?? zeroOf(spec)) as Value);
  if (isBlank(seen)) return had === null && !isCloudChosen(spec) ? null : zeroOf(spec);
  if (shape.kind === "map") {
    const before = new Map(Object.entries(membersOf(had)));
    return mapValues(membersOf(seen), (member, key) => mergeValue(shape.of, before.get(key) ?? null, member));
  }
  const pairs = align(spec, shape.of, Array.isArray(had) ? had : [], elementsOf(seen));
  return pairs.map(([before, each]) => mergeValue(shape.of, before, each));
}

/**
 * The state after a read: what was seen, in the earlier spelling where the meaning is the same. A field that is
 * `NOT_READ` or missing from `seen` keeps what it had. The result holds no unknown.
 */
export function mergeObserved(fields: Fields, had: Values, seen: Readonly<Record<string, unknown>>): Values {
  return mapValues(fields, ({ spec }, name) =>
    mergeValue(spec, had[name] ?? null, name in seen ? seen[name] : NOT_READ),
  );
}
