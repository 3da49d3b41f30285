// The `ignore_changes` that an adopted object needs, so that its plan is empty and stays so.

import { attribute, type Body, block, comment, type Path, pathReference } from "../hcl/index.ts";
import { plan } from "../lifecycle/plan.ts";
import { elementsOf, membersOf, sameMeaning } from "../schema/meaning.ts";
import { type Fields, nestedFields } from "../schema/spec.ts";
import { isRecord, isUnknown, mapValues, type Value, type Values } from "../schema/values.ts";
import { images } from "../services/image/api.ts";
import type { Written } from "./arguments.ts";
import { definitionOf } from "./discover.ts";
import type { Adopted, Argument, Arguments } from "./kind.ts";
import { Link } from "./link.ts";

/** An image is looked up by name, and operators publish new images under old names. */
function imagePaths(value: Argument, path: Path): Path[] {
  if (value instanceof Link) return value.kind === images.name ? [path] : [];
  if (Array.isArray(value)) return value.flatMap((each, index) => imagePaths(each, [...path, index]));
  return Object.entries(membersOf(value)).flatMap(([name, each]) => imagePaths(each, [...path, name]));
}

function literal(value: Argument): Value {
  if (value instanceof Link) return value.literal;
  if (Array.isArray(value)) return value.map(literal);
  return isRecord(value) ? mapValues(value, literal) : ((value ?? null) as Value);
}

/** The configuration as an engine would evaluate it. */
function evaluate(fields: Fields, values: Arguments): Values {
  return mapValues(fields, ({ spec }, name) => {
    const nested = nestedFields(spec);
    return nested ? elementsOf(values[name]).map((each) => evaluate(nested, membersOf(each))) : literal(values[name]);
  });
}

/** The arguments that the first plan would change: the cloud hides them, or they are not ours to write. */
function unsettled({ kind, state, privateState }: Adopted, { values, secrets }: Written): Path[] {
  const definition = definitionOf(kind);
  const config = evaluate(definition.fields, values);
  for (const [name] of secrets) config[name] = state[name] ?? null;
  const { planned } = plan(definition, { config, prior: state, privateState, env: {} });
  return Object.entries(definition.fields).flatMap(([name, { spec }]): Path[] =>
    isUnknown(planned[name]) || spec.mode === "computed" || sameMeaning(spec, planned[name], state[name])
      ? []
      : [[name]],
  );
}

export function lifecycle(object: Adopted, written: Written): Body {
  const reasons: [string, readonly Path[]][] = [
    [
      "A newer image of the same name must not replace the disk.",
      Object.entries(written.values).flatMap(([name, value]) => imagePaths(value, [name])),
    ],
    ["What looks like a secret stays in the cloud, but a replacement will lack it.", written.secrets],
    ["An import cannot confirm what the cloud hides or a service sets.", unsettled(object, written)],
  ];
  const given = reasons.filter(([, paths]) => paths.length > 0);
  if (given.length === 0) return [];
  const ignored = attribute(
    "ignore_changes",
    given.flatMap(([, paths]) => paths.map(pathReference)),
  );
  return [block("lifecycle", [], [...given.map(([why]) => comment(why)), ignored])];
}
