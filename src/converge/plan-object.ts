// Plans one declared object, without writing.
// 1. If no object matches, plan to create it.
// 2. Otherwise import the match, and compare the declared arguments with it.
// 3. Its life cycle and its owner decide whether a difference is an update, a warning or a refusal.
import type { Account } from "../cloud/account.ts";
import { CloudError } from "../cloud/errors.ts";
import { importObject } from "../lifecycle/read.ts";
import type { Stored } from "../lifecycle/run.ts";
import type { Kind } from "../schema/kind.ts";
import { elementsOf } from "../schema/meaning.ts";
import { isBlank, isUnknown, mapValues, UNKNOWN, type Value, type Values } from "../schema/values.ts";
import { type Comparison, compare, compareWithNothing, describeChanges } from "./compare.ts";
import { check, configOf } from "./config.ts";
import type { DeclaredObject } from "./declaration.ts";
import { unwantedDefaultChildren } from "./default-children.ts";
import type { Fingerprints } from "./fingerprint.ts";
import type { Edges } from "./graph.ts";
import { type Attribute, Named } from "./handles.ts";
import type { Match, Search } from "./locate.ts";
import { describeStack, UNNAMED } from "./marks.ts";
import type { RunOptions } from "./options.ts";
import { outdatedIn, withoutOutdated } from "./outdated.ts";
import { type ExistingObject, isOk, NO_CHANGE, type ObjectResult, Refusal, withDiagnostics } from "./result.ts";
import { tokenOn } from "./tokens.ts";

/** What the objects of one run share. */
export interface PlanContext extends Search {
  /** An account that refuses to write. */
  readonly reader: Account;
  readonly results: ReadonlyMap<DeclaredObject, ObjectResult>;
  readonly dependants: Edges;
  readonly destroying: boolean;
  readonly fingerprints: Fingerprints;
  readonly options: RunOptions;
}

const NEEDS_ROLL = "It is outdated. Run with --roll to replace it.";

function attributeValue(
  { results, destroying }: PlanContext,
  declared: DeclaredObject,
  { owner, field, index }: Attribute<unknown>,
): Value {
  const source = declared.references.get(owner);
  const values = source && results.get(source)?.values;
  const whole = values?.[field];
  const value = index === undefined || isUnknown(whole) ? whole : (elementsOf(whole)[index] as Value | undefined);
  if (value !== undefined && value !== null && value !== "") return value;
  if (destroying) return UNKNOWN;
  const lack = values ? `has no ${field}${index === undefined ? "" : `[${index}]`}` : "does not exist";
  const message = `It refers to ${source?.handle.label}, which ${lack}.`;
  throw source?.lifecycle === "warn-if-insufficient-access" ? new CloudError(message) : new Refusal(message);
}

export async function resolvedConfig(context: PlanContext, declared: DeclaredObject): Promise<Values> {
  const ids = new Map<Named, Value>();
  // During a destroy, an object that is referred to by name may already be gone.
  const unlessDestroying = (error: unknown): Value => {
    if (context.destroying && error instanceof Refusal) return UNKNOWN;
    throw error;
  };
  for (const name of declared.names) ids.set(name, await context.finder.named(name).catch(unlessDestroying));
  return configOf(declared, (reference) =>
    reference instanceof Named ? (ids.get(reference) ?? UNKNOWN) : attributeValue(context, declared, reference),
  );
}

/** Refuses an object that a service manages, unless the stack's own declarations are the cause of that. */
function refuseManaged(
  { dependants }: PlanContext,
  declared: DeclaredObject,
  config: Values,
  existing: ExistingObject,
  { state }: Stored,
): void {
  const { kind, managerField } = declared.kind;
  if (!managerField || config[managerField] || !declared.definition.managedBy?.(existing)) return;
  if ([...(dependants.get(declared) ?? [])].some((dependant) => dependant.kind.takesOver === kind)) return;
  throw new Refusal(`The ${kind} ${state.id} has this name, but belongs to ${state[managerField]}.`);
}

function refuseImmutable(
  { kind }: DeclaredObject,
  id: string,
  { changes }: Comparison,
  fields: readonly string[],
): void {
  if (fields.length === 0) return;
  const details = describeChanges(changes.filter(({ field }) => fields.includes(field)));
  const problem = `The ${kind.kind} ${id} cannot take the declared ${fields.join(", ")}, and is never replaced`;
  throw new Refusal(`${problem}${details && `: ${details}`}.`);
}

