import type { Account } from "../cloud/account.ts";
import { CloudError, OutcomeUnknownError, UndecidedError } from "../cloud/errors.ts";
import { showsSoon } from "../cloud/recovery/exactly-once.ts";
import { carries } from "../cloud/recovery/token.ts";
import type { ResourceDefinition } from "../schema/definition.ts";
import { isAbsent } from "../schema/identity.ts";
import { confirmArguments, hiddenArguments } from "../schema/imported.ts";
import { elementsOf, isStated, membersOf, sameMeaning } from "../schema/meaning.ts";
import type { CreateOp, Op } from "../schema/operations.ts";
import { type Fields, type Spec, writeOnlyMembers } from "../schema/spec.ts";
import { holdsUnknown, isUnknown, mapValues, type Value, type Values } from "../schema/values.ts";
import { type Diagnostic, failure } from "./diagnostic.ts";
import { ignoredArguments, type Write } from "./ignored.ts";
import { checkLogin, recordedLogin, rememberLogin } from "./login.ts";
import { mergeObserved } from "./merge-observed.ts";
import { plan } from "./plan.ts";
import { present, toValue } from "./present.ts";
import { propose } from "./propose.ts";
import { observe } from "./read.ts";
import { type Outcome, Run, type Stored, timeoutOf } from "./run.ts";

/** How long to spend on learning the true state after a write has failed. */
const READ_AFTER_FAILURE_MS = 20_000;
/** How long to spend on removing a token after an interrupt or a timeout. */
const LAST_WRITE_MS = 5000;

type Presented = Record<string, unknown>;

export interface Change {
  readonly config: Values;
  readonly planned: Values;
}

/** The planned blocks, with the write-only members that only the configuration has. */
function withWriteOnly(spec: Spec, planned: Value, configured: Value): Value {
  if (!Array.isArray(planned)) return planned;
  return planned.map((block, index) => {
    const given = membersOf(elementsOf(configured)[index]);
    const secrets = writeOnlyMembers(spec).map((name) => [name, given[name] ?? null]);
    return { ...membersOf(block), ...Object.fromEntries(secrets) };
  });
}

/**
 * What to ask of the cloud. It comes from the plan, so that `ignore_changes` holds. Values that the cloud chose earlier
 * are left out, so that a stale address is never sent again.
 */
function wanted(fields: Fields, { config, planned }: Change, prior: Values | undefined): Presented {
  const values = mapValues(fields, ({ spec }, name) => {
    const value = planned[name] ?? null;
    const configured = config[name] ?? null;
    if (spec.writeOnly || (spec.stored && typeof configured === "string")) return configured;
    if (spec.mode === "computed") return null;
    if (writeOnlyMembers(spec).length > 0) return withWriteOnly(spec, value, configured);
    return prior && spec.mode === "auto" && !isStated(spec, configured) && sameMeaning(spec, value, prior[name])
      ? null
      : value;
  });
  return present(fields, values);
}

function recorder(recorded: Values): CreateOp<Fields>["record"] {
  return (values) => void Object.assign(recorded, mapValues(values, toValue));
}

async function readBack(definition: ResourceDefinition, run: Run, had: Values): Promise<Values> {
  const seen = await observe(definition, run.op, had);
  if (!seen) throw new CloudError("The write was accepted, but then the cloud no longer showed the object.");
  return mergeObserved(definition.fields, had, seen);
}

/** The most accurate state that can be read after a failure. It always keeps the id. */
async function readAfterFailure(definition: ResourceDefinition, account: Account, stored: Stored): Promise<Values> {
  const run = new Run(account, definition.type, stored, READ_AFTER_FAILURE_MS);
  const region = run.op.cloud.region;
  return readBack(definition, run, stored.state).catch(() =>
    mergeObserved(definition.fields, stored.state, { region }),
  );
}

function createFailure({ type, identity }: ResourceDefinition, want: Presented, error: unknown): Diagnostic {
  const diagnostic = failure(`Cannot create ${type}`, error);
  if (!(error instanceof OutcomeUnknownError)) return diagnostic;
  const named = error instanceof UndecidedError;
  const check = named
    ? "If it is yours and no other state holds it"
    : "The object may exist. Look for it before you apply again, and if it is there";
  if (isAbsent(identity)) return { ...diagnostic, detail: `${diagnostic.detail}\n${check}, delete it.` };
  const ids = named ? error.candidates.map((id) => identity.of?.(id, want) ?? id) : [identity.format];
  const commands = ids.map((id) => `\n  tofu import ${type}.<name> ${named ? shellWord(id) : id}`);
  return { ...diagnostic, detail: `${diagnostic.detail}\n${check}, run:${commands.join("")}` };
}

