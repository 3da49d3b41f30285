// Replaces outdated servers, a few at a time. For each:
// 1. Check again that its successor can be made, and record that the roll has begun with it.
// 2. Drain it, delete it, and create the successor.
// 3. Once all that refers to the successor is in place, check its health and remove the record.
// A run that finds such a record goes on with that server before it takes down another.
import { CloudError } from "../cloud/errors.ts";
import { unlessAborted } from "../cloud/http/waiting.ts";
import { hasErrors } from "../lifecycle/diagnostic.ts";
import { timeoutOf } from "../lifecycle/run.ts";
import { destroy } from "../lifecycle/write.ts";
import { type ApplyContext, applyObject, createObject } from "./apply-object.ts";
import { compare } from "./compare.ts";
import type { DeclaredObject } from "./declaration.ts";
import type { Edges } from "./graph.ts";
import type { RollHooks } from "./options.ts";
import { outdatedIn } from "./outdated.ts";
import { type PlanContext, resolvedConfig } from "./plan-object.ts";
import { planSuccessor, rollRecordsOf } from "./plan-roll.ts";
import { objectReport } from "./reporting.ts";
import { isOk, type ObjectResult, withDiagnostics } from "./result.ts";

/**
 * Splits the objects into groups that are written one after the other. The first holds all that waits for no server of
 * the roll. Each further one holds the servers that go down together, and what refers to them.
 */
export function stagesOf(
  { results, options }: PlanContext,
  objects: readonly DeclaredObject[],
  edges: Edges,
  last: ReadonlySet<DeclaredObject>,
): DeclaredObject[][] {
  const rolled = (resumes: boolean): DeclaredObject[] =>
    objects.filter((each) => results.get(each)?.roll?.resumes === resumes);
  const servers = [...rolled(true), ...rolled(false)];
  if (servers.length === 0) return [[...objects]];
  const turnOf = (place: number): number => Math.floor(place / (options.maxUnavailable ?? 1)) + 1;
  const end = turnOf(servers.length - 1) + 1;
  const known = new Map<DeclaredObject, number>();
  const stageOf = (declared: DeclaredObject): number => {
    const own = last.has(declared) ? end : servers.includes(declared) ? turnOf(servers.indexOf(declared)) : 0;
    const stage = known.get(declared) ?? Math.max(own, ...[...(edges.get(declared) ?? [])].map(stageOf));
    known.set(declared, stage);
    return stage;
  };
  return Array.from({ length: end + 1 }, (_, stage) => objects.filter((each) => stageOf(each) === stage));
}

async function callHook(
  { options }: PlanContext,
  name: keyof RollHooks,
  declared: DeclaredObject,
  result: ObjectResult,
): Promise<void> {
  const { signal } = options;
  signal?.throwIfAborted();
  const call = async (): Promise<unknown> =>
    options[name]?.({ ...objectReport(declared, result), secrets: {} }, signal);
  const verdict = await unlessAborted(call(), signal).catch((error: unknown) => {
    throw new CloudError(`${name} failed: ${error instanceof Error ? error.message : String(error)}`);
  });
  if (verdict === false) throw new CloudError(`${name} gave false.`);
}

/** Replaces a server, or goes on with one that an earlier run has replaced. */
export async function rollObject(
  context: ApplyContext,
  declared: DeclaredObject,
  planned: ObjectResult,
): Promise<ObjectResult> {
  const { definition, kind } = declared;
  const { ownership, writer } = context;
  const { existing, stored, roll, action, changes } = planned;
  if (!roll?.deletes || !existing || !stored) {
    const done = await applyObject(context, declared, planned);
    return isOk(done) ? { ...done, action, changes, roll } : done;
  }
  const config = await resolvedConfig(context, declared);
  const comparison = compare(declared, config, stored, writer.connection.env);
  const outdated = await outdatedIn(context.fingerprints, declared, config, { existing, stored, comparison });
  // A value that the plan did not know may have turned out the same.
  if (outdated.changes.length === 0 && planned.outdated?.length) return applyObject(context, declared, planned);

  const { change } = await planSuccessor(context.withFreshLists(), declared, config, stored);
  await (await ownership.records()).add(ownership.stack, rollRecordsOf(declared, config).slice(0, 1));
  await callHook(context, "drain", declared, planned);
  // The cloud does not store options such as `stop_before_destroy`, so they come from the declaration.
  const settings = Object.entries(config).filter(
    ([name, value]) => value !== null && (name === "timeouts" || definition.fields[name]?.spec.providerOnly),
  );
  const state = { ...stored.state, ...Object.fromEntries(settings) };
  const { diagnostics } = await destroy(definition, writer, { ...stored, state });
  if (hasErrors(diagnostics)) return withDiagnostics(declared, planned, diagnostics);
  ownership.replaced.add(existing.id);
  await kind.replaceable?.released(writer.begin(undefined, timeoutOf(definition.timeouts, config, "delete")), stored);
  const successor = { ...planned, existing: undefined, stored: undefined, outdated: [] };
  const done = await createObject(context, declared, successor, change);
  return isOk(done) ? { ...done, action, changes, roll } : done;
}

/** Ends a server's part in the roll, if it is healthy. */
export async function finishRoll(context: ApplyContext, declared: DeclaredObject, result: ObjectResult): Promise<void> {
  const { ownership } = context;
  await callHook(context, "checkHealth", declared, result);
  const records = rollRecordsOf(declared, await resolvedConfig(context, declared));
  await (await ownership.records()).remove(ownership.stack, records);
}