function toDelete(
  context: PlanContext,
  declared: DeclaredObject,
  config: Values,
  result: ObjectResult,
  stored: Stored,
): ObjectResult {
  const { fields } = declared.definition;
  const comparison = compare(declared, config, stored, context.reader.connection.env);
  // An object of this name under another parent is not the declared one. An optional reference is not a parent.
  const isParent = (name: string): boolean =>
    fields[name]?.spec.ref !== undefined && fields[name].spec.mode !== "optional";
  refuseImmutable(declared, String(stored.state.id), comparison, comparison.immutable.filter(isParent));
  // The cloud does not store options such as `force_delete`, so they come from the declaration.
  const declaredOnly = Object.fromEntries(comparison.unchecked.map((name) => [name, config[name] ?? null]));
  const state = { ...comparison.stored?.state, ...declaredOnly, ...deleteSettings(declared.kind, context.options) };
  return { ...result, action: "delete", status: "planned", stored: { ...stored, state } };
}

function toAwait(result: ObjectResult, { state }: Stored, status: string): ObjectResult {
  const values = mapValues(state, (value) => (isBlank(value) ? UNKNOWN : value));
  const changes = [{ field: "status", before: status, after: "settled", sensitive: false }];
  return { ...result, action: "update", status: "planned", changes, values };
}

function toValidate(
  { lifecycle }: DeclaredObject,
  result: ObjectResult,
  { changes, unchecked }: Comparison,
): ObjectResult {
  const compared = { ...result, changes, unchecked };
  if (changes.length === 0) return compared;
  const difference = `It differs from its declaration: ${describeChanges(changes)}.`;
  if (lifecycle === "exists-and-validates") return { ...compared, status: "refused", error: difference };
  return { ...compared, warnings: [...result.warnings, difference] };
}

async function toUpdate(
  context: PlanContext,
  declared: DeclaredObject,
  id: string,
  result: ObjectResult,
  comparison: Comparison,
): Promise<ObjectResult> {
  refuseImmutable(declared, id, comparison, comparison.immutable);
  const { changes, unchecked, change, stored } = comparison;
  const dependants = context.dependants.get(declared) ?? [];
  const unwantedChildren = await unwantedDefaultChildren(context, declared, id, change.config, dependants);
  const field = declared.kind.defaultChildren?.label;
  const before = unwantedChildren.map((child) => child.id);
  const deletions = field && before.length > 0 ? [{ field, before, after: [], sensitive: false }] : [];
  return {
    ...result,
    ...(changes.length + deletions.length > 0 && { action: "update", status: "planned" }),
    ...(changes.length > 0 && { change, stored, values: change.planned }),
    changes: [...changes, ...deletions],
    warnings: [...result.warnings, ...comparison.warnings],
    unchecked,
    unwantedChildren,
  };
}

/** Plans what can change in place. The rest is held for a roll. */
async function toUpdateOrHold(
  context: PlanContext,
  declared: DeclaredObject,
  config: Values,
  result: ObjectResult,
  found: { existing: ExistingObject; stored: Stored; comparison: Comparison },
): Promise<ObjectResult> {
  const { changes: outdated, checked } = await outdatedIn(context.fingerprints, declared, config, found);
  const { env } = context.reader.connection;
  const inPlace =
    outdated.length > 0 ? compare(declared, withoutOutdated(declared, config, outdated), found.stored, env) : undefined;
  const updated = await toUpdate(context, declared, found.existing.id, result, inPlace ?? found.comparison);
  const planned = { ...updated, outdated, unchecked: updated.unchecked.filter((name) => !checked.includes(name)) };
  if (outdated.length === 0 || planned.action !== "none") return planned;
  return { ...planned, action: "replace", status: "held", changes: outdated, heldBecause: NEEDS_ROLL };
}

/** An object that the stack does not own may be used, but not changed. */
function refuseIfChanged({ kind }: DeclaredObject, { id, owner }: ExistingObject, result: ObjectResult): ObjectResult {
  if (result.action === "none") return result;
  const subject = `The ${kind.kind} ${id}`;
  const difference = `differs from its declaration: ${describeChanges(result.changes)}.`;
  const error =
    owner === undefined
      ? `${subject} lacks this stack's mark, and ${difference} To make it the stack's own, ${adoptAdvice(kind)}.`
      : `${subject} belongs to ${describeStack(owner)}, and ${difference}`;
  return { ...result, action: "none", status: "refused", error };
}

