import { Account } from "../cloud/account.ts";
import type { Connection } from "../cloud/connection.ts";
import { CloudError } from "../cloud/errors.ts";
import { holdsUnknown } from "../schema/values.ts";
import { type ApplyContext, applyObject, deleteObject } from "./apply-object.ts";
import type { DeclaredObject } from "./declaration.ts";
import { Finder, keysOf, objectKeyOf } from "./finder.ts";
import { Fingerprints } from "./fingerprint.ts";
import { type Edges, edgesOf, reversed, walk } from "./graph.ts";
import { heldByOthers } from "./held.ts";
import { declaredTexts, locate } from "./locate.ts";
import { markOf } from "./marks.ts";
import type { RunOptions } from "./options.ts";
import { Ownership, type OwnershipOptions } from "./ownership.ts";
import { type PlanContext, planObject, resolvedConfig } from "./plan-object.ts";
import { planRoll } from "./plan-roll.ts";
import { refusalsOf } from "./preflight.ts";
import { planPruning } from "./prune.ts";
import { RecordUpkeep } from "./record-upkeep.ts";
import { Records } from "./records.ts";
import type { ProgressEvent, Report } from "./report.ts";
import { objectReport, report } from "./reporting.ts";
import { isOk, NO_CHANGE, type ObjectResult, withError } from "./result.ts";
import { finishRoll, rollObject, stagesOf } from "./roll.ts";
import { findUndeclared, prunedInside } from "./undeclared.ts";
import { refuseDuplicate, validateStack } from "./validate-stack.ts";

const RECORDS_TIMEOUT_MS = 5 * 60_000;
/** An object that has just been made still gets its record after an interrupt, if that takes no longer than this. */
const LAST_RECORD_MS = 10_000;
/** A stack deletes in order, so what blocks a delete is rarely on its way out. The cloud gets only a moment. */
const IN_USE_WAIT_MS = { usual: 3000, least: 500 };
const NO_RECORDS = "This login may not keep records, so a kind that the file drops altogether will not be pruned.";

export interface RunSettings extends RunOptions, OwnershipOptions {
  readonly operation: Report["operation"];
  readonly connection: Connection;
  readonly projectId: string | undefined;
  readonly parallelism: number;
}

function delayed(signal: AbortSignal, delayMs: number): AbortSignal {
  const later = new AbortController();
  // The listener lives on a derived signal, so that the caller's does not collect one for each run.
  const derived = AbortSignal.any([signal]);
  const start = (): void => void setTimeout(() => later.abort(derived.reason), delayMs).unref();
  if (derived.aborted) start();
  else derived.addEventListener("abort", start);
  return later.signal;
}

/** One plan of a stack, and the writes that may follow it. */
export class StackRun {
  readonly #results: Map<DeclaredObject, ObjectResult>;
  /** The declarations, and after the plan also the objects to prune. */
  readonly #objects: DeclaredObject[];
  readonly #declared: readonly DeclaredObject[];
  #edges: Edges;
  /** The deletes that wait for the whole of a roll. */
  #last: ReadonlySet<DeclaredObject> = new Set();
  readonly #context: ApplyContext;
  readonly #settings: RunSettings;
  /** The declaration of each key and of each existing object, to detect duplicates. */
  readonly #declarations = new Map<string, DeclaredObject>();
  #upkeep: RecordUpkeep | undefined;

