// Finds the imported objects that upstream would replace. An import cannot read every argument, so until an apply
// records them, the state may differ from the configuration in ways that only Stackwright tolerates.

import type { Declaration } from "../engine-cli/configuration-files.ts";
import type { StateInstance } from "../engine-cli/state.ts";
import { hiddenArguments, isUnconfirmed, migrateImport } from "../schema/imported.ts";
import { membersOf } from "../schema/meaning.ts";
import { isCloudChosen, nestedFields, type Spec } from "../schema/spec.ts";
import { isZero } from "../schema/values.ts";
import { resources } from "../services/index.ts";

function replacesUpstream(spec: Spec): boolean {
  const members = Object.values(nestedFields(spec) ?? {});
  return Boolean(spec.forceNew || spec.forceNewUpstream || members.some((member) => member.spec.forceNew));
}

function ignores({ arguments: values }: Declaration, name: string): boolean {
  const ignored = [values.get("lifecycle")].flat().flatMap((block) => membersOf(block).ignore_changes);
  return ignored.includes(name) || ignored.includes("all");
}

function sets({ arguments: values }: Declaration, name: string, spec: Spec): boolean {
  const value = values.get(name);
  return values.has(name) && (value === undefined || ![null, false, "", spec.default ?? null].includes(value as never));
}

/** Compares what can be read without evaluating: the number of blocks, and their plain text. */
function blocksDiffer(configured: unknown[], stored: unknown[]): boolean {
  const differs = (block: unknown, index: number): boolean =>
    Object.entries(membersOf(block)).some(
      ([name, text]) =>
        typeof text === "string" &&
        text !== "" &&
        !text.includes("${") &&
        text !== String(membersOf(stored[index])[name]),
    );
  return configured.length !== stored.length || configured.some(differs);
}

function reasonFor(name: string, spec: Spec, stored: unknown, isHidden: boolean, declaration: Declaration): string[] {
  const isSet = sets(declaration, name, spec);
  if (isZero(stored) || stored === spec.default) return isSet && isHidden ? [`the state lacks ${name}`] : [];
  if (!isSet) return isCloudChosen(spec) ? [] : [`the configuration omits ${name}`];
  if (!nestedFields(spec)) return [];
  const blocks = declaration.arguments.get(name);
  if (blocks === undefined) return [`its dynamic ${name} blocks may differ from the state`];
  return blocksDiffer([blocks].flat(), [stored].flat()) ? [`its ${name} blocks differ from the state`] : [];
}

/** Why upstream would replace an object that one of these blocks declares. */
export function replacementReasons(
  { type, attributes, private: kept }: StateInstance,
  declarations: Declaration[],
): string[] {
  const privateState = migrateImport(membersOf(kept.stackwright));
  const reasons = Object.entries(resources.get(type)?.fields ?? {}).flatMap(([name, { spec }]) => {
    const isHidden = hiddenArguments.get(privateState)?.includes(name) ?? false;
    if (!(isHidden || isUnconfirmed(privateState, name)) || !replacesUpstream(spec)) return [];
    return declarations
      .filter((declaration) => !ignores(declaration, name))
      .flatMap((declaration) => reasonFor(name, spec, attributes[name], isHidden, declaration));
  });
  return [...new Set(reasons)];
}
