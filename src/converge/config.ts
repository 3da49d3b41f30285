import { validate } from "../lifecycle/validate.ts";
import type { Fields, Spec } from "../schema/spec.ts";
import { isBlank, isRecord, mapValues, UNKNOWN, type Value, type Values } from "../schema/values.ts";
import { type DeclaredObject, isReference } from "./declaration.ts";
import { Attribute, Named, type ObjectHandle } from "./handles.ts";
import { Refusal } from "./result.ts";

export type Resolve = (reference: Attribute<unknown> | Named) => Value;

const TYPES = { string: "string", number: "number", bool: "boolean" };

function referenceValue(
  spec: Spec,
  given: ObjectHandle | Attribute<unknown> | Named,
  path: string,
  resolve: Resolve,
): Value {
  if (given instanceof Attribute) return resolve(given);
  if (given.kind === spec.ref) return resolve(given instanceof Named ? given : given.id);
  const wanted = spec.ref ? `takes a ${spec.ref}` : 'takes a value, such as handle.attr("name")';
  throw new Refusal(`${path} ${wanted}, but is given a ${given.kind}.`);
}

/** A stack file runs without a type check, so what the types promise is checked again. */
function valueFor(spec: Spec, given: unknown, path: string, resolve: Resolve): Value {
  const { shape } = spec;
  if (isReference(given)) return referenceValue(spec, given, path, resolve);
  if (shape.kind === "object") {
    if (isRecord(given)) return valuesFor(shape.fields, given, `${path}.`, resolve);
  } else if (!("of" in shape)) {
    const type: string = typeof given;
    if (type === TYPES[shape.kind]) return given as Value;
    throw new Refusal(`${path} must be a ${TYPES[shape.kind]}.`);
  } else if (shape.kind !== "map") {
    if (!Array.isArray(given)) throw new Refusal(`${path} must be a list.`);
    const elements = given.map((each, index) => valueFor(shape.of, each, `${path}[${index}]`, resolve));
    return shape.kind === "set" ? [...new Set(elements)] : elements;
  } else if (isRecord(given)) {
    return mapValues(given, (each, key) => valueFor(shape.of, each, `${path}.${key}`, resolve));
  }
  throw new Refusal(`${path} must be an object.`);
}

function valuesFor(fields: Fields, given: Readonly<Record<string, unknown>>, prefix: string, resolve: Resolve): Values {
  const unknown = Object.keys(given).find(
    (name) => !Object.hasOwn(fields, name) || fields[name]?.spec.mode === "computed",
  );
  if (unknown !== undefined) throw new Refusal(`There is no argument ${prefix}${unknown}.`);
  return mapValues(fields, ({ spec }, name) =>
    (given[name] ?? null) === null ? null : valueFor(spec, given[name], `${prefix}${name}`, resolve),
  );
}

/** The arguments in the form that src/lifecycle takes. */
export function configOf({ kind, definition, args, options }: DeclaredObject, resolve: Resolve): Values {
  const config = valuesFor(kind.resource.fields, args, "", resolve);
  for (const [list, flag] of Object.entries(kind.emptiedBy ?? {})) {
    if (flag && config[list] && isBlank(config[list])) config[flag] ??= true;
  }
  return {
    ...valuesFor(definition.fields, options.timeouts ? { timeouts: options.timeouts } : {}, "", resolve),
    ...config,
  };
}

/**
 * Validates the arguments: throws their errors and returns their warnings.
 * An object that is only looked up needs no more than its key.
 */
export function check({ definition, mayWrite }: DeclaredObject, config: Values): string[] {
  const completed = mapValues(definition.fields, ({ spec }, name) => {
    return config[name] ?? (!mayWrite && spec.mode === "required" ? UNKNOWN : null);
  });
  return Refusal.warningsOf(validate(definition, completed));
}
