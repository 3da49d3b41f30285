// A filter names attributes of a kind, and the values that they must have.
import { isSecretField } from "../converge/attributes.ts";
import { didYouMean } from "../did-you-mean.ts";
import { pickFields } from "../kit/lookup.ts";
import { validate } from "../lifecycle/validate.ts";
import type { SecretName } from "../schema/inferred.ts";
import type { Kind } from "../schema/kind.ts";
import { elementsOf, membersOf, sameMeaning } from "../schema/meaning.ts";
import type { AnyField, Fields, Spec } from "../schema/spec.ts";
import { isRecord, mapValues, type Value, type Values } from "../schema/values.ts";

type Scalar = string | number | boolean;

/** An argument without the handles that may stand for an id. For a block, it is `never`. */
type FilterValue<Field extends AnyField, A = Field["types"]["argument"]> = [A] extends [readonly (infer E)[]]
  ? [Extract<E, Scalar>] extends [never]
    ? never
    : readonly Extract<E, Scalar>[]
  : Extract<A, Scalar> | (string extends keyof A ? A : never);

/** A scalar must be equal. A list or a map must hold the given members, and may hold more. */
export type Filter<F extends Fields> = {
  readonly [N in Exclude<keyof F, SecretName<F>> as [FilterValue<F[N]>] extends [never] ? never : N]?:
    | FilterValue<F[N]>
    | undefined;
};

const TYPES: Readonly<Record<string, string>> = { string: "string", number: "number", bool: "boolean" };

/** The type that a filter's value has, in words. `undefined` for a field that holds more than scalars. */
export function typeOf({ shape }: Spec): string | undefined {
  if (!("of" in shape)) return TYPES[shape.kind];
  const element = TYPES[shape.of.shape.kind];
  return element && `${shape.kind === "map" ? "map" : "list"} of ${element}s`;
}

function hasType({ shape }: Spec, value: unknown): boolean {
  const type: string = typeof value;
  if (!("of" in shape)) return type === TYPES[shape.kind];
  const isMap = isRecord(value) && Object.prototype.toString.call(value) === "[object Object]";
  const isCollection = shape.kind === "map" ? isMap : Array.isArray(value);
  return isCollection && Object.values(value as object).every((member) => hasType(shape.of, member));
}

function isShown({ resource, concealed }: Kind, name: string, spec: Spec): boolean {
  const { by, parent } = resource.definition.keys;
  // A parent's id is in the path of a request and not in its body, but a read knows it.
  const isNeverRead = spec.notReadBack || (spec.providerOnly && name !== parent && !by.flat().includes(name));
  return !isNeverRead && !isSecretField(spec) && !concealed?.includes(name);
}

/** A copy of the filters that are given. A program may run without a type check, and a typo must not list too much. */
export function checkFilter(kind: Kind, filter: unknown): Values {
  if (!isRecord(filter) || filter instanceof AbortSignal) throw new TypeError("The filter must be an object.");
  const { fields } = kind.resource;
  const usable = Object.entries(fields).flatMap(([name, { spec }]) =>
    typeOf(spec) && isShown(kind, name, spec) ? name : [],
  );
  const given: Values = {};
  for (const [name, value] of Object.entries(filter)) {
    const spec = usable.includes(name) ? fields[name]?.spec : undefined;
    if (!spec) {
      const hint = Object.hasOwn(fields, name) ? " It is a block, a secret or never read." : didYouMean(name, usable);
      throw new TypeError(`A list of ${kind.kind} objects has no filter ${name}.${hint}`);
    }
    if (value === undefined) continue;
    if (!hasType(spec, value)) throw new TypeError(`The filter ${name} must be a ${typeOf(spec)}.`);
    given[name] = structuredClone(value);
  }
  const stated = pickFields(fields, Object.keys(given), () => "optional");
  const [problem] = validate({ doc: "", fields: stated }, given);
  if (problem) throw new TypeError(`The filter ${problem.detail}`);
  return mapValues(given, (value, name) => {
    const spec = fields[name]?.spec;
    return spec?.sentCanonical && typeof value === "string" ? (spec.canonical?.(value) ?? value) : value;
  });
}

export function fits(spec: Spec, wanted: Value, actual: unknown): boolean {
  const { shape } = spec;
  if (!("of" in shape)) return sameMeaning(spec, wanted, actual);
  const same = (one: unknown, other: unknown): boolean => sameMeaning(shape.of, one, other);
  if (shape.kind !== "map") return elementsOf(wanted).every((one) => elementsOf(actual).some((has) => same(one, has)));
  const members = membersOf(actual);
  return Object.entries(membersOf(wanted)).every(
    ([key, one]) => Object.hasOwn(members, key) && same(one, members[key]),
  );
}
