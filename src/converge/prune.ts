// Plans the deletion of the objects that a stack created inside a declared parent, and no longer declares.
// 1. For each kind with `prunedIn`, list the objects in the declared parents.
// 2. Keep those that the stack owns and that no declaration matched.
// 3. Give each a declaration of its own, so that it is deleted and reported like any other object.

import { groupBy } from "../group-by.ts";
import { importObject } from "../lifecycle/read.ts";
import type { Kind } from "../schema/kind.ts";
import type { Listed } from "../schema/listing.ts";
import { NOT_READ } from "../schema/values.ts";
import { KINDS } from "../services/converge.ts";
import { type DeclaredObject, declare } from "./declaration.ts";
import { UNNAMED } from "./marks.ts";
import { kindIn } from "./ownership.ts";
import type { PlanContext } from "./plan-object.ts";
import { isOk, NO_CHANGE, type ObjectResult, withDiagnostics, withError } from "./result.ts";

type Entry = [DeclaredObject, ObjectResult];

/** The kinds that are pruned inside an object of this kind. */
export const prunedInside = (parent: Kind): Kind[] =>
  KINDS.filter((kind) => kind.prunedIn && kindIn(kind, kind.prunedIn)?.kind === parent.kind);

async function pruneKind(context: PlanContext, kind: Kind, field: string): Promise<Entry[]> {
  const { results, ownership } = context;
  const ofKind = (wanted: Kind | undefined): Entry[] =>
    [...results].filter(([each]) => each.kind.kind === wanted?.kind);
  const siblings = ofKind(kind);
  // All unnamed stacks share one mark. If this one only looks a parent up, the children may be another file's.
  const parents = ofKind(kindIn(kind, field)).filter(
    ([{ mayWrite }, found]) =>
      found.stored && isOk(found) && (mayWrite || found.existing?.owner !== UNNAMED || ownership.stack !== UNNAMED),
  );
  // If a declaration of this kind could not be planned, any of the objects might be its match, so none is deleted.
  if (parents.length === 0 || !siblings.every(([, result]) => isOk(result))) return [];

  try {
    return await undeclaredIn(context, kind, field, parents, siblings);
  } catch (error) {
    const unknown = declare(kind, {}, { label: `undeclared ${kind.kind}s` }, new Map(), ownership.stack);
    return [[unknown, withError(unknown, NO_CHANGE, error)]];
  }
}

/** Each is deleted after the declared objects of its parent are written, so that its replacement exists first. */
async function undeclaredIn(
  context: PlanContext,
  kind: Kind,
  field: string,
  parents: Entry[],
  siblings: Entry[],
): Promise<Entry[]> {
  const { results, ownership, finder, reader } = context;
  const { definition } = kind.resource;
  const declaredIds = new Set(siblings.map(([, { existing }]) => existing?.id));
  const undeclared = (await finder.all(definition)).filter(({ id }) => !declaredIds.has(id));
  const byParent = groupBy(undeclared, ({ values }) => String(values[field]));
  const earlier = new Map([...results.keys()].map((each) => [each.handle, each]));
  const planDelete = async (parent: DeclaredObject, found: Listed): Promise<Entry[]> => {
    const owner = await ownership.ownerOf(kind, found);
    if (owner !== ownership.stack) return [];
    const shown = Object.entries(found.values).filter(([, value]) => value !== NOT_READ && value !== 0);
    const args = { ...Object.fromEntries(shown), [field]: parent.handle };
    const writers = siblings.filter(
      ([, { status, values }]) => status === "planned" && values?.[field] === found.values[field],
    );
    const declared = declare(
      kind,
      args,
      { dependsOn: writers.map(([{ handle }]) => handle) },
      earlier,
      ownership.stack,
    );
    const { state, privateState, diagnostics } = await importObject(
      declared.definition,
      reader,
      found.importId ?? found.id,
    );
    const stored = state && { state, privateState };
    const planned = {
      action: "delete",
      status: "planned",
      mark: "own",
      existing: { ...found, owner },
      stored,
    } as const;
    return [[declared, withDiagnostics(declared, { ...NO_CHANGE, ...planned }, diagnostics)]];
  };
  const entries = parents.flatMap(([parent, { existing }]) =>
    (byParent.get(existing?.id ?? "") ?? []).map((found) => planDelete(parent, found)),
  );
  return (await Promise.all(entries)).flat();
}

/** A declaration for each object to prune, with the plan to delete it. */
export async function planPruning(context: PlanContext): Promise<Entry[]> {
  const entries = KINDS.map((kind) => (kind.prunedIn ? pruneKind(context, kind, kind.prunedIn) : []));
  return (await Promise.all(entries)).flat();
}