const shellWord = (text: string): string => (/^[\w./:@-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

/** A token that cannot be removed is no reason to fail: the object is sound. */
export async function removeToken({ cloud, warn }: Op, id: string): Promise<void> {
  const { creates, deadline } = cloud;
  const isOver = deadline.signal?.aborted || Date.now() >= deadline.at;
  await creates.removeToken(isOver ? cloud.withTimeout(LAST_WRITE_MS) : cloud).catch((error: unknown) => {
    if (!(error instanceof CloudError)) throw error;
    const problem = `The new object ${id} still carries the text ${creates.token}, which marked its create request.`;
    warn(`${problem} If the next apply does not remove it, remove it by hand.\n${error.message}`);
  });
}

/** Calls the definition's `create`, for a caller that wants to watch it. */
export type AroundCreate = (op: CreateOp<Fields>) => Promise<string>;

/** Once the cloud has issued an id, the outcome holds it, whatever fails next. */
export async function create(
  definition: ResourceDefinition,
  account: Account,
  change: Change,
  around: AroundCreate = (op) => definition.create(op),
): Promise<Outcome> {
  const { type, fields, timeouts } = definition;
  const { planned } = change;
  const run = new Run(account, type, { state: planned, privateState: {} }, timeoutOf(timeouts, planned, "create"));
  const state = { ...planned };
  const op = { ...run.op, want: wanted(fields, change, undefined), record: recorder(state) };
  op.cloud.expectParents();
  let id: string;
  try {
    await rememberLogin(op);
    id = await op.cloud.retryConflict(() => around(op));
  } catch (error) {
    return run.outcome(undefined, createFailure(definition, op.want, error));
  }
  state.id = id;
  // The state holds what was asked for. If the token has stayed, the next refresh shows it as drift.
  const { token } = op.cloud.creates;
  const withoutToken = (seen: Values): Values => {
    if (!token) return seen;
    const asked = mergeObserved(
      fields,
      state,
      mapValues(state, (value) => (holdsUnknown(value) ? null : value)),
    );
    return mapValues(seen, (value, name) => (carries(value, token) ? (asked[name] ?? null) : value));
  };
  try {
    await definition.finish?.({ ...op, id }).catch(async (error: unknown) => {
      // In a stack the token stays, since it is the only sign of ownership if `finish` did not write the mark.
      if (!account.tokenPrefix) await removeToken(op, id);
      throw error;
    });
    await removeToken(op, id);
    const actual = withoutToken(await readBack(definition, run, state));
    const write = { ...change, before: undefined, env: account.connection.env };
    const ignored = ignoredArguments(definition, write, { state: actual, privateState: op.privateState });
    // An error would taint a sound object, also where ignore_changes is there to accept the difference.
    if (ignored.length > 0)
      op.warn(`The cloud made ${id}, but ${ignored.join(", and ")}. The next plan will show that.`);
    return run.outcome(actual);
  } catch (error) {
    const partial = await readAfterFailure(definition, account, { state, privateState: op.privateState });
    return run.outcome(withoutToken(partial), failure(`Cannot finish creating ${type} ${id}`, error));
  }
}

/** Whether the plan asks the cloud for something new, as opposed to recording a value or awaiting one. */
function isChanged(fields: Fields, name: string, { planned }: Change, prior: Values, onlyRecorded: string[]): boolean {
  const spec = fields[name]?.spec;
  if (!spec || spec.mode === "computed" || isUnknown(planned[name])) return false;
  return !onlyRecorded.includes(name) && !sameMeaning(spec, planned[name], prior[name]);
}

/** Whether the plan holds the configured value, and not the prior one, as under `ignore_changes`. */
function isInForce(spec: Spec, configured: Value, planned: Value): boolean {
  return isStated(spec, configured) && sameMeaning(spec, propose(spec, configured, planned), planned);
}

/** Reads an updated object until it shows every change. A replica may lag for a moment. */
async function confirm(
  definition: ResourceDefinition,
  run: Run,
  write: Write,
  written: Values,
  hidden: readonly string[],
): Promise<Outcome> {
  const { cloud, privateState } = run.op;
  let [actual, ignored]: [Values, string[]] = [written, []];
  await showsSoon(cloud, "the update to show", async () => {
    if (ignored.length > 0) cloud.forgetSeen();
    actual = await readBack(definition, run, written);
    // Nothing was sent for these. If the cloud now shows another value, that is drift for the next plan.
    for (const name of hidden) {
      const [spec, value = null] = [definition.fields[name]?.spec, written[name]];
      if (spec && !holdsUnknown(value) && !sameMeaning(spec, actual[name], value)) actual[name] = value;
    }
    ignored = ignoredArguments(definition, write, { state: actual, privateState });
    return ignored.length === 0;
  });
  if (ignored.length === 0) return run.outcome(actual);
  const advice = "Take the change out of the configuration, or list the argument in ignore_changes.";
  const error = new CloudError(`The cloud accepted the change, but ${ignored.join(", and ")}. ${advice}`);
  return run.outcome(actual, failure(`Cannot update ${definition.type} ${written.id}`, error));
}

/** Without a refresh, nothing has shown yet that this login sees the object. */
async function checkOtherLogin(definition: ResourceDefinition, { op }: Run, state: Values): Promise<void> {
  if (!(await recordedLogin(definition, op, state))) return;
  await checkLogin(definition, op, state, (await observe(definition, op, state)) !== undefined);
}

/** A failed update leaves in the state what really took effect. */
export async function update(
  definition: ResourceDefinition,
  account: Account,
  stored: Stored,
  change: Change,
): Promise<Outcome> {
  const { type, fields, timeouts } = definition;
  const { state: prior } = stored;
  const run = new Run(account, type, stored, timeoutOf(timeouts, change.planned, "update"));
  const { privateState } = run.op;
  const recorded: Values = {};
  const { recorded: onlyRecorded } = plan(definition, { ...change, prior, privateState, env: account.connection.env });
  const hidden = onlyRecorded.filter((name) => hiddenArguments.get(privateState)?.includes(name));
  try {
    await checkOtherLogin(definition, run, prior);
  } catch (error) {
    return run.outcome(prior, failure(`Cannot update ${type} ${prior.id}`, error));
  }
  try {
    await definition.update?.({
      ...run.op,
      id: String(prior.id),
      want: wanted(fields, change, prior),
      prior: present(fields, prior),
      changed: (...names: string[]): boolean =>
        names.some((name) => isChanged(fields, name, change, prior, onlyRecorded)),
      record: recorder(recorded),
    });
  } catch (error) {
    const actual = await readAfterFailure(definition, account, { state: { ...prior, ...recorded }, privateState });
    return run.outcome(actual, failure(`Cannot update ${type} ${prior.id}`, error));
  }
  confirmArguments(privateState, (name) => {
    const spec = fields[name]?.spec;
    return spec !== undefined && isInForce(spec, change.config[name] ?? null, change.planned[name] ?? null);
  });
  const state = { ...change.planned, ...recorded };
  try {
    return await confirm(definition, run, { ...change, before: stored, env: account.connection.env }, state, hidden);
  } catch (error) {
    const awaited = mapValues(state, (value, name) => (isUnknown(value) ? (prior[name] ?? null) : value));
    return run.outcome(
      mergeObserved(fields, awaited, {}),
      failure(`Cannot read ${type} ${prior.id} after its update`, error),
    );
  }
}

export async function destroy(definition: ResourceDefinition, account: Account, stored: Stored): Promise<Outcome> {
  const { type, fields, timeouts } = definition;
  const { state } = stored;
  const run = new Run(account, type, stored, timeoutOf(timeouts, state, "delete"));
  try {
    await checkOtherLogin(definition, run, state);
    await account.deletes.track(() =>
      definition.delete({ ...run.op, id: String(state.id), prior: present(fields, state) }),
    );
    return run.outcome(undefined);
  } catch (error) {
    return run.outcome(state, failure(`Cannot delete ${type} ${state.id}`, error));
  }
}
