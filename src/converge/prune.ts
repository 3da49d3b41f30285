// Plans the deletion of the objects that a stack owns and no longer declares.
// 1. Give each a declaration of its own, so that it is deleted and reported like any other object.
// 2. Keep those that hold data or that the file still refers to, and all that they use.
// 3. Order the rest: after the declared objects are written, and each before what it uses.
import { closest } from "fastest-levenshtein";
import pLimit from "p-limit";
import { groupBy } from "../group-by.ts";
import { importObject } from "../lifecycle/read.ts";
import type { Kind } from "../schema/kind.ts";
import type { Listed } from "../schema/listing.ts";
import { isBlank, NOT_READ, type Values } from "../schema/values.ts";
import { canBeRenamed, type DeclaredObject, declare } from "./declaration.ts";
import { type Edges, edgesOf, reversed } from "./graph.ts";
import { kindIn } from "./ownership.ts";
import { deleteSettings, type PlanContext } from "./plan-object.ts";
import { referenceFinder, textsIn } from "./references.ts";
import { isOk, NO_CHANGE, type ObjectResult, withDiagnostics, withError } from "./result.ts";
import { type Entry, entriesOf, type Findings, READS_AT_ONCE } from "./undeclared.ts";

type Results = Map<DeclaredObject, ObjectResult>;

export interface Pruning {
  readonly results: ReadonlyMap<DeclaredObject, ObjectResult>;
  /** The order of all objects, declared or not. A destroy reverses it. */
  readonly edges: Edges;
  /** Those that wait for the whole of a roll. */
  readonly last: ReadonlySet<DeclaredObject>;
}

async function planDelete(context: PlanContext, kind: Kind, found: Listed): Promise<Entry> {
  const { ownership, reader, options } = context;
  const field = kind.prunedIn ?? "";
  const [parent] =
    entriesOf(context, kindIn(kind, field)).find(([, { existing }]) => existing?.id === found.values[field]) ?? [];
  const { state, privateState, diagnostics } = await importObject(
    declare(kind, {}, {}, new Map(), ownership.stack).definition,
    reader,
    found.importId ?? found.id,
    found.known,
  );
  const shown = Object.entries(found.values).filter(
    ([, value]) => value !== NOT_READ && value !== 0 && !isBlank(value),
  );
  const args = { ...Object.fromEntries(shown), ...(parent && { [field]: parent.handle }) };
  const declared = declare(kind, args, {}, new Map(parent && [[parent.handle, parent]]), ownership.stack);
  const stored = state && { state: { ...state, ...deleteSettings(kind, options) }, privateState };
  const existing = { ...found, owner: ownership.stack };
  const planned = { ...NO_CHANGE, action: "delete", status: "planned", mark: "own", existing, stored } as const;
  return [declared, withDiagnostics(declared, planned, diagnostics)];
}

/** One entry for each distinct failure, since records that cannot be read fail the search of every kind. */
function failedSearches({ ownership }: PlanContext, findings: readonly Findings[]): Entry[] {
  const failed = findings.filter(({ error }) => error !== undefined);
  return [...groupBy(failed, ({ error }) => String(error)).values()].flatMap(([first, ...others]) => {
    if (!first) return [];
    const label = `undeclared ${others.length > 0 ? "object" : first.kind.kind}s`;
    const unknown = declare(first.kind, {}, { label }, new Map(), ownership.stack);
    return [[unknown, withError(unknown, NO_CHANGE, first.error)]];
  });
}

/** A link to a server that a roll replaces goes with that server. */
function withoutRolledLinks({ results }: PlanContext, listed: readonly Listed[]): Listed[] {
  const rolled = [...results.values()].flatMap(({ roll, existing }) => (roll?.deletes && existing ? existing.id : []));
  return listed.filter(({ values }) => !textsIn(values).some((text) => rolled.includes(text)));
}

function dataIn({ kind }: DeclaredObject, { stored }: ObjectResult): string | undefined {
  const volumes = (stored && kind.dataVolumes?.(stored)) ?? [];
  if (volumes.length > 0) return `Its delete would take the volume ${volumes.join(", ")} along.`;
  return kind.holdsData ? "It holds data." : undefined;
}

