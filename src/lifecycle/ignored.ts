// Finds the arguments that a service accepted and then ignored, which the next plan would ask for again.
import type { ResourceDefinition } from "../schema/definition.ts";
import { isStated, sameMeaning } from "../schema/meaning.ts";
import type { Spec } from "../schema/spec.ts";
import { holdsUnknown, isZero, type Value, type Values } from "../schema/values.ts";
import { plan } from "./plan.ts";
import type { Stored } from "./run.ts";

export interface Write {
  readonly config: Values;
  readonly planned: Values;
  /** `undefined` for a create. */
  readonly before: Stored | undefined;
  readonly env: NodeJS.ProcessEnv;
}

function describe(name: string, spec: Spec, actual: Value | undefined, asked: Value | undefined): string {
  if (spec.sensitive || typeof actual === "object" || (typeof asked === "object" && asked !== null))
    return `${name} is not as configured`;
  const show = (value: Value | undefined): string =>
    value !== false && isZero(value) ? "unset" : JSON.stringify(value);
  return `${name} is ${show(actual)}, not ${show(asked)}`;
}

/** A phrase for each argument that the write was to set, and that `after` does not show. */
export function ignoredArguments(definition: ResourceDefinition, write: Write, after: Stored): string[] {
  const { config, planned, before, env } = write;
  const next = plan(definition, { config, prior: after.state, privateState: after.privateState, env }).planned;
  if (next === after.state) return [];
  const first = plan(definition, {
    config,
    prior: before?.state,
    privateState: before?.privateState ?? {},
    env,
  }).planned;
  return Object.entries(definition.fields).flatMap(([name, { spec }]) => {
    const isLeftToCloud = spec.mode === "computed" || (holdsUnknown(next[name]) && !isStated(spec, config[name]));
    const wasWritten = !before || !sameMeaning(spec, planned[name], before.state[name]);
    // Under ignore_changes the engine plans something other than the configuration says.
    const wasConfigured = sameMeaning(spec, first[name], planned[name]);
    const isDue = !sameMeaning(spec, next[name], after.state[name]);
    return !isLeftToCloud && wasWritten && wasConfigured && isDue
      ? describe(name, spec, after.state[name], next[name])
      : [];
  });
}
