// Carries out the plan for one object.
// 1. Find the object again, and wait for it if the cloud is still changing it.
// 2. Plan it again, now that the objects it refers to exist.
// 3. Give it the stack's mark if it needs one, and start again from step 2.
// 4. Create or update it. After a failed create, look whether it exists all the same.
import type { Account } from "../cloud/account.ts";
import { CloudError } from "../cloud/errors.ts";
import { hasErrors } from "../lifecycle/diagnostic.ts";
import { type Outcome, timeoutOf } from "../lifecycle/run.ts";
import { type Change, create, destroy, update } from "../lifecycle/write.ts";
import type { Values } from "../schema/values.ts";
import { compare, describeChanges } from "./compare.ts";
import type { DeclaredObject } from "./declaration.ts";
import { locate } from "./locate.ts";
import { recording, rewriting, withFingerprint } from "./marking.ts";
import { markPlaceOf } from "./marks.ts";
import { withoutOutdated } from "./outdated.ts";
import { isRecorded } from "./ownership.ts";
import { type PlanContext, planObject, resolvedConfig } from "./plan-object.ts";
import { unlessForbidden } from "./records.ts";
import { type ExistingObject, isOk, type ObjectResult, withDiagnostics, withError } from "./result.ts";
import { tokenOn } from "./tokens.ts";

export interface ApplyContext extends PlanContext {
  readonly writer: Account;
  /** The same context with no cached lists. */
  withFreshLists(): PlanContext;
}

/** How long a delete waits for its object to be unused, once the run has deleted one that releases late. */
const LATE_RELEASE_MS = 5 * 60_000;

function withOutcome(
  declared: DeclaredObject,
  result: ObjectResult,
  { state, privateState, diagnostics }: Outcome,
): ObjectResult {
  const stored = state && { state, privateState };
  return withDiagnostics(declared, { ...result, status: "done", stored, values: state }, diagnostics);
}

async function updateObject(
  context: ApplyContext,
  declared: DeclaredObject,
  config: Values,
  result: ObjectResult,
): Promise<ObjectResult> {
  const { writer } = context;
  const { change, stored, unwantedChildren = [] } = result;
  for (const { definition, id } of unwantedChildren) {
    const { diagnostics } = await destroy(definition, writer, { state: { id }, privateState: {} });
    if (hasErrors(diagnostics)) return withDiagnostics(declared, result, diagnostics);
  }
  if (!change || !stored) return { ...result, status: "done" };
  const outcome = await update(declared.definition, writer, stored, change);
  const done = withOutcome(declared, result, outcome);
  // A stack has no `ignore_changes`, so that advice is removed.
  if (done.error) return { ...done, error: done.error.replace(", or list the argument in ignore_changes", "") };
  if (!done.stored || hasErrors(outcome.diagnostics)) return done;
  const left = compare(
    declared,
    withoutOutdated(declared, config, result.outdated),
    done.stored,
    writer.connection.env,
  ).changes;
  if (left.length === 0) return done;
  return { ...done, status: "failed", error: `The cloud accepted the change, but ${describeChanges(left)}.` };
}

/** Gives an existing object the stack's mark. Its token goes last, since until then it proves the ownership. */
async function addMark(
  context: ApplyContext,
  declared: DeclaredObject,
  found: ExistingObject,
  result: ObjectResult,
): Promise<ObjectResult> {
  const { writer, ownership } = context;
  const { kind, definition } = declared;
  const { stack } = ownership;
  const place = markPlaceOf(kind);
  const { stored } = result;
  const former = found.owner === stack ? undefined : found.owner;
  const token = tokenOn(found);
  const isArgument = token !== undefined && token.key in definition.fields;
  if (isRecorded(kind)) await ownership.record(kind, found.id, found.values, former);
  const hasMark = isRecorded(kind) || (found.row && place?.stacksIn(found.row).includes(stack));
  const fields = [hasMark ? undefined : place?.field, isArgument ? token.key : undefined];
  for (const field of fields) {
    if (!field || !stored) continue;
    const writing = rewriting(kind.resource.definition, field, { place, stack, former });
    const { diagnostics } = await update(writing, writer, stored, { config: {}, planned: stored.state });
    if (hasErrors(diagnostics)) return withDiagnostics(declared, result, diagnostics);
  }
  if (!isArgument) await token?.remove(writer.begin(undefined, timeoutOf(definition.timeouts, {}, "update")));
  return { ...result, mark: "own" };
}

/** Finds the object that a failed create made after all, if there is proof that it is the stack's. */
async function findAfterFailure(
  context: ApplyContext,
  declared: DeclaredObject,
  config: Values,
): Promise<ExistingObject | undefined> {
  const { ownership } = context;
  const { kind, definition } = declared;
  // A secret that the cloud shows only once was lost with the reply, so such an object is not used.
  if (Object.values(definition.fields).some(({ spec }) => spec.sensitive && spec.mode === "computed")) return undefined;
  const found = (await locate(context.withFreshLists(), declared, config).catch(() => undefined))?.found;
  if (!found || found.owner === ownership.stack) return found;
  // An unmarked object in a parent that this run created was made by the cloud with that parent, so it is ours.
  if (found.owner !== undefined || !ownership.created.has(String(config[kind.prunedIn ?? ""]))) return undefined;
  await ownership.record(kind, found.id, found.values);
  return { ...found, owner: ownership.stack };
}

