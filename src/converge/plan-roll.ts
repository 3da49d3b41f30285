// Plans a server's part in a roll, and checks that its successor can be made.
import { check, PlannedChanges } from "../lifecycle/check.ts";
import { plan } from "../lifecycle/plan.ts";
import type { Stored } from "../lifecycle/run.ts";
import type { Change } from "../lifecycle/write.ts";
import type { Values } from "../schema/values.ts";
import type { DeclaredObject } from "./declaration.ts";
import type { PlanContext } from "./plan-object.ts";
import { rollRecord } from "./record-names.ts";
import { textsIn } from "./references.ts";
import type { FieldChange } from "./report.ts";
import { isOk, type ObjectResult, Refusal } from "./result.ts";

const UNFINISHED: FieldChange = { field: "roll", before: "unfinished", after: "finished", sensitive: false };

/** The records that say that a roll has begun with this server. */
export function rollRecordsOf({ options }: DeclaredObject, config: Values): string[] {
  return [config.name, options.formerName].filter((name) => typeof name === "string").map(rollRecord);
}

function refuseDataLoss({ options }: PlanContext, { kind }: DeclaredObject, config: Values, stored: Stored): void {
  const needed = textsIn(config);
  const lost = (kind.dataVolumes?.(stored) ?? []).filter((id) => !options.deleteData || needed.includes(id));
  if (lost.length === 0) return;
  const otherwise = lost.some((id) => needed.includes(id)) ? "" : " To lose the data, add --delete-data.";
  throw new Refusal(
    `Its delete would take the volume ${lost.join(", ")} along. Set delete_on_termination to false, and apply that without --roll first.${otherwise}`,
  );
}

/** The create of the successor. It is refused if the cloud lacks what that needs, and `toCome` does not provide it. */
export async function planSuccessor(
  context: PlanContext,
  declared: DeclaredObject,
  config: Values,
  predecessor: Stored,
  toCome = new PlannedChanges(),
): Promise<{ change: Change; warnings: string[] }> {
  const { definition } = declared;
  const { reader } = context;
  refuseDataLoss(context, declared, config, predecessor);
  const request = { config, prior: undefined, privateState: {}, env: reader.connection.env };
  const { planned, features, diagnostics } = plan(definition, request);
  const replacement = { config, planned, features, isNew: true, isReplacement: true };
  const found = [...diagnostics, ...(await check(definition, reader, toCome, replacement))];
  // A stack has no provider blocks, so that advice is removed.
  const relevant = found.map((each) => ({ ...each, detail: each.detail.replace(/ If another provider block.*/s, "") }));
  return { change: { config, planned }, warnings: Refusal.warningsOf(relevant) };
}

/** What the stack is about to write, such as a key pair that a successor names. */
function plannedChanges({ results }: PlanContext): PlannedChanges {
  const changes = new PlannedChanges();
  for (const [{ definition }, { change, action }] of results)
    if (change) changes.note(definition.type, change.planned, action === "create");
  return changes;
}

/** Gives the plan of a server its part in a roll, if it has one. */
export async function planRoll(
  context: PlanContext,
  declared: DeclaredObject,
  config: Values,
  result: ObjectResult,
): Promise<ObjectResult> {
  const { ownership, options, destroying } = context;
  const { existing, stored, outdated = [] } = result;
  if (!declared.kind.replaceable || !declared.mayWrite || destroying || (existing && result.mark !== "own"))
    return result;
  const held = (await ownership.records()).of(ownership.stack);
  const resumes = rollRecordsOf(declared, config).some((record) => held.includes(record));
  // An earlier run has left a successor that failed, or a predecessor on its way out.
  const isLost = resumes && (existing?.failure !== undefined || existing?.pending?.status === "deleting");
  if (options.roll && stored && (isLost || (isOk(result) && outdated.length > 0))) {
    const { change, warnings } = await planSuccessor(context, declared, config, stored, plannedChanges(context));
    const changes = isLost ? [UNFINISHED] : [...new Set([...outdated, ...result.changes])];
    const { error: _, ...rest } = result;
    const roll = { deletes: true, resumes };
    const planned = { action: "replace", status: "planned", changes, change, values: change.planned, roll } as const;
    return { ...rest, ...planned, warnings: [...result.warnings, ...warnings] };
  }
  if (!resumes || !isOk(result)) return result;
  const unfinished = result.action === "none" && ({ action: "replace", changes: [UNFINISHED] } as const);
  if (options.roll) return { ...result, ...unfinished, status: "planned", roll: { deletes: false, resumes } };
  const heldBecause = "A roll stopped before it found this server healthy. Run with --roll to go on.";
  return unfinished ? { ...result, ...unfinished, status: "held", heldBecause } : result;
}
