// The `ignore_changes` that an adopted object needs, so that its plan is empty and stays so.

import { attribute, type Body, block, comment, type Path, pathReference } from "../hcl/index.ts";
import { plan } from "../lifecycle/plan.ts";
import { type Argument, type Arguments, Link } from "../schema/export-rule.ts";
import { elementsOf, membersOf, sameMeaning } from "../schema/meaning.ts";
import { type Fields, nestedFields } from "../schema/spec.ts";
import { isRecord, isUnknown, mapValues, type Value, type Values } from "../schema/values.ts";
import { lookupRules } from "../services/adopt.ts";
import type { Written } from "./arguments.ts";
import type { Adopted } from "./discover.ts";

/** The paths of the arguments that link to an object of this kind. */
function linkPaths(kind: string, value: Argument, path: Path): Path[] {
  if (value instanceof Link) return value.kind === kind ? [path] : [];
  if (Array.isArray(value)) return value.flatMap((each, index) => linkPaths(kind, each, [...path, index]));
  return Object.entries(membersOf(value)).flatMap(([name, each]) => linkPaths(kind, each, [...path, name]));
}

function literal(value: Argument): Value {
  if (value instanceof Link) return value.literal;
  if (Array.isArray(value)) return value.map(literal);
  return isRecord(value) ? mapValues(value, literal) : ((value ?? null) as Value);
}

/** The configuration as an engine would evaluate it. */
export function evaluate(fields: Fields, values: Arguments): Values {
  return mapValues(fields, ({ spec }, name) => {
    const nested = nestedFields(spec);
    return nested ? elementsOf(values[name]).map((each) => evaluate(nested, membersOf(each))) : literal(values[name]);
  });
}

/** The arguments that the first plan would change: the cloud hides them, or they are not ours to write. */
function changedByFirstPlan(
  { rule: { definition }, state, privateState }: Adopted,
  { values, secrets, variables }: Written,
): Path[] {
  const config = evaluate(definition.fields, values);
  for (const name of [...secrets.map(([each]) => each), ...variables]) config[name] = state[name] ?? null;
  const { planned } = plan(definition, { config, prior: state, privateState, env: {} });
  return Object.entries(definition.fields).flatMap(([name, { spec }]): Path[] =>
    isUnknown(planned[name]) || spec.mode === "computed" || sameMeaning(spec, planned[name], state[name])
      ? []
      : [[name]],
  );
}

export function lifecycleBlock(object: Adopted, written: Written): Body {
  const given = Object.entries(written.values);
  const reasons: [string, readonly Path[]][] = [
    ...[...lookupRules].flatMap(([kind, { ignoreChanges }]): [string, Path[]][] =>
      ignoreChanges ? [[ignoreChanges, given.flatMap(([name, value]) => linkPaths(kind, value, [name]))]] : [],
    ),
    ["What looks like a secret stays in the cloud, but a replacement will lack it.", written.secrets],
    ["The cloud keeps its secret until you take this off the list.", written.variables.map((name): Path => [name])],
    ["An import cannot confirm what the cloud hides or a service sets.", changedByFirstPlan(object, written)],
  ];
  const used = reasons.filter(([, paths]) => paths.length > 0);
  if (used.length === 0) return [];
  const ignored = attribute(
    "ignore_changes",
    used.flatMap(([, paths]) => paths.map(pathReference)),
  );
  return [block("lifecycle", [], [...used.map(([why]) => comment(why)), ignored])];
}
