import type { Account } from "../cloud/account.ts";
import { CloudError } from "../cloud/errors.ts";
import { hasErrors } from "../engine/diagnostic.ts";
import { type Outcome, timeoutOf } from "../engine/run.ts";
import { create, destroy, update } from "../engine/write.ts";
import type { Candidate } from "../schema/natural-key.ts";
import type { Values } from "../schema/values.ts";
import { compare, describeChanges } from "./compare.ts";
import type { Declared } from "./declaration.ts";
import { type Finding, withDiagnostics } from "./finding.ts";
import { securityGroupRule } from "./kinds.ts";
import { locate, resolvedConfig, type Scene, survey } from "./survey.ts";

export interface Stage extends Scene {
  readonly writer: Account;
  /** The same scene with lists that are yet to be fetched. */
  afresh(): Scene;
}

function after(declared: Declared, finding: Finding, { state, memory, diagnostics }: Outcome): Finding {
  const stored = state && { state, memory };
  return withDiagnostics(declared, { ...finding, status: "done", stored, values: state }, diagnostics);
}

async function repair(stage: Stage, declared: Declared, config: Values, finding: Finding): Promise<Finding> {
  const { writer } = stage;
  const { change, stored, strayRules = [] } = finding;
  for (const id of strayRules) {
    const { diagnostics } = await destroy(securityGroupRule.resource.definition, writer, { state: { id }, memory: {} });
    if (hasErrors(diagnostics)) return withDiagnostics(declared, finding, diagnostics);
  }
  if (!change || !stored) return { ...finding, status: "done" };
  const outcome = await update(declared.definition, writer, stored, change);
  const done = after(declared, finding, outcome);
  if (!done.stored || hasErrors(outcome.diagnostics)) return done;
  const left = compare(declared, config, done.stored, writer.connection.env).changes;
  if (left.length === 0) return done;
  return { ...done, status: "failed", error: `The cloud accepted the change, but ${describeChanges(left)}.` };
}

async function reach(
  stage: Stage,
  declared: Declared,
  config: Values,
  candidate: Candidate | undefined,
): Promise<Finding> {
  const { definition } = declared;
  await candidate?.pending?.settle(stage.writer.begin(undefined, timeoutOf(definition.timeouts, config, "create")));
  const finding = await survey(stage, declared, config, candidate && { ...candidate, pending: undefined });
  if (finding.status !== "planned") return finding;
  if (candidate || !finding.change) return repair(stage, declared, config, finding);

  const outcome = await create(definition, stage.writer, finding.change);
  const created = after(declared, finding, outcome);
  // What the cloud tells only once was lost with the reply, so such an object is not taken up.
  const toldOnce = Object.values(definition.fields).some(({ spec }) => spec.sensitive && spec.mode === "computed");
  if (outcome.state || created.status !== "failed" || toldOnce) return created;
  // It may exist all the same: the reply was lost, or it came with its parent, as a group's default rules do.
  const late = await locate(stage.afresh(), declared, config).catch(() => undefined);
  if (late) return reach(stage, declared, config, late);
  // The engine's last line tells a provider's user to import it, which the next run does by itself.
  throw new CloudError(created.error?.replace(/\nThe object may exist\..*$/, ""));
}

/** Makes one object as it is declared. It looks again, since the plan may have lacked what the earlier writes told. */
export async function converge(stage: Stage, declared: Declared, planned: Finding): Promise<Finding> {
  const config = await resolvedConfig(stage, declared);
  const done = await reach(stage, declared, config, await locate(stage, declared, config));
  const onlyWaited = done.status === "done" && planned.candidate?.pending && done.changes.length === 0;
  return onlyWaited ? { ...done, action: planned.action, changes: planned.changes } : done;
}

export async function remove({ writer }: Stage, declared: Declared, planned: Finding): Promise<Finding> {
  return planned.stored
    ? after(declared, planned, await destroy(declared.definition, writer, planned.stored))
    : planned;
}
