// Which objects use which, as far as their values show it. An object that is no longer declared has no handles to tell.
import { groupBy } from "../group-by.ts";
import { isRecord, type Values } from "../schema/values.ts";
import type { DeclaredObject } from "./declaration.ts";

/** These hold the user's own words, which may equal another object's name by chance. */
const LABELS = ["id", "name", "description", "tags", "metadata", "hostname", "dns_name"];

/** These are called exactly as a kind, and name such an object. Others do so by chance, as a floating IP's `pool` does. */
const NAMING = ["volume_type", "share_type", "image", "flavor"];

const namesKind = (field: string, kind: string): boolean =>
  [`${kind}s`, `${kind} name`, NAMING.includes(field) && kind].includes(field.replaceAll("_", " "));

export function textsIn(value: unknown): string[] {
  if (typeof value === "string") return value ? [value] : [];
  return Array.isArray(value) || isRecord(value) ? Object.values(value).flatMap(textsIn) : [];
}

/** The texts by which these values may refer to other objects. */
function referringTexts({ kind, definition }: DeclaredObject, values: Values | undefined): string[] {
  const refers = (name: string): boolean =>
    definition.fields[name]?.spec.mode !== "computed" && !LABELS.includes(name) && !kind.backReferences?.includes(name);
  return Object.entries(values ?? {}).flatMap(([name, value]) => (refers(name) ? textsIn(value) : []));
}

/**
 * Gives a function that finds the objects that some values refer to, first by id and then by name. A name counts only
 * in an argument that is called after the object's kind, such as `security_groups`.
 */
export function referenceFinder(
  objects: readonly DeclaredObject[],
  stateOf: (object: DeclaredObject) => Values | undefined,
): (user: DeclaredObject, values: Values | undefined) => DeclaredObject[] {
  const byId = groupBy(objects, (each) => String(stateOf(each)?.id ?? ""));
  const byName = groupBy(objects, (each) => String(stateOf(each)?.name ?? ""));
  return (user, values = {}) => {
    const withId = referringTexts(user, values).flatMap((text) => byId.get(text) ?? []);
    const withName = Object.entries(values).flatMap(([field, value]) =>
      referringTexts(user, { [field]: value })
        .flatMap((text) => byName.get(text) ?? [])
        .filter(({ kind }) => namesKind(field, kind.kind)),
    );
    return [...new Set([...withId, ...withName])].filter((each) => each !== user);
  };
}
