// Finds the objects that a stack owns and no longer declares, with as few requests as prove that there are no more.
// - A kind with a mark is searched only if the stack has used it. Where the service cannot filter by the mark, the
//   project is listed only if the kind's declarations have changed since it was last pruned.
// - A kind with records is listed only if a record matches no declaration.
// - Rules are also sought in the declared groups. That is all that a stack with no name prunes.
import pLimit from "p-limit";
import { unlessFailed } from "../cloud/errors.ts";
import { groupBy } from "../group-by.ts";
import type { Kind } from "../schema/kind.ts";
import type { Listed } from "../schema/listing.ts";
import { KINDS } from "../services/converge.ts";
import type { DeclaredObject } from "./declaration.ts";
import { UNNAMED } from "./marks.ts";
import { isRecorded, kindIn } from "./ownership.ts";
import type { PlanContext } from "./plan-object.ts";
import { prunedRecord, usesRecord } from "./record-names.ts";
import { isOk, type ObjectResult } from "./result.ts";

export const READS_AT_ONCE = 16;

export type Entry = [DeclaredObject, ObjectResult];

/** What the search of one kind gave. */
export interface Findings {
  readonly kind: Kind;
  readonly declared: readonly DeclaredObject[];
  /** The stack has no further object of this kind. */
  readonly isComplete: boolean;
  readonly undeclared: readonly Listed[];
  /** The records of objects that are gone. */
  readonly stale: readonly string[];
  readonly error?: unknown;
}

/** The kinds that are pruned inside an object of this kind. */
export const prunedInside = (parent: Kind): Kind[] =>
  KINDS.filter((kind) => kind.prunedIn && kindIn(kind, kind.prunedIn)?.kind === parent.kind);

/** Whether one request gives every object of the kind that carries the mark. */
export const isFilteredByMark = ({ filters }: Kind): boolean => filters?.marked !== undefined && !filters.collection;

export const entriesOf = ({ results }: PlanContext, kind: Kind | undefined): Entry[] =>
  [...results].filter(([each]) => each.kind.kind === kind?.kind);

async function inDeclaredParents(context: PlanContext, kind: Kind, field: string): Promise<Listed[]> {
  const { finder, ownership } = context;
  // All unnamed stacks share one mark. If this one only looks a parent up, the children may be another file's.
  const parents = entriesOf(context, kindIn(kind, field)).filter(
    ([{ mayWrite }, found]) =>
      found.stored && isOk(found) && (mayWrite || found.existing?.owner !== UNNAMED || ownership.prunes),
  );
  const lists = parents.map(async ([{ mayWrite }, { existing }]) => {
    const isInside = ({ values }: Listed): boolean => values[field] === existing?.id;
    const marked = mayWrite ? (await finder.lists.marked(kind))?.filter(isInside) : undefined;
    if (marked?.length) return marked;
    return (await finder.lists.withKey(kind, [field], { [field]: existing?.id })).filter(isInside);
  });
  return (await Promise.all(lists)).flat();
}

async function withMark(context: PlanContext, kind: Kind, entries: readonly Entry[]): Promise<Listed[]> {
  const { finder, ownership, results } = context;
  const held = (await ownership.records()).of(ownership.stack);
  // A stack whose login may keep no records has only its file to go by.
  const isUnrecorded =
    !KINDS.some((each) => held.includes(usesRecord(each))) &&
    [...results.values()].some(({ mark }) => mark === "own") &&
    entries.some(([{ mayWrite }, { action, mark }]) => mayWrite && (mark === "own" || action === "create"));
  if (!held.includes(usesRecord(kind)) && !isUnrecorded) return [];
  if (isFilteredByMark(kind)) return (await finder.lists.marked(kind)) ?? [];
  const declared = entries.map(([each]) => each);
  const isPruned = held.includes(prunedRecord(kind, declared)) && entries.every(([, { existing }]) => existing);
  return isPruned ? [] : finder.lists.all(kind);
}

async function withRecord(
  { finder, ownership }: PlanContext,
  kind: Kind,
  entries: readonly Entry[],
): Promise<{ live: Listed[]; stale: string[] }> {
  const recordsOf = ({ id, values }: Listed): string[] => ownership.recordsOf(kind, id, values);
  const matched = new Set(entries.flatMap(([, { existing }]) => (existing ? recordsOf(existing) : [])));
  const unmatched = new Set((await ownership.heldRecords(kind)).filter((record) => !matched.has(record)));
  if (unmatched.size === 0) return { live: [], stale: [] };
  const claim = (listed: readonly Listed[]): Listed[] => {
    const found = listed.filter((each) => recordsOf(each).some((record) => unmatched.has(record)));
    for (const record of found.flatMap(recordsOf)) unmatched.delete(record);
    return found;
  };
  const live = claim(await finder.lists.all(kind));
  // An administrator's object may be in another project, as a role assignment often is.
  if (unmatched.size > 0 && !kind.parents) live.push(...claim(await finder.lists.everywhere(kind)));
  return { live, stale: [...unmatched] };
}

async function search(
  context: PlanContext,
  kind: Kind,
  entries: readonly Entry[],
): Promise<Omit<Findings, "kind" | "declared">> {
  const { ownership, finder } = context;
  const { prunes } = ownership;
  // If a declaration of this kind could not be planned, any of the objects might be its match, so none is deleted.
  if (entries.some(([, result]) => !isOk(result) || result.isUnidentified))
    return { isComplete: false, undeclared: [], stale: [] };
  const hasRecords = ownership.hasRecords && (isRecorded(kind) || kind.parents);
  const recording = hasRecords ? withRecord(context, kind, entries) : undefined;
  const [inParents, marked, recorded] = await Promise.all([
    kind.prunedIn ? inDeclaredParents(context, kind, kind.prunedIn) : [],
    prunes && kind.mark ? withMark(context, kind, entries) : [],
    // A stack with no name only tidies its records here, which can wait.
    prunes ? recording : recording && unlessFailed(recording),
  ]);
  // A stack of the same name in another project is another stack.
  const inProject = marked.filter(({ projectId }) => (projectId ?? finder.lists.projectId) === finder.lists.projectId);
  const identity = ({ id, known }: Listed): string => JSON.stringify([id, known ?? {}]);
  const found = [...inParents, ...inProject, ...((prunes && recorded?.live) || [])];
  const candidates = new Map(found.map((each) => [identity(each), each]));
  for (const [, { existing }] of entries) if (existing) candidates.delete(identity(existing));
  const isOwn = async (each: Listed): Promise<Listed[]> =>
    (await ownership.ownerOf(kind, each)) === ownership.stack ? [each] : [];
  const limit = pLimit(READS_AT_ONCE);
  const undeclared = (await Promise.all([...candidates.values()].map((each) => limit(isOwn, each)))).flat();
  return { isComplete: true, undeclared, stale: recorded?.stale ?? [] };
}

export function findUndeclared(context: PlanContext): Promise<Findings[]> {
  const byKind = groupBy([...context.results], ([{ kind }]) => kind.kind);
  return Promise.all(
    KINDS.map(async (kind) => {
      const entries = byKind.get(kind.kind) ?? [];
      const failed = (error: unknown): Omit<Findings, "kind" | "declared"> => ({
        isComplete: false,
        undeclared: [],
        stale: [],
        error,
      });
      return { kind, declared: entries.map(([each]) => each), ...(await search(context, kind, entries).catch(failed)) };
    }),
  );
}
