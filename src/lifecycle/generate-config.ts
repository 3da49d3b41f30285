// The configuration that `-generate-config-out` writes for an imported state. Left alone, the engine writes every
// argument, also those that conflict.
import type { ResourceDefinition } from "../schema/definition.ts";
import { membersOf } from "../schema/meaning.ts";
import { type Fields, isCloudChosen, nestedFields, type Spec } from "../schema/spec.ts";
import { isBlank, mapValues, type Value, type Values } from "../schema/values.ts";
import { isWorthWriting } from "../schema/worth-writing.ts";
import type { Diagnostic } from "./diagnostic.ts";
import { validate } from "./validate.ts";

function written(spec: Spec, value: Value): Value {
  // The cloud might choose `true` for a new object.
  if (value === false && spec.mode === "auto" && !spec.deprecated) return value;
  if (!isWorthWriting(spec, value)) return null;
  const fields = nestedFields(spec);
  if (!fields) return value;
  const block = (each: unknown): Values => writtenFields(fields, membersOf(each));
  if (!Array.isArray(value)) return block(value);
  const blocks = value.map(block);
  return spec.mode === "auto" && blocks.every((each) => Object.values(each).every(isBlank)) ? null : blocks;
}

function writtenFields(fields: Fields, values: Values): Values {
  return mapValues(fields, ({ spec }, name) => written(spec, values[name] ?? null));
}

/** The engine writes no secret, and an apply would clear one that the configuration omits. */
export function omittedSecrets({ type, fields }: ResourceDefinition, state: Values): Diagnostic[] {
  return Object.entries(fields)
    .filter(([name, { spec }]) => spec.sensitive && !isCloudChosen(spec) && !isBlank(state[name]))
    .map(([name]) => ({
      severity: "warning",
      summary: `Fill in ${name} of ${type}`,
      detail: `The configuration of ${state.id} lacks this secret. Write it or add it to ignore_changes before you apply.`,
    }));
}

export function generateConfig(definition: ResourceDefinition, state: Values): Values {
  const { fields } = definition;
  const config: Values = { ...writtenFields(fields, state), id: null };
  // A state has both of two arguments that exclude each other, such as an id and a name. The cloud fills one back in.
  const isSpare = (name: unknown): boolean =>
    fields[String(name)]?.spec.mode === "auto" && config[String(name)] !== null;
  for (;;) {
    const blamed = validate(definition, config)
      .filter(({ severity }) => severity === "error")
      .map(({ path }) => String(path?.[0]));
    const spare = [...blamed, ...blamed.flatMap((name) => fields[name]?.spec.conflicts ?? [])].find(isSpare);
    if (spare === undefined) return config;
    config[spare] = null;
  }
}
