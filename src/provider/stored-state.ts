// Reads a resource from a state file: under its own type, or under the type that a `moved` block gives it.
import { CloudError } from "../cloud/errors.ts";
import { conform } from "../lifecycle/conform.ts";
import type { Diagnostic } from "../lifecycle/diagnostic.ts";
import { mergeObserved } from "../lifecycle/merge-observed.ts";
import type { Outcome } from "../lifecycle/run.ts";
import type { ResourceDefinition } from "../schema/definition.ts";
import { hiddenArguments } from "../schema/imported.ts";
import { membersOf } from "../schema/meaning.ts";
import type { PrivateState } from "../schema/private-state.ts";
import type { Values } from "../schema/values.ts";
import { removedTypes } from "../services/removed-types.ts";
import { decodePrivate } from "./private-state.ts";
import type * as wire from "./wire/generated/tfplugin6.ts";

export function upgradedAttributes(
  rawState: wire.RawState | undefined,
  version: number,
  { upgrades = [] }: ResourceDefinition,
): Values {
  if (version > upgrades.length) {
    throw new CloudError(
      `A newer provider wrote it, with schema version ${version}, and this one knows only ${upgrades.length}. ` +
        "Upgrade Stackwright, or go back to the provider that wrote it.",
    );
  }
  if (!rawState?.json.length)
    throw new CloudError("It was written by Terraform 0.11 or earlier. Apply it once with upstream first.");
  const stored = membersOf(JSON.parse(Buffer.from(rawState.json).toString()));
  return upgrades.slice(version).reduce((attributes, upgrade) => upgrade(attributes), stored);
}

/** What to do about a type that upstream has removed; `undefined` for any other. */
export function migrationAdvice(type: string): string | undefined {
  const successor = removedTypes.get(type)?.successor;
  if (successor === undefined) return undefined;
  const forget = "run `state rm` on its address, which leaves the object in the cloud";
  if (typeof successor === "string") {
    return `${type} was removed with its API, and ${successor} took its place. Delete its block and ${forget}.`;
  }
  const { type: to } = successor.to;
  return (
    `${type} was removed. Change its type to ${to} and add this block, which changes nothing in the cloud:\n\n` +
    `  moved {\n    from = ${type}.NAME\n    to   = ${to}.NAME\n  }\n\n` +
    `That needs Terraform 1.8 or OpenTofu 1.10. To stop managing it instead, ${forget}.`
  );
}

function whyNotMove(source: string, target: string): string {
  const sources = [...removedTypes].flatMap(([type, { successor }]) =>
    typeof successor !== "string" && successor.to.type === target ? type : [],
  );
  const accepted = `Only ${sources.join(" or ")} can become ${target}.`;
  const refusal = sources.length > 0 ? accepted : `No other type can become ${target}.`;
  return `${refusal} ${migrationAdvice(source) ?? "Remove the moved block, run `state rm` on the old address, and import the object."}`;
}

/** Never reaches the cloud: Terraform asks before it configures the provider. */
export function moveState(target: ResourceDefinition, request: wire.MoveResourceState_Request): Outcome {
  const { sourceTypeName: source } = request;
  const privateState: PrivateState = decodePrivate(request.sourcePrivate);
  const read = (): Values => upgradedAttributes(request.sourceState, request.sourceSchemaVersion, target);
  // The engines also ask when only the provider's address changes.
  if (source === target.type) return { state: conform(target.fields, read()), privateState, diagnostics: [] };

  const move = removedTypes.get(source)?.successor;
  if (typeof move !== "object" || move.to.type !== target.type) throw new CloudError(whyNotMove(source, target.type));
  const stored = read();
  hiddenArguments.set(privateState, move.trusted && [...move.trusted]);
  const detail = move.leftBehind?.(stored);
  const summary = `Check what ${source} ${JSON.stringify(stored.name)} leaves behind`;
  const diagnostics: Diagnostic[] = detail ? [{ severity: "warning", summary, detail }] : [];
  return { state: mergeObserved(target.fields, conform(target.fields, stored), {}), privateState, diagnostics };
}
