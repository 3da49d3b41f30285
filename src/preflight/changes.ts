// Turns the entries of a plan into changes of our definitions.
import { conform } from "../lifecycle/conform.ts";
import { askedValues, type PlannedChange } from "../lifecycle/demands.ts";
import type { Release } from "../lifecycle/quota-tally.ts";
import type { ResourceDefinition } from "../schema/definition.ts";
import { elementsOf, membersOf } from "../schema/meaning.ts";
import { type Fields, nestedFields } from "../schema/spec.ts";
import { isRecord, mapValues, UNKNOWN, type Value, type Values } from "../schema/values.ts";
import type { Module, ResourceBlock, ResourceChange } from "./plan-file.ts";

/** The JSON keeps what is unknown in a second tree of the same shape. */
function withUnknowns(value: unknown, unknown: unknown): unknown {
  if (unknown === true) return UNKNOWN;
  if (Array.isArray(value)) return value.map((each, index) => withUnknowns(each, elementsOf(unknown)[index]));
  if (!isRecord(value)) return value;
  const flags = membersOf(unknown);
  return mapValues({ ...flags, ...value }, (_, name) => withUnknowns(value[name], flags[name]));
}

/** Stands in for the configuration: each argument that is written there is unknown, and any other is unset. */
function statedIn(fields: Fields, expressions: Readonly<Record<string, unknown>>, planned: Values): Values {
  return mapValues(fields, ({ spec }, name): Value => {
    const [expression, members, blocks] = [expressions[name], nestedFields(spec), planned[name]];
    if (members && Array.isArray(blocks)) {
      const written = elementsOf(expression);
      // The JSON leaves dynamic blocks out, and the order of a set is not that of the file.
      const isPaired = written.length === blocks.length && (spec.shape.kind === "list" || blocks.length === 1);
      return blocks.map((block, index) =>
        isPaired ? statedIn(members, membersOf(written[index]), membersOf(block)) : mapValues(members, () => UNKNOWN),
      );
    }
    if (members) return spec.mode === "auto" || spec.mode === "computed" ? null : UNKNOWN;
    const { constant_value } = membersOf(expression);
    return expression === undefined || constant_value === null || constant_value === "" ? null : UNKNOWN;
  });
}

/** By address, in which a module has no index. */
export function blocksIn({ resources, module_calls }: Module, prefix = ""): [string, ResourceBlock][] {
  return [
    ...resources.map((block): [string, ResourceBlock] => [prefix + block.address, block]),
    ...Object.entries(module_calls).flatMap(([name, { module }]) =>
      module ? blocksIn(module, `${prefix}module.${name}.`) : [],
    ),
  ];
}

export function blockAddress({ module_address, type, name }: ResourceChange): string {
  return [module_address.replace(/\[(\d+|"(?:[^"\\]|\\.)*")\]/g, ""), type, name].filter(Boolean).join(".");
}

export function toChange(
  definition: ResourceDefinition,
  { change, deposed }: ResourceChange,
  block: ResourceBlock | undefined,
): PlannedChange & { release: Release } {
  const { fields } = definition;
  const { actions } = change;
  const does = (...some: string[]): boolean => some.some((action) => actions.includes(action));
  const planned = does("create", "update")
    ? conform(fields, membersOf(withUnknowns(change.after ?? {}, change.after_unknown)))
    : undefined;
  const isReplacement = does("create") && does("delete");
  const ownOrder = actions[0] === "delete" ? "first" : "last";
  return {
    definition,
    before: does("delete", "update") ? conform(fields, change.before ?? {}) : undefined,
    after: planned && askedValues(planned, statedIn(fields, block?.expressions ?? {}, planned)),
    isReplacement,
    release: isReplacement ? ownOrder : deposed ? "last" : "alongside",
  };
}

/** Whether the plan marks the argument, or a part of it, as sensitive. */
export function isSensitive({ change }: ResourceChange, argument: string): boolean {
  const marks = change.after_sensitive;
  return marks === true || /\btrue\b/.test(JSON.stringify(membersOf(marks)[argument] ?? false));
}
