// The objects that a stack made inside a declared parent, and no longer declares.

import { groupBy } from "../group-by.ts";
import { importObject } from "../lifecycle/read.ts";
import type { Listed } from "../schema/listing.ts";
import { NOT_READ } from "../schema/values.ts";
import { type Declared, declare } from "./declaration.ts";
import { type Finding, isSound, NOTHING, withDiagnostics, withError } from "./finding.ts";
import type { Kind } from "./kinds.ts";
import { UNNAMED } from "./marks.ts";
import { KINDS, kindIn } from "./ownership.ts";
import type { PlanContext } from "./plan-object.ts";

type Entry = [Declared, Finding];

/** The kinds that are pruned inside an object of this kind. */
export const prunedInside = (parent: Kind): Kind[] =>
  KINDS.filter((kind) => kind.prunedIn && kindIn(kind, kind.prunedIn)?.kind === parent.kind);

async function leftoversOf(context: PlanContext, kind: Kind, field: string): Promise<Entry[]> {
  const { findings, ownership } = context;
  const ofKind = (wanted: Kind | undefined): Entry[] =>
    [...findings].filter(([each]) => each.kind.kind === wanted?.kind);
  const siblings = ofKind(kind);
  // A parent that an unnamed stack owns but only looks up was made by another file, whose objects have the same mark.
  const parents = ofKind(kindIn(kind, field)).filter(
    ([{ mayWrite }, found]) =>
      found.stored && isSound(found) && (mayWrite || found.candidate?.owner !== UNNAMED || ownership.stack !== UNNAMED),
  );
  // A declaration that could not be looked up may stand for any of them.
  if (parents.length === 0 || !siblings.every(([, finding]) => isSound(finding))) return [];

  try {
    return await undeclaredIn(context, kind, field, parents, siblings);
  } catch (error) {
    const unknown = declare(kind, {}, { label: `undeclared ${kind.kind}s` }, new Map(), ownership.stack);
    return [[unknown, withError(unknown, NOTHING, error)]];
  }
}

/** Each is deleted after its declared siblings exist, so that a rule's successor is in place before it goes. */
async function undeclaredIn(
  context: PlanContext,
  kind: Kind,
  field: string,
  parents: Entry[],
  siblings: Entry[],
): Promise<Entry[]> {
  const { findings, ownership, finder, reader } = context;
  const { definition } = kind.resource;
  const declaredIds = new Set(siblings.map(([, { candidate }]) => candidate?.id));
  const undeclared = (await finder.all(definition)).filter(({ id }) => !declaredIds.has(id));
  const byParent = groupBy(undeclared, ({ values }) => String(values[field]));
  const earlier = new Map([...findings.keys()].map((each) => [each.handle, each]));
  const leftover = async (parent: Declared, found: Listed): Promise<Entry[]> => {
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
      candidate: { ...found, owner },
      stored,
    } as const;
    return [[declared, withDiagnostics(declared, { ...NOTHING, ...planned }, diagnostics)]];
  };
  const entries = parents.flatMap(([parent, { candidate }]) =>
    (byParent.get(candidate?.id ?? "") ?? []).map((found) => leftover(parent, found)),
  );
  return (await Promise.all(entries)).flat();
}

/** A declaration for each leftover, with the plan to delete it. */
export async function findLeftovers(context: PlanContext): Promise<Entry[]> {
  const entries = KINDS.map((kind) => (kind.prunedIn ? leftoversOf(context, kind, kind.prunedIn) : []));
  return (await Promise.all(entries)).flat();
}
