// Opens what a state file holds: under its own type, or under the type that a `moved` block gives it.
import { CloudError } from "../cloud/errors.ts";
import { absorb } from "../engine/absorb.ts";
import type { Diagnostic } from "../engine/diagnostic.ts";
import type { Outcome } from "../engine/run.ts";
import { formerTypes } from "../resources/former.ts";
import type { ResourceDefinition } from "../schema/definition.ts";
import { unseenArguments } from "../schema/imported.ts";
import { membersOf } from "../schema/meaning.ts";
import type { Memory } from "../schema/memory.ts";
import type { Values } from "../schema/values.ts";
import { conform } from "./codec.ts";
import { memoryIn } from "./private-state.ts";
import type * as wire from "./wire/generated/tfplugin6.ts";

export function attributesIn(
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
export function wayForward(type: string): string | undefined {
  const successor = formerTypes.get(type)?.successor;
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
  const sources = [...formerTypes].flatMap(([type, { successor }]) =>
    typeof successor !== "string" && successor.to.type === target ? type : [],
  );
  const accepted = `Only ${sources.join(" or ")} can become ${target}.`;
  const refusal = sources.length > 0 ? accepted : `No other type can become ${target}.`;
  return `${refusal} ${wayForward(source) ?? "Remove the moved block, run `state rm` on the old address, and import the object."}`;
}

/** Never reaches the cloud: Terraform asks before it configures the provider. */
export function moveState(target: ResourceDefinition, request: wire.MoveResourceState_Request): Outcome {
  const { sourceTypeName: source } = request;
  const memory: Memory = memoryIn(request.sourcePrivate);
  const read = (): Values => attributesIn(request.sourceState, request.sourceSchemaVersion, target);
  // The engines also ask when only the provider's address changes.
  if (source === target.type) return { state: conform(target.fields, read()), memory, diagnostics: [] };

  const move = formerTypes.get(source)?.successor;
  if (typeof move !== "object" || move.to.type !== target.type) throw new CloudError(whyNotMove(source, target.type));
  const former = read();
  unseenArguments.set(memory, move.trusted && [...move.trusted]);
  const detail = move.leftBehind?.(former);
  const summary = `Check what ${source} ${JSON.stringify(former.name)} leaves behind`;
  const diagnostics: Diagnostic[] = detail ? [{ severity: "warning", summary, detail }] : [];
  return { state: absorb(target.fields, conform(target.fields, former), {}), memory, diagnostics };
}
