import { elementsOf, isOrdered, isStated, membersOf, pairUp, sameMeaning, satisfies } from "../schema/meaning.ts";
import { type Fields, isCloudChosen, nestedFields, type Spec } from "../schema/spec.ts";
import { isBlank, isRecord, isUnknown, mapValues, UNKNOWN, type Value, type Values } from "../schema/values.ts";

function withDefaults(fields: Fields, block: Value): Value {
  if (!isRecord(block)) return block;
  return mapValues(fields, ({ spec }, name) => {
    const [value, inner] = [block[name] ?? spec.default ?? null, nestedFields(spec)];
    return inner && Array.isArray(value) ? value.map((each) => withDefaults(inner, each)) : value;
  });
}

/**
 * A block that the prior state satisfies stays as it is. Any other is proposed as new, so that what the cloud chose
 * for the old one, such as an address, is never carried over to it.
 */
function proposeBlocks(spec: Spec, element: Spec, fields: Fields, config: Value[], prior: Value | undefined): Value {
  const asked = config.map((block) => withDefaults(fields, block));
  const actual = Array.isArray(prior) ? prior : [];
  const positions = isOrdered(spec)
    ? asked.map((block, index) =>
        index < actual.length && satisfies(element, block, actual[index]) ? index : undefined,
      )
    : pairUp(element, asked, actual);
  return asked.map(
    (block, index) =>
      actual[positions[index] ?? -1] ?? speltAs(fields, proposeNew(fields, block), actual[index] ?? actual[0]),
  );
}

/**
 * Gives a block's unset members the form that an earlier block has, null or `""`. If its unknown members turn out
 * unchanged, the apply plans the earlier block itself, and the engine refuses a null that has become `""` by then.
 */
function speltAs(fields: Fields, block: Value, earlier: Value | undefined): Value {
  if (!isRecord(block) || !isRecord(earlier)) return block;
  return mapValues(fields, ({ spec }, name) => {
    const [value = null, had = null] = [block[name], earlier[name]];
    return sameMeaning(spec, value, had) ? had : value;
  });
}

function proposeNew(fields: Fields, block: Value): Value {
  return isRecord(block) ? mapValues(fields, ({ spec }, name) => propose(spec, block[name] ?? null, undefined)) : block;
}

function proposeStated(spec: Spec, config: Value, prior: Value | undefined): Value {
  const fields = nestedFields(spec);
  if (fields && "of" in spec.shape && Array.isArray(config)) {
    return proposeBlocks(spec, spec.shape.of, fields, config, prior);
  }
  // Under ignore_changes the configuration holds the stored form already.
  return spec.stored && typeof config === "string" && config !== prior ? spec.stored(config) : config;
}

/** A collection that leaves the configuration becomes empty and not null, as upstream plans it. */
function omitted({ shape, empty }: Spec, prior: Value | undefined): Value {
  if (prior === undefined || empty?.zero === "value" || !("of" in shape)) return null;
  return shape.kind === "map" ? {} : [];
}

/** The value to plan for one field. `prior` is `undefined` for a new object; its spelling stays if the meaning does. */
export function propose(spec: Spec, config: Value, prior: Value | undefined): Value {
  if (spec.writeOnly) return null;
  if (isUnknown(config)) return config;
  const stated = isStated(spec, config);
  if (!stated && isCloudChosen(spec)) return prior === undefined ? (spec.default ?? UNKNOWN) : prior;
  if (!stated && spec.empty?.omitted === "keeps" && prior !== undefined) return prior;
  const value = stated ? proposeStated(spec, config, prior) : (config ?? spec.default ?? omitted(spec, prior));
  return prior !== undefined && sameMeaning(spec, value, prior) ? prior : value;
}

/** Whether only the apply can tell if the field replaces the object. */
export function isUndecided(spec: Spec, planned: unknown, prior: unknown): boolean {
  const waits = spec.waitsUntilKnown || (spec.forceNew && spec.replacesOnRequest);
  return waits === true && planned === UNKNOWN && !isBlank(prior);
}

/** Whether a change reaches a field that cannot change in place. What is left to the cloud never does. */
export function needsReplacement(spec: Spec, planned: unknown, prior: unknown): boolean {
  if (sameMeaning(spec, planned, prior)) return false;
  if (spec.forceNew) return !isUndecided(spec, planned, prior);
  const fixed = Object.entries(nestedFields(spec) ?? {}).filter(([, field]) => field.spec.forceNew);
  if (fixed.length === 0) return false;
  if (isUnknown(planned)) return true;
  const [after, before] = [elementsOf(planned), elementsOf(prior)];
  const differs = (next: Values, last: Values): boolean =>
    fixed.some(([name, { spec: member }]) => {
      const leftOpen = isCloudChosen(member) && isUnknown(next[name]);
      return !leftOpen && !sameMeaning(member, next[name], last[name]);
    });
  return (
    after.length !== before.length || after.some((block, index) => differs(membersOf(block), membersOf(before[index])))
  );
}