export async function createObject(
  context: ApplyContext,
  declared: DeclaredObject,
  result: ObjectResult,
  change: Change,
): Promise<ObjectResult> {
  const { ownership } = context;
  const { kind, definition } = declared;
  const { config } = change;
  const cloud = context.writer.begin(undefined, timeoutOf(definition.timeouts, config, "create"));
  const problem = await kind.createProblem?.(cloud, config);
  if (problem) throw new CloudError(problem);
  if (kind.parents && ownership.prunes) await unlessForbidden(ownership.record(kind, "", config));
  let writing = definition;
  if (kind.replaceable) writing = withFingerprint(writing, await context.fingerprints.of(declared, config));
  // The record is written before the token goes, so that the object always has one of them. A failure is met below.
  if (!kind.mark && isRecorded(kind) && !kind.namedPerUser)
    writing = recording(writing, (id) => ownership.record(kind, id, config));
  const outcome = await create(writing, context.writer, change);
  const created = withOutcome(declared, result, outcome);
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
  const found = await findAfterFailure(context, declared, change.config);
  if (found) return applyDeclaration(context, declared, change.config, found);
  // The error's last line advises an import, which a stack cannot do.
  const advice = "\nThe object may exist. If the next run finds it unmarked and it is this stack's, run with --adopt.";
  throw new CloudError(created.error?.replace(/\n(The object may exist\.|If it is yours).*$/s, advice));
}

async function applyDeclaration(
  context: ApplyContext,
  declared: DeclaredObject,
  config: Values,
  found: ExistingObject | undefined,
): Promise<ObjectResult> {
  const { definition, kind } = declared;
  const { ownership } = context;
  if (found?.pending && (found.owner === ownership.stack || ownership.mayAdopt(kind, found.owner))) {
    await found.pending.settle(context.writer.begin(undefined, timeoutOf(definition.timeouts, config, "create")));
  }
  // What every project has came with a project that this run made, so it is ours.
  if (found && found.owner === undefined && kind.permanent && ownership.created.has(String(config.project_id))) {
    await ownership.record(kind, found.id, found.values);
    return applyDeclaration(context, declared, config, { ...found, owner: ownership.stack });
  }
  const settled = found && { ...found, pending: undefined };
  const result = await planObject(context, declared, config, { found: settled, others: [] });
  if (result.status !== "planned") return result;
  if (settled && result.needsMark) {
    const marked = await addMark(context, declared, settled, result);
    if (marked.status !== "planned") return marked;
    const done = await applyDeclaration(context, declared, config, {
      ...settled,
      owner: ownership.stack,
      // The token is gone from the object. The rest of the row still counts, such as a fingerprint.
      collection: undefined,
    });
    return isOk(done) ? { ...done, action: "update", status: "done", changes: result.changes } : done;
  }
  return found || !result.change
    ? updateObject(context, declared, config, result)
    : createObject(context, declared, result, result.change);
}

/** Makes one object match its declaration. It looks again, since earlier writes may have completed its key. */
export async function applyObject(
  context: ApplyContext,
  declared: DeclaredObject,
  planned: ObjectResult,
): Promise<ObjectResult> {
  const config = await resolvedConfig(context, declared);
  const done = await applyDeclaration(context, declared, config, (await locate(context, declared, config)).found);
  const onlyWaited = done.status === "done" && planned.existing?.pending && done.changes.length === 0;
  return onlyWaited ? { ...done, action: planned.action, changes: planned.changes } : done;
}

export async function deleteObject(
  context: ApplyContext,
  declared: DeclaredObject,
  planned: ObjectResult,
): Promise<ObjectResult> {
  const { stored, existing } = planned;
  if (!stored || !existing) return planned;
  // A declaration whose key was unknown during the plan may have matched this object since. It then stays.
  const isInUse = ([other, result]: [DeclaredObject, ObjectResult]): boolean =>
    other !== declared && other.kind === declared.kind && result.stored?.state.id === existing.id;
  if (!context.destroying && [...context.results].some(isInUse)) return { ...planned, action: "none", status: "done" };
  const { kind, definition } = declared;
  const { writer } = context;
  const outcome = kind.permanent
    ? { state: undefined, privateState: {}, diagnostics: [] }
    : await destroy(definition, writer, stored);
  if (!outcome.state) await context.ownership.forget(kind, existing.id, existing.values);
  if (kind.releasesLate) writer.deletes.inUseWaitMs = LATE_RELEASE_MS;
  const done = withOutcome(declared, planned, outcome);
  // A stack has no `-replace`, so that advice is removed.
  return done.error ? { ...done, error: done.error.replaceAll(", or replace the server with -replace", "") } : done;
}
