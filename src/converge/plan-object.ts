import type { Account } from "../cloud/account.ts";
import { CloudError } from "../cloud/errors.ts";
import { importObject } from "../lifecycle/read.ts";
import type { Stored } from "../lifecycle/run.ts";
import { elementsOf } from "../schema/meaning.ts";
import { isBlank, isUnknown, mapValues, UNKNOWN, type Value, type Values } from "../schema/values.ts";
import { type Comparison, compare, compareWithNothing, describeChanges } from "./compare.ts";
import { check, configOf } from "./config.ts";
import type { Declared } from "./declaration.ts";
import { strayDefaultRules } from "./default-rules.ts";
import { type Finding, type Found, isSound, NOTHING, Refusal, withDiagnostics } from "./finding.ts";
import type { Edges } from "./graph.ts";
import { type Attribute, Named } from "./handles.ts";
import type { Kind } from "./kinds.ts";
import type { Match, Search } from "./locate.ts";
import { describeStack, UNNAMED } from "./marks.ts";
import { tokenOn } from "./tokens.ts";

/** What the objects of one run share. */
export interface PlanContext extends Search {
  /** It refuses writes. */
  readonly reader: Account;
  readonly findings: ReadonlyMap<Declared, Finding>;
  readonly dependants: Edges;
  readonly destroying: boolean;
}

/** The device owners of ports that a service made, or has taken over. */
const SERVICE_OWNER = /^(network:|neutron:|manila:|octavia$)/i;

function attributeValue(
  { findings, destroying }: PlanContext,
  declared: Declared,
  { owner, field, index }: Attribute<unknown>,
): Value {
  const source = declared.references.get(owner);
  const values = source && findings.get(source)?.values;
  const whole = values?.[field];
  const value = index === undefined || isUnknown(whole) ? whole : (elementsOf(whole)[index] as Value | undefined);
  if (value !== undefined && value !== null && value !== "") return value;
  if (destroying) return UNKNOWN;
  const lack = values ? `has no ${field}${index === undefined ? "" : `[${index}]`}` : "does not exist";
  const message = `It refers to ${source?.handle.label}, which ${lack}.`;
  throw source?.lifecycle === "warn-if-insufficient-access" ? new CloudError(message) : new Refusal(message);
}

export async function resolvedConfig(context: PlanContext, declared: Declared): Promise<Values> {
  const ids = new Map<Named, Value>();
  // What an object once used may be gone by the time that it is destroyed.
  const unlessDestroying = (error: unknown): Value => {
    if (context.destroying && error instanceof Refusal) return UNKNOWN;
    throw error;
  };
  for (const name of declared.names) ids.set(name, await context.finder.named(name).catch(unlessDestroying));
  return configOf(declared, (reference) =>
    reference instanceof Named ? (ids.get(reference) ?? UNKNOWN) : attributeValue(context, declared, reference),
  );
}

function refuseServicePort({ dependants }: PlanContext, declared: Declared, config: Values, { state }: Stored): void {
  if (config.device_owner || !SERVICE_OWNER.test(String(state.device_owner))) return;
  const takers = ["router interface", "load balancer"];
  if ([...(dependants.get(declared) ?? [])].some(({ kind }) => takers.includes(kind.kind))) return;
  throw new Refusal(`The port ${state.id} has this name, but belongs to ${state.device_owner}.`);
}

function refuseImmutable({ kind }: Declared, id: string, { changes }: Comparison, fields: readonly string[]): void {
  if (fields.length === 0) return;
  const details = describeChanges(changes.filter(({ field }) => fields.includes(field)));
  const problem = `The ${kind.kind} ${id} cannot take the declared ${fields.join(", ")}, and is never replaced`;
  throw new Refusal(`${problem}${details && `: ${details}`}.`);
}

function toDelete(context: PlanContext, declared: Declared, config: Values, found: Finding, stored: Stored): Finding {
  const { fields } = declared.definition;
  const comparison = compare(declared, config, stored, context.reader.connection.env);
  // A namesake under another parent is somebody else's. An optional reference, such as a volume's image, is no parent.
  const isParent = (name: string): boolean =>
    fields[name]?.spec.ref !== undefined && fields[name].spec.mode !== "optional";
  refuseImmutable(declared, String(stored.state.id), comparison, comparison.immutable.filter(isParent));
  // How to delete it, such as `force_delete`, is told only by the declaration.
  const told = Object.fromEntries(comparison.unchecked.map((name) => [name, config[name] ?? null]));
  const state = { ...comparison.stored?.state, ...told };
  return { ...found, action: "delete", status: "planned", stored: { ...stored, state } };
}

function toAwait(found: Finding, { state }: Stored, status: string): Finding {
  const values = mapValues(state, (value) => (isBlank(value) ? UNKNOWN : value));
  const changes = [{ field: "status", before: status, after: "settled", sensitive: false }];
  return { ...found, action: "update", status: "planned", changes, values };
}

function toValidate({ lifecycle }: Declared, found: Finding, { changes, unchecked }: Comparison): Finding {
  const compared = { ...found, changes, unchecked };
  if (changes.length === 0) return compared;
  const difference = `It differs from its declaration: ${describeChanges(changes)}.`;
  if (lifecycle === "exists-and-validates") return { ...compared, status: "refused", error: difference };
  return { ...compared, warnings: [...found.warnings, difference] };
}

