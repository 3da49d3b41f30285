import type { Account } from "../cloud/account.ts";
import { CloudError } from "../cloud/errors.ts";
import { hasErrors } from "../lifecycle/diagnostic.ts";
import { type Outcome, timeoutOf } from "../lifecycle/run.ts";
import { type Change, create, destroy, update } from "../lifecycle/write.ts";
import type { Values } from "../schema/values.ts";
import { compare, describeChanges } from "./compare.ts";
import type { Declared } from "./declaration.ts";
import { type Finding, type Found, withDiagnostics, withError } from "./finding.ts";
import { securityGroupRule } from "./kinds.ts";
import { locate } from "./locate.ts";
import { rewriting } from "./marking.ts";
import { isRecorded } from "./ownership.ts";
import { type PlanContext, planObject, resolvedConfig } from "./plan-object.ts";
import { tokenOn } from "./tokens.ts";

export interface ApplyContext extends PlanContext {
  readonly writer: Account;
  /** The same scene with lists that are yet to be fetched. */
  afresh(): PlanContext;
}

function after(declared: Declared, finding: Finding, { state, privateState, diagnostics }: Outcome): Finding {
  const stored = state && { state, privateState };
  return withDiagnostics(declared, { ...finding, status: "done", stored, values: state }, diagnostics);
}

async function repair(context: ApplyContext, declared: Declared, config: Values, finding: Finding): Promise<Finding> {
  const { writer } = context;
  const { change, stored, strayRules = [] } = finding;
  for (const id of strayRules) {
    const { diagnostics } = await destroy(securityGroupRule.resource.definition, writer, {
      state: { id },
      privateState: {},
    });
    if (hasErrors(diagnostics)) return withDiagnostics(declared, finding, diagnostics);
  }
  if (!change || !stored) return { ...finding, status: "done" };
  const outcome = await update(declared.definition, writer, stored, change);
  const done = after(declared, finding, outcome);
  // A stack has no such option.
  if (done.error) return { ...done, error: done.error.replace(", or list the argument in ignore_changes", "") };
  if (!done.stored || hasErrors(outcome.diagnostics)) return done;
  const left = compare(declared, config, done.stored, writer.connection.env).changes;
  if (left.length === 0) return done;
  return { ...done, status: "failed", error: `The cloud accepted the change, but ${describeChanges(left)}.` };
}

/** Gives an existing object the stack's mark, and only then takes out the token that stood in for it. */
async function mark(context: ApplyContext, declared: Declared, found: Found, finding: Finding): Promise<Finding> {
  const { writer, ownership } = context;
  const { kind, definition } = declared;
  const { stack } = ownership;
  const { stored } = finding;
  const former = found.owner === stack ? undefined : found.owner;
  const token = tokenOn(found);
  const isArgument = token !== undefined && token.key in definition.fields;
  if (isRecorded(kind)) await ownership.record(kind, found.id, found.values, former);
  const hasMark = isRecorded(kind) || (found.row && kind.mark?.stacksIn(found.row).includes(stack));
  const fields = [hasMark ? undefined : kind.mark?.field, isArgument ? token.key : undefined];
  for (const field of fields) {
    if (!field || !stored) continue;
    const writing = rewriting(kind.resource.definition, field, { place: kind.mark, stack, former });
    const { diagnostics } = await update(writing, writer, stored, { config: {}, planned: stored.state });
    if (hasErrors(diagnostics)) return withDiagnostics(declared, finding, diagnostics);
  }
  if (!isArgument) await token?.remove(writer.begin(undefined, timeoutOf(definition.timeouts, {}, "update")));
  return { ...finding, mark: "own" };
}