  constructor(objects: readonly DeclaredObject[], settings: RunSettings) {
    const { connection, projectId, signal, operation, stack } = settings;
    this.#results = validateStack(objects);
    this.#objects = [...objects];
    this.#declared = objects;
    this.#edges = edgesOf(objects);
    this.#settings = settings;
    const texts = declaredTexts(objects);
    const lists = (created = new Set<string>()): Pick<PlanContext, "reader" | "finder"> => {
      const reader = new Account(connection, signal, { readOnly: true });
      return { reader, finder: new Finder(reader, projectId, { stack, declared: texts, created }) };
    };
    const created = new Set<string>();
    const { reader, finder } = lists(created);
    const recorder = new Account(connection, signal && delayed(signal, LAST_RECORD_MS));
    const loadRecords = (): Promise<Records> =>
      Records.load(reader.begin(undefined, RECORDS_TIMEOUT_MS), () => recorder.begin(undefined, RECORDS_TIMEOUT_MS));
    const context: PlanContext = {
      reader,
      finder,
      results: this.#results,
      dependants: reversed(this.#edges),
      destroying: operation.endsWith("destroy"),
      texts,
      ownership: new Ownership(settings, finder, loadRecords, created),
      fingerprints: new Fingerprints(projectId, stack),
      options: settings,
    };
    const writer = new Account(connection, signal, { tokenPrefix: markOf(stack) });
    writer.deletes.inUseWaitMs = Math.max(connection.scaled(IN_USE_WAIT_MS.usual), IN_USE_WAIT_MS.least);
    this.#context = { ...context, writer, withFreshLists: () => ({ ...context, ...lists() }) };
  }

  get isRefused(): boolean {
    return [...this.#results.values()].some(({ status }) => status === "refused");
  }

  get hasWork(): boolean {
    const isPlanned = [...this.#results.values()].some(({ status }) => status === "planned");
    return isPlanned || (this.#context.destroying && this.#upkeep?.hasObsolete === true);
  }

  report(): Report {
    return report(this.#settings.operation, this.#objects, this.#results);
  }

  async plan(): Promise<void> {
    const { finder, ownership } = this.#context;
    const prepare = ({ kind, args, mayWrite }: DeclaredObject): Promise<unknown> =>
      Promise.all([
        finder.lists.prepare(kind, args, mayWrite),
        ...[kind, ...prunedInside(kind)].map((each) => ownership.prepare(each)),
      ]);
    const sought = this.#objects.filter((each) => each.lifecycle !== "ignore" && !this.#results.has(each));
    const visit = async (declared: DeclaredObject): Promise<void> => {
      const result =
        this.#results.get(declared) ??
        this.#skipIfBlocked(declared, this.#edges, NO_CHANGE) ??
        (await this.#plan(declared).catch((error: unknown) => withError(declared, NO_CHANGE, error)));
      this.#setResult("planned", declared, result);
    };
    const lists = new Map(sought.map((each) => [each, prepare(each)]));
    await walk(this.#objects, this.#edges, this.#settings.parallelism, visit, lists);
    if (ownership.prunes) await ownership.records().catch(() => {});
    const findings = await findUndeclared(this.#context);
    const { results, edges, last } = await planPruning(this.#context, this.#edges, findings);
    [this.#edges, this.#last] = [edges, last];
    for (const [pruned, result] of results) {
      this.#objects.push(pruned);
      this.#setResult("planned", pruned, result);
    }
    for (const [held, result] of heldByOthers(this.#results)) this.#setResult("planned", held, result);
    if (this.#settings.preflight !== false && !this.isRefused) {
      for (const [declared, error] of await refusalsOf(this.#context))
        this.#setResult("planned", declared, {
          ...(this.#results.get(declared) ?? NO_CHANGE),
          status: "refused",
          error,
        });
    }
    this.#upkeep = await RecordUpkeep.open(this.#context, findings);
  }

  async write(): Promise<void> {
    const { signal } = this.#settings;
    let keepsRecords = true;
    try {
      if (this.#upkeep && !signal?.aborted) keepsRecords = await this.#upkeep.beforeWrites();
    } catch (error) {
      return this.abandon(error);
    }
    for (const stage of stagesOf(this.#context, this.#objects, this.#edges, this.#last)) {
      await this.#visitPlanned(stage, (declared, planned) => this.#writeObject(declared, planned));
      await Promise.all(stage.map((each) => this.#finishRoll(each, stage)));
    }
    if (!keepsRecords) this.#warn(NO_RECORDS);
    else if (!signal?.aborted) await this.#upkeep?.afterWrites();
  }

  /** Ends the run without a write. Whatever needed one fails with this error. */
  abandon(error?: unknown): Promise<void> {
    return this.#visitPlanned(this.#objects, () => Promise.reject(error));
  }

  async #writeObject(declared: DeclaredObject, planned: ObjectResult): Promise<ObjectResult> {
    const failed = planned.roll?.deletes ? this.#firstFailure(this.#declared) : undefined;
    if (failed) return { ...planned, status: "skipped", error: `The roll stopped at ${failed.handle.label}.` };
    this.#setResult("started", declared, planned);
    const write = planned.roll ? rollObject : planned.action === "delete" ? deleteObject : applyObject;
    return write(this.#context, declared, planned);
  }

  /** A server of a roll is finished only once the rest of its stage is, and it is healthy. */
  async #finishRoll(declared: DeclaredObject, stage: readonly DeclaredObject[]): Promise<void> {
    const result = this.#results.get(declared);
    if (!result?.roll || result.status !== "done") return;
    try {
      const failed = this.#firstFailure(stage.filter((each) => this.#edges.get(each)?.has(declared)));
      if (failed) throw new CloudError(`Its health was not checked, since ${failed.handle.label} is not in place.`);
      await finishRoll(this.#context, declared, result);
      this.#setResult("finished", declared, result);
    } catch (error) {
      this.#setResult("finished", declared, withError(declared, result, error));
    }
  }

  #firstFailure(objects: readonly DeclaredObject[]): DeclaredObject | undefined {
    const having = (status: ObjectResult["status"]): DeclaredObject | undefined =>
      objects.find((each) => this.#results.get(each)?.status === status);
    return having("failed") ?? having("skipped");
  }

  /** A warning about the whole run goes with its first write. */
  #warn(warning: string): void {
    const [declared, result] = [...this.#results].find(([, { action }]) => action !== "none") ?? [];
    if (declared && result) this.#results.set(declared, { ...result, warnings: [...result.warnings, warning] });
  }

  #visitPlanned(
    objects: readonly DeclaredObject[],
    work: (declared: DeclaredObject, planned: ObjectResult) => Promise<ObjectResult>,
  ): Promise<void> {
    const edges = this.#context.destroying ? reversed(this.#edges) : this.#edges;
    return walk(objects, edges, this.#settings.parallelism, async (declared) => {
      const planned = this.#results.get(declared) ?? NO_CHANGE;
      const skipped = isOk(planned) && this.#skipIfBlocked(declared, edges, planned);
      if (skipped) return this.#setResult("finished", declared, skipped);
      if (planned.status !== "planned") return;
      const done = await work(declared, planned).catch((error: unknown) => withError(declared, planned, error));
      if (done.roll && done.status === "done") return void this.#results.set(declared, done);
      // Other objects may have been written by now, so a refusal counts as a failure.
      this.#setResult("finished", declared, done.status === "refused" ? { ...done, status: "failed" } : done);
    });
  }

  async #plan(declared: DeclaredObject): Promise<ObjectResult> {
    const { dependants, ownership } = this.#context;
    if (declared.lifecycle !== "ignore" || dependants.has(declared)) return this.#findAndPlan(declared);
    if (!declared.kind.prunedIn && !ownership.prunes) return NO_CHANGE;
    // It is looked up only so that it is not pruned.
    return this.#findAndPlan(declared).catch((error: unknown) => {
      if (!(error instanceof CloudError)) throw error;
      const warning = `It cannot be told from others, so no ${declared.kind.kind} is pruned. ${error.message}`;
      return { ...NO_CHANGE, isUnidentified: true, warnings: [warning] };
    });
  }

  async #findAndPlan(declared: DeclaredObject): Promise<ObjectResult> {
    const { definition } = declared;
    const config = await resolvedConfig(this.#context, declared);
    const match = await locate(this.#context, declared, config);
    const { found } = match;
    if (found) {
      refuseDuplicate(
        this.#declarations,
        JSON.stringify([definition.type, found.importId ?? found.id, found.known]),
        declared,
      );
    } else if (!keysOf(definition, config)[0].names.some((name) => holdsUnknown(config[name]))) {
      refuseDuplicate(this.#declarations, objectKeyOf(definition, config), declared);
    }
    const result = await planObject(this.#context, declared, config, match);
    return { ...(await planRoll(this.#context, declared, config, result)), config };
  }

  #skipIfBlocked(declared: DeclaredObject, edges: Edges, result: ObjectResult): ObjectResult | undefined {
    const obstacle = [...(edges.get(declared) ?? [])].find((each) => !isOk(this.#results.get(each) ?? NO_CHANGE));
    const interrupted = this.#settings.signal?.aborted && (result === NO_CHANGE || result.status === "planned");
    if (interrupted) return { ...result, status: "skipped", error: "The run was interrupted." };
    return obstacle && { ...result, status: "skipped", error: `It waits for ${obstacle.handle.label}.` };
  }

  #setResult(type: ProgressEvent["type"], declared: DeclaredObject, result: ObjectResult): void {
    this.#results.set(declared, result);
    // Events end up in logs, so only the report holds secrets.
    this.#settings.onEvent?.({ type, object: { ...objectReport(declared, result), secrets: {} } });
  }
}
