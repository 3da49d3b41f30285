// An object's values as a program gets them, from a report or from a read.
import { zeroOf } from "../lifecycle/merge-observed.ts";
import { present } from "../lifecycle/present.ts";
import type { SecretName, State } from "../schema/inferred.ts";
import type { Kind } from "../schema/kind.ts";
import { type Fields, nestedFields, type Spec } from "../schema/spec.ts";
import { isBlank, isRecord, mapValues, type Value, type Values } from "../schema/values.ts";
import { SENSITIVE } from "./report.ts";

/** The fields of a kind, for use with the other types: `Attributes<FieldsOf<typeof port>>`. */
export type FieldsOf<K extends Kind> = K["resource"]["fields"];

/** What the cloud shows of an object, without its secrets. An unset scalar is `undefined`, and such a list is empty. */
export type Attributes<F extends Fields> = { readonly id: string } & Readonly<Omit<State<F>, SecretName<F>>>;

export const isSecretField = ({ sensitive, writeOnly }: Spec): boolean => Boolean(sensitive || writeOnly);

/** Makes a value fit its type, and masks the secrets inside a block. */
function shown(spec: Spec, value: Value): Value {
  if (isSecretField(spec) && !isBlank(value)) return spec.shape.kind === "string" ? SENSITIVE : zeroOf(spec);
  if (value === null) return spec.mode === "required" ? zeroOf(spec) : null;
  const members = nestedFields(spec);
  const block = (each: Value): Value => (members && isRecord(each) ? shownFields(members, each) : each);
  return Array.isArray(value) ? value.map(block) : block(value);
}

const shownFields = (fields: Fields, values: Values): Values =>
  mapValues(fields, ({ spec }, name) => shown(spec, values[name] ?? null));

export function attributesOf<F extends Fields>({ resource, concealed }: Kind<string, F>, state: Values): Attributes<F> {
  const open = Object.fromEntries(Object.entries(resource.fields).filter(([, { spec }]) => !isSecretField(spec)));
  const values = Object.fromEntries(Object.entries(state).filter(([name]) => !concealed?.includes(name)));
  return { ...present(open, shownFields(open, values)), id: String(state.id) } as Attributes<F>;
}