async function toUpdate(
  context: PlanContext,
  declared: Declared,
  id: string,
  found: Finding,
  comparison: Comparison,
): Promise<Finding> {
  refuseImmutable(declared, id, comparison, comparison.immutable);
  const { changes, unchecked, change, stored } = comparison;
  const strayRules = await strayDefaultRules(
    context,
    declared,
    id,
    change.config,
    context.dependants.get(declared) ?? [],
  );
  const stray =
    strayRules.length > 0 ? [{ field: "default_rules", before: strayRules, after: [], sensitive: false }] : [];
  return {
    ...found,
    ...(changes.length + stray.length > 0 && { action: "update", status: "planned" }),
    ...(changes.length > 0 && { change, stored, values: change.planned }),
    changes: [...changes, ...stray],
    warnings: [...found.warnings, ...comparison.warnings],
    unchecked,
    strayRules,
  };
}

/** An object that is not the stack's is used only as it is. */
function unlessWritten({ kind }: Declared, { id, owner }: Found, finding: Finding): Finding {
  if (finding.action === "none") return finding;
  const subject = `The ${kind.kind} ${id}`;
  const difference = `differs from its declaration: ${describeChanges(finding.changes)}.`;
  const error =
    owner === undefined
      ? `${subject} lacks this stack's mark, and ${difference} To make it the stack's own, ${adoptAdvice(kind)}.`
      : `${subject} belongs to ${describeStack(owner)}, and ${difference}`;
  return { ...finding, action: "none", status: "refused", error };
}

const adoptAdvice = ({ parents }: Kind): string =>
  `${parents ? `declare the object in its ${parents.join(" or ")} and ` : ""}run with --adopt`;

function toMark({ ownership }: PlanContext, { id, owner }: Found, finding: Finding): Finding {
  ownership.adopted.add(id);
  const before = owner === ownership.stack ? "(unfinished)" : (owner ?? null);
  const changes = [{ field: "stack", before, after: ownership.stack, sensitive: false }, ...finding.changes];
  return { ...finding, action: "update", status: "planned", changes, needsMark: true };
}

/** A stack that has gained or lost its name would otherwise make everything twice without a word. */
function renameWarnings({ ownership }: PlanContext, others: readonly string[]): string[] {
  const former = others.find((other) => other === UNNAMED || ownership.stack === UNNAMED);
  if (former === undefined) return [];
  return [`One like it belongs to ${describeStack(former)}. If that is this stack, run with --adopt-from ${former}.`];
}

async function whenAbsent(
  context: PlanContext,
  declared: Declared,
  config: Values,
  warnings: string[],
): Promise<Finding> {
  const { kind, lifecycle, mayWrite } = declared;
  const { ownership } = context;
  if (context.destroying || lifecycle === "ignore") return NOTHING;
  if (!mayWrite) throw new Refusal(`It does not exist, and its life cycle is ${lifecycle}.`);
  const { changes, change, ...comparison } = compareWithNothing(declared, config, context.reader.connection.env);
  if (kind.parents && (await ownership.ownerOfParents(kind, config)) !== ownership.stack) {
    throw new Refusal(
      `A ${kind.kind} can be added only to the stack's own objects. To allow it, ${adoptAdvice(kind)}.`,
    );
  }
  const planned = { action: "create", status: "planned", changes, change, values: change.planned } as const;
  return { ...NOTHING, ...planned, warnings: [...warnings, ...comparison.warnings] };
}

/** Reads the object that was found, if any, and decides what it needs. */
export async function planObject(
  context: PlanContext,
  declared: Declared,
  config: Values,
  match: Match,
): Promise<Finding> {
  const { definition, kind, lifecycle, mayWrite } = declared;
  const { found: candidate, others } = match;
  const warnings = check(declared, config);
  if (!candidate) return whenAbsent(context, declared, config, [...warnings, ...renameWarnings(context, others)]);
  const { id, importId = id, known, failure, pending, owner } = candidate;
  const { state, privateState, diagnostics } = await importObject(definition, context.reader, importId, known);
  const stored = state && { state, privateState };
  const mark = context.ownership.markFor(owner);
  const found = withDiagnostics(
    declared,
    { ...NOTHING, warnings, candidate, mark, stored, values: state },
    diagnostics,
  );
  if (!stored || !isSound(found) || lifecycle === "ignore") return found;
  if (mayWrite) refuseServicePort(context, declared, config, stored);
  const isOwn = mayWrite && mark === "own";
  if (context.destroying) return isOwn ? toDelete(context, declared, config, found, stored) : found;
  const adopts = mayWrite && context.ownership.mayAdopt(kind, owner);
  if (failure) return { ...found, status: "failed", error: failure, warnings };
  const marking = (finding: Finding): Finding =>
    adopts || tokenOn(candidate) ? toMark(context, candidate, finding) : finding;
  if (pending && (isOwn || adopts)) return marking(toAwait(found, stored, pending.status));
  const comparison = compare(declared, config, stored, context.reader.connection.env);
  if (!mayWrite) return toValidate(declared, found, comparison);
  const wanted = await toUpdate(context, declared, id, found, comparison);
  return isOwn || adopts ? marking(wanted) : unlessWritten(declared, candidate, wanted);
}