/** Takes the objects that must stay out of the deletes. */
function keepNeeded(context: PlanContext, pruned: Results, uses: Edges): void {
  const { results, options } = context;
  const referredBy = referenceFinder([...pruned.keys()], (each) => pruned.get(each)?.stored?.state);
  const keep = (object: DeclaredObject, change: Partial<ObjectResult>): void => {
    const result = pruned.get(object);
    if (result?.status !== "planned") return;
    pruned.set(object, { ...result, ...change });
    const heldBecause = `It is used by ${object.handle.label}, which stays.`;
    const inTurn = change.action ? { ...change, warnings: [heldBecause] } : { status: "held" as const, heldBecause };
    for (const used of uses.get(object) ?? []) keep(used, inTurn);
  };
  for (const [user, { config }] of results) {
    const warnings = [`It is no longer declared, but stays, since ${user.handle.label} refers to it.`];
    for (const used of referredBy(user, config)) keep(used, { action: "none", status: "done", warnings });
  }
  for (const [object, result] of pruned) {
    const data = options.deleteData ? undefined : dataIn(object, result);
    if (data) keep(object, { status: "held", heldBecause: `${data} Run with --delete-data to delete it.` });
  }
  for (const [user, { outdated, roll, values, stored }] of results) {
    if (!outdated?.length || roll) continue;
    const heldBecause = `It is used by ${user.handle.label}, until --roll replaces that.`;
    // What the comparison does not see stays too, such as the subnets of its network, or an undeclared NIC's.
    const named = referredBy(user, stored?.state);
    const implied = [...(uses.get(user) ?? [])].filter((each) => !named.includes(each));
    for (const used of [...referredBy(user, values), ...implied]) keep(used, { status: "held", heldBecause });
  }
}

/** A misspelt or changed name looks like one object to create and one to delete. */
function warnOfRenames({ results }: PlanContext, pruned: Results): void {
  const created = [...results].filter(([{ args }, { action }]) => action === "create" && typeof args.name === "string");
  const byKind = groupBy(created, ([{ kind }]) => kind.kind);
  for (const [object, result] of pruned) {
    const { name } = object.args;
    const names = byKind.get(object.kind.kind)?.map(([{ args }]) => String(args.name));
    if (!names || typeof name !== "string" || result.action !== "delete" || names.includes(name)) continue;
    const remedy = canBeRenamed(object.kind)
      ? `To rename it instead, give that formerName: ${JSON.stringify(name)}.`
      : "Check the spelling.";
    const warning = `It is no longer declared, and ${JSON.stringify(closest(name, names))} is new. ${remedy}`;
    pruned.set(object, { ...result, warnings: [...result.warnings, warning] });
  }
}

/** The order of an apply. A failure among the declared objects holds back the deletes that wait for them. */
function applyOrder(
  { results }: PlanContext,
  declaredEdges: Edges,
  pruned: Results,
  uses: Edges,
): Omit<Pruning, "results"> {
  const edges = new Map(declaredEdges);
  const last = new Set<DeclaredObject>();
  const users = reversed(uses);
  const writers = [...results].filter(([, result]) => result.status === "planned" || !isOk(result));
  for (const [object, { existing, status }] of pruned) {
    const { prunedIn, exclusiveBy } = object.kind;
    const sharing = (field: string): DeclaredObject[] =>
      writers
        .filter(([{ kind }, { values }]) => kind === object.kind && values?.[field] === existing?.values[field])
        .map(([each]) => each);
    const [successor] = exclusiveBy
      ? sharing(exclusiveBy).filter((each) => results.get(each)?.action === "create")
      : [];
    if (status !== "planned") edges.set(object, new Set());
    else if (successor) {
      edges.set(object, new Set(declaredEdges.get(successor)));
      edges.set(successor, new Set(edges.get(successor)).add(object));
    } else if (prunedIn && object.dependencies.length > 0) {
      // Access that is withdrawn waits only for what takes its place.
      edges.set(object, new Set([...object.dependencies, ...sharing(prunedIn)]));
    } else {
      const prunedUsers = [...(users.get(object) ?? [])].filter((user) => pruned.has(user));
      edges.set(object, new Set([...writers.map(([each]) => each), ...prunedUsers]));
      last.add(object);
    }
  }
  return { edges, last };
}

export async function planPruning(context: PlanContext, edges: Edges, findings: readonly Findings[]): Promise<Pruning> {
  const { results, destroying } = context;
  const limit = pLimit(READS_AT_ONCE);
  const planned = findings.flatMap(({ kind, undeclared }) =>
    withoutRolledLinks(context, undeclared).map((found) => limit(planDelete, context, kind, found)),
  );
  const pruned: Results = new Map([...(await Promise.all(planned)), ...failedSearches(context, findings)]);
  if (pruned.size === 0) return { results: pruned, edges, last: new Set() };

  const all = [...results.keys(), ...pruned.keys()];
  const stateOf = (each: DeclaredObject): Values | undefined => {
    const { stored, imported = stored?.state, existing } = pruned.get(each) ?? results.get(each) ?? {};
    const alsoUses = existing?.row && each.kind.alsoUses?.(existing.row);
    return imported && alsoUses ? { ...imported, alsoUses } : imported;
  };
  const referredBy = referenceFinder(all, stateOf);
  const observed = (user: DeclaredObject): DeclaredObject[] =>
    referredBy(user, stateOf(user)).filter((used) => pruned.has(user) || pruned.has(used));
  const uses = edgesOf(all, new Map(all.map((user) => [user, new Set(observed(user))])));
  if (!destroying) keepNeeded(context, pruned, uses);
  if (destroying) return { results: pruned, edges: uses, last: new Set() };
  warnOfRenames(context, pruned);
  return { results: pruned, ...applyOrder(context, edges, pruned, uses) };
}
