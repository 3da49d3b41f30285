// What a configuration uses that upstream lacks. It all follows from upstream's schema.
import {
  type Configuration,
  type Declaration,
  META_ARGUMENTS,
  qualifiedType,
  type Reference,
} from "../engine-cli/configuration-files.ts";
import { UPSTREAM_ARGUMENTS, UPSTREAM_ATTRIBUTES } from "./generated/upstream-arguments.ts";

export const upstreamHas = (block: Pick<Declaration, "kind" | "type">): boolean =>
  Object.hasOwn(UPSTREAM_ARGUMENTS, qualifiedType(block));

/** The path up to its first name that is not known. Names below an argument, such as a map's keys, are the user's own. */
function unknownPart(path: string, known: readonly string[]): string[] {
  const names = path.split(".");
  const parts = names.map((_, index) => names.slice(0, index + 1).join("."));
  const first = parts.findIndex((part) => !known.includes(part));
  const isInBlock = first === 0 || known.some((each) => each.startsWith(`${parts[first - 1]}.`));
  return first >= 0 && isInBlock ? parts.slice(first, first + 1) : [];
}

const pathsIn = (table: Readonly<Record<string, string>>, type: string): string[] => table[type]?.split(" ") ?? [];

function inBlock(declaration: Declaration): string[] {
  const { kind, name, file, paths } = declaration;
  const type = qualifiedType(declaration);
  const subject = `${kind === "provider" ? `provider "${declaration.type}"` : `${type}.${name}`} in ${file}`;
  if (!upstreamHas(declaration)) return [`${subject}: upstream has no such ${kind === "action" ? kind : "type"}.`];
  // `ignore_changes` may name what only the cloud sets.
  const attributes = pathsIn(UPSTREAM_ATTRIBUTES, type).filter(
    (each) => !each.includes(".") && !declaration.arguments.has(each),
  );
  const known = [...pathsIn(UPSTREAM_ARGUMENTS, type), ...attributes, ...META_ARGUMENTS];
  const added = new Set(paths.flatMap((path) => unknownPart(path, known)));
  return added.size > 0 ? [`${subject}: upstream has no argument ${[...added].join(", ")}.`] : [];
}

function inReference(reference: Reference): string[] {
  const { kind, name, path, holder, file } = reference;
  const type = qualifiedType(reference);
  const subject = `${holder} in ${file}`;
  // A type that upstream lacks is named at its own block. Only a trigger can refer to an action.
  if (!upstreamHas(reference))
    return kind === "action" ? [`${subject}: upstream cannot run its action_trigger for ${type}.${name}.`] : [];
  const known = [...pathsIn(UPSTREAM_ARGUMENTS, type), ...pathsIn(UPSTREAM_ATTRIBUTES, type)];
  const added = path ? unknownPart(path, known) : [];
  return added.map((each) => `${subject}: upstream has no attribute ${each} in ${type}.${name}.`);
}

/** A sentence for each type, argument, trigger and attribute. */
export function additionsIn({
  declarations,
  references,
}: Pick<Configuration, "declarations" | "references">): string[] {
  return [...new Set([...declarations.flatMap(inBlock), ...references.flatMap(inReference)])];
}