const adoptAdvice = ({ parents }: Kind): string =>
  `${parents ? `declare the object in its ${parents.join(" or ")} and ` : ""}run with --adopt`;

function toMark({ ownership }: PlanContext, { id, owner }: ExistingObject, result: ObjectResult): ObjectResult {
  ownership.adopted.add(id);
  const before = owner === ownership.stack ? "(unfinished)" : (owner ?? null);
  const others = result.status === "held" ? [] : result.changes;
  const changes = [{ field: "stack", before, after: ownership.stack, sensitive: false }, ...others];
  return { ...result, action: "update", status: "planned", changes, needsMark: true };
}

/** Warns a stack that may have gained or lost its name, since it would create all its objects a second time. */
function renameWarnings({ ownership }: PlanContext, others: readonly string[]): string[] {
  const former = others.find((other) => other === UNNAMED || ownership.stack === UNNAMED);
  if (former === undefined) return [];
  return [`One like it belongs to ${describeStack(former)}. If that is this stack, run with --adopt-from ${former}.`];
}

async function whenAbsent(
  context: PlanContext,
  declared: DeclaredObject,
  config: Values,
  warnings: string[],
): Promise<ObjectResult> {
  const { kind, lifecycle, mayWrite } = declared;
  const { ownership } = context;
  if (context.destroying || lifecycle === "ignore") return NO_CHANGE;
  if (!mayWrite) throw new Refusal(`It does not exist, and its life cycle is ${lifecycle}.`);
  const { changes, change, ...comparison } = compareWithNothing(declared, config, context.reader.connection.env);
  if (kind.parents && (await ownership.ownerOfParents(kind, config)) !== ownership.stack) {
    throw new Refusal(
      `This ${kind.kind} can be added only to the stack's own objects. To allow it, ${adoptAdvice(kind)}.`,
    );
  }
  const planned = { action: "create", status: "planned", changes, change, values: change.planned } as const;
  return { ...NO_CHANGE, ...planned, warnings: [...warnings, ...comparison.warnings] };
}

/** Reads the object that was found, if any, and decides what it needs. */
export async function planObject(
  context: PlanContext,
  declared: DeclaredObject,
  config: Values,
  match: Match,
): Promise<ObjectResult> {
  const { definition, kind, lifecycle, mayWrite } = declared;
  const { found: existing, others } = match;
  const warnings = check(declared, config);
  if (!existing) return whenAbsent(context, declared, config, [...warnings, ...renameWarnings(context, others)]);
  const { id, importId = id, known, failure, pending, owner } = existing;
  const { state, privateState, diagnostics } = await importObject(definition, context.reader, importId, known);
  const stored = state && { state, privateState };
  const mark = context.ownership.markFor(owner);
  const result = withDiagnostics(
    declared,
    { ...NO_CHANGE, warnings, existing, mark, stored, imported: state, values: state },
    diagnostics,
  );
  if (!stored || !isOk(result) || lifecycle === "ignore") return result;
  if (mayWrite) refuseManaged(context, declared, config, existing, stored);
  const isOwn = mayWrite && mark === "own";
  if (context.destroying) return isOwn ? toDelete(context, declared, config, result, stored) : result;
  const adopts = mayWrite && context.ownership.mayAdopt(kind, owner);
  if (failure) return { ...result, status: "failed", error: failure, warnings };
  const marking = (planned: ObjectResult): ObjectResult =>
    adopts || tokenOn(existing) ? toMark(context, existing, planned) : planned;
  if (pending && (isOwn || adopts)) return marking(toAwait(result, stored, pending.status));
  const comparison = compare(declared, config, stored, context.reader.connection.env);
  if (!mayWrite) return toValidate(declared, result, comparison);
  if (kind.replaceable && (isOwn || adopts))
    return marking(await toUpdateOrHold(context, declared, config, result, { existing, stored, comparison }));
  const wanted = await toUpdate(context, declared, id, result, comparison);
  return isOwn || adopts ? marking(wanted) : refuseIfChanged(declared, existing, wanted);
}

/** The arguments that this run's deletes of the kind get, whatever is declared. */
export function deleteSettings(kind: Kind, { deleteData }: Pick<RunOptions, "deleteData">): Values | undefined {
  return deleteData ? (kind.toDeleteData as Values | undefined) : undefined;
}