/** The object that a failed create stands for, if there is proof that it is the stack's. */
async function findLate(context: ApplyContext, declared: Declared, config: Values): Promise<Found | undefined> {
  const { ownership } = context;
  const { kind, definition } = declared;
  // What the cloud tells only once was lost with the reply, so such an object is not taken up.
  if (Object.values(definition.fields).some(({ spec }) => spec.sensitive && spec.mode === "computed")) return undefined;
  const late = (await locate(context.afresh(), declared, config).catch(() => undefined))?.found;
  if (!late || late.owner === ownership.stack) return late;
  // It came with a parent that this run made, as a group's default rules do.
  if (late.owner !== undefined || !ownership.created.has(String(config[kind.prunedIn ?? ""]))) return undefined;
  await ownership.record(kind, late.id, late.values);
  return { ...late, owner: ownership.stack };
}

async function make(context: ApplyContext, declared: Declared, finding: Finding, change: Change): Promise<Finding> {
  const { ownership } = context;
  const { kind, definition } = declared;
  const outcome = await create(definition, context.writer, change);
  const created = after(declared, finding, outcome);
  const { state } = outcome;
  if (state) {
    ownership.created.add(String(state.id));
    try {
      if (!kind.mark && isRecorded(kind)) await ownership.record(kind, String(state.id), state);
      return { ...created, mark: "own" };
    } catch (error) {
      const failed = withError(declared, { ...created, mark: "none", action: "create" }, error);
      return { ...failed, warnings: [...failed.warnings, "It exists, but lacks the stack's mark. Run with --adopt."] };
    }
  }
  if (created.status !== "failed") return created;
  const late = await findLate(context, declared, change.config);
  if (late) return reach(context, declared, change.config, late);
  // The engine's last line tells a provider's user to import it.
  const advice = "\nThe object may exist. If the next run finds it unmarked and it is this stack's, run with --adopt.";
  throw new CloudError(created.error?.replace(/\n(The object may exist\.|If it is yours).*$/s, advice));
}

async function reach(
  context: ApplyContext,
  declared: Declared,
  config: Values,
  found: Found | undefined,
): Promise<Finding> {
  const { definition, kind } = declared;
  const { ownership } = context;
  if (found?.pending && (found.owner === ownership.stack || ownership.mayAdopt(kind, found.owner))) {
    await found.pending.settle(context.writer.begin(undefined, timeoutOf(definition.timeouts, config, "create")));
  }
  const settled = found && { ...found, pending: undefined };
  const finding = await planObject(context, declared, config, { found: settled, others: [] });
  if (finding.status !== "planned") return finding;
  if (settled && finding.needsMark) {
    const marked = await mark(context, declared, settled, finding);
    if (marked.status !== "planned") return marked;
    const done = await reach(context, declared, config, { ...settled, owner: ownership.stack, row: undefined });
    return done.status === "done" ? { ...done, action: "update", changes: finding.changes } : done;
  }
  return found || !finding.change
    ? repair(context, declared, config, finding)
    : make(context, declared, finding, finding.change);
}

/** Makes one object as it is declared. It looks again, since the plan may have lacked what the earlier writes told. */
export async function converge(context: ApplyContext, declared: Declared, planned: Finding): Promise<Finding> {
  const config = await resolvedConfig(context, declared);
  const done = await reach(context, declared, config, (await locate(context, declared, config)).found);
  const onlyWaited = done.status === "done" && planned.candidate?.pending && done.changes.length === 0;
  return onlyWaited ? { ...done, action: planned.action, changes: planned.changes } : done;
}

export async function remove(context: ApplyContext, declared: Declared, planned: Finding): Promise<Finding> {
  const { stored, candidate } = planned;
  if (!stored || !candidate) return planned;
  // A declaration whose key the plan did not know may have turned out to stand for this leftover.
  const isInUse = ([other, finding]: [Declared, Finding]): boolean =>
    other !== declared && other.kind === declared.kind && finding.stored?.state.id === candidate.id;
  if (!context.destroying && [...context.findings].some(isInUse)) return { ...planned, action: "none", status: "done" };
  const outcome = await destroy(declared.definition, context.writer, stored);
  if (!outcome.state) await context.ownership.forget(declared.kind, candidate.id, candidate.values);
  return after(declared, planned, outcome);
}
