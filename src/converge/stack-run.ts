import { Account } from "../cloud/account.ts";
import type { Connection } from "../cloud/connection.ts";
import { unlessFailed } from "../cloud/errors.ts";
import { holdsUnknown } from "../schema/values.ts";
import { type ApplyContext, applyObject, deleteObject } from "./apply-object.ts";
import type { DeclaredObject } from "./declaration.ts";
import { Finder, keysOf, objectKeyOf } from "./finder.ts";
import { type Edges, edgesOf, reversed, walk } from "./graph.ts";
import { declaredTexts, locate } from "./locate.ts";
import { markOf } from "./marks.ts";
import type { RunOptions } from "./options.ts";
import { Ownership, type OwnershipOptions } from "./ownership.ts";
import { type PlanContext, planObject, resolvedConfig } from "./plan-object.ts";
import { planPruning, prunedInside } from "./prune.ts";
import { Records } from "./records.ts";
import type { ProgressEvent, Report } from "./report.ts";
import { objectReport, report } from "./reporting.ts";
import { isOk, NO_CHANGE, type ObjectResult, Refusal, withError } from "./result.ts";
import { refuseDuplicate, validateStack } from "./validate-stack.ts";

const RECORDS_TIMEOUT_MS = 5 * 60_000;
/** An object that has just been made still gets its record after an interrupt, if that takes no longer than this. */
const LAST_RECORD_MS = 10_000;

export interface RunSettings extends Pick<RunOptions, "signal" | "onEvent">, OwnershipOptions {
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
  readonly #edges: Map<DeclaredObject, ReadonlySet<DeclaredObject>>;
  readonly #context: ApplyContext;
  readonly #settings: RunSettings;
  /** The declaration of each key and of each existing object, to detect duplicates. */
  readonly #declarations = new Map<string, DeclaredObject>();
  #cleanup: (() => Promise<void>) | undefined;

  constructor(objects: readonly DeclaredObject[], settings: RunSettings) {
    const { connection, projectId, signal, operation, stack } = settings;
    this.#results = validateStack(objects);
    this.#objects = [...objects];
    this.#edges = new Map(edgesOf(objects));
    this.#settings = settings;
    const lists = (): Pick<PlanContext, "reader" | "finder"> => {
      const reader = new Account(connection, signal, { readOnly: true });
      return { reader, finder: new Finder(reader, projectId) };
    };
    const { reader, finder } = lists();
    const recorder = new Account(connection, signal && delayed(signal, LAST_RECORD_MS));
    const loadRecords = (): Promise<Records> =>
      Records.load(reader.begin(undefined, RECORDS_TIMEOUT_MS), () => recorder.begin(undefined, RECORDS_TIMEOUT_MS));
    const context: PlanContext = {
      reader,
      finder,
      results: this.#results,
      dependants: reversed(this.#edges),
      destroying: operation.endsWith("destroy"),
      texts: declaredTexts(objects),
      ownership: new Ownership(settings, finder, loadRecords),
    };
    const writer = new Account(connection, signal, { tokenPrefix: markOf(stack) });
    this.#context = { ...context, writer, withFreshLists: () => ({ ...context, ...lists() }) };
  }

  get isRefused(): boolean {
    return [...this.#results.values()].some(({ status }) => status === "refused");
  }

  get hasWork(): boolean {
    const isPlanned = [...this.#results.values()].some(({ status }) => status === "planned");
    return isPlanned || (this.#context.destroying && this.#cleanup !== undefined);
  }

  report(): Report {
    return report(this.#settings.operation, this.#objects, this.#results);
  }

  async plan(): Promise<void> {
    const { finder, ownership } = this.#context;
    const prepare = ({ kind, definition }: DeclaredObject): Promise<unknown> =>
      Promise.all([
        finder.prepare(definition),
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
    for (const [pruned, result] of await planPruning(this.#context)) {
      this.#objects.push(pruned);
      this.#edges.set(pruned, new Set(pruned.dependencies));
      this.#setResult("planned", pruned, result);
    }
    this.#cleanup = await ownership.cleanup();
  }

  async write(): Promise<void> {
    // If this fails, a later run removes the stale records.
    if (this.#cleanup && !this.#settings.signal?.aborted) await unlessFailed(this.#cleanup());
    await this.#visitPlanned((declared, planned) => {
      this.#setResult("started", declared, planned);
      return (planned.action === "delete" ? deleteObject : applyObject)(this.#context, declared, planned);
    });
  }

  /** Ends the run without a write. Whatever needed one fails with this error. */
  abandon(error?: unknown): Promise<void> {
    return this.#visitPlanned(() => Promise.reject(error));
  }

  #visitPlanned(work: (declared: DeclaredObject, planned: ObjectResult) => Promise<ObjectResult>): Promise<void> {
    const edges = this.#context.destroying ? reversed(this.#edges) : this.#edges;
    return walk(this.#objects, edges, this.#settings.parallelism, async (declared) => {
      const planned = this.#results.get(declared) ?? NO_CHANGE;
      const held = isOk(planned) && this.#skipIfBlocked(declared, edges, planned);
      if (held) return this.#setResult("finished", declared, held);
      if (planned.status !== "planned") return;
      const done = await work(declared, planned).catch((error: unknown) => withError(declared, planned, error));
      // Other objects may have been written by now, so a refusal counts as a failure.
      this.#setResult("finished", declared, done.status === "refused" ? { ...done, status: "failed" } : done);
    });
  }

  async #plan(declared: DeclaredObject): Promise<ObjectResult> {
    if (declared.lifecycle !== "ignore" || this.#context.dependants.has(declared)) return this.#findAndPlan(declared);
    if (!declared.kind.prunedIn) return NO_CHANGE;
    // It is looked up only so that it is not pruned.
    return this.#findAndPlan(declared).catch((error: unknown) =>
      error instanceof Refusal ? NO_CHANGE : Promise.reject(error),
    );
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
    return planObject(this.#context, declared, config, match);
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
