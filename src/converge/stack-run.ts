import { Account } from "../cloud/account.ts";
import type { Connection } from "../cloud/connection.ts";
import { unlessFailed } from "../cloud/errors.ts";
import { holdsUnknown } from "../schema/values.ts";
import { type ApplyContext, converge, remove } from "./apply-object.ts";
import type { Declared } from "./declaration.ts";
import { Finder, identityOf, keysOf } from "./finder.ts";
import { type Finding, isSound, NOTHING, Refusal, withError } from "./finding.ts";
import { type Edges, edgesOf, reversed, walk } from "./graph.ts";
import { findLeftovers, prunedInside } from "./leftovers.ts";
import { declaredTexts, locate } from "./locate.ts";
import { markOf } from "./marks.ts";
import type { RunOptions } from "./options.ts";
import { type Claim, Ownership } from "./ownership.ts";
import { type PlanContext, planObject, resolvedConfig } from "./plan-object.ts";
import { Records } from "./records.ts";
import type { ProgressEvent, Report } from "./report.ts";
import { objectReport, report } from "./reporting.ts";
import { claim, validateStack } from "./validate-stack.ts";

const RECORDS_TIMEOUT_MS = 5 * 60_000;
/** An object that has just been made still gets its record after an interrupt, if that takes no longer than this. */
const LAST_RECORD_MS = 10_000;

export interface Setting extends Pick<RunOptions, "signal" | "onEvent">, Claim {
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
  readonly #findings: Map<Declared, Finding>;
  /** The declarations, and after the plan the leftovers too. */
  readonly #objects: Declared[];
  readonly #edges: Map<Declared, ReadonlySet<Declared>>;
  readonly #context: ApplyContext;
  readonly #options: Setting;
  /** Who declared each key, and each object that was found. */
  readonly #declarers = new Map<string, Declared>();
  #cleanup: (() => Promise<void>) | undefined;

  constructor(objects: readonly Declared[], setting: Setting) {
    const { connection, projectId, signal, operation, stack } = setting;
    this.#findings = validateStack(objects);
    this.#objects = [...objects];
    this.#edges = new Map(edgesOf(objects));
    this.#options = setting;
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
      findings: this.#findings,
      dependants: reversed(this.#edges),
      destroying: operation.endsWith("destroy"),
      texts: declaredTexts(objects),
      ownership: new Ownership(setting, finder, loadRecords),
    };
    const writer = new Account(connection, signal, { tokenPrefix: markOf(stack) });
    this.#context = { ...context, writer, afresh: () => ({ ...context, ...lists() }) };
  }

  get isRefused(): boolean {
    return [...this.#findings.values()].some(({ status }) => status === "refused");
  }

  get hasWork(): boolean {
    const isPlanned = [...this.#findings.values()].some(({ status }) => status === "planned");
    return isPlanned || (this.#context.destroying && this.#cleanup !== undefined);
  }

  report(): Report {
    return report(this.#options.operation, this.#objects, this.#findings);
  }

  async plan(): Promise<void> {
    const { finder, ownership } = this.#context;
    const prepare = ({ kind, definition }: Declared): Promise<unknown> =>
      Promise.all([
        finder.prepare(definition),
        ...[kind, ...prunedInside(kind)].map((each) => ownership.prepare(each)),
      ]);
    const sought = this.#objects.filter((each) => each.lifecycle !== "ignore" && !this.#findings.has(each));
    const visit = async (declared: Declared): Promise<void> => {
      const finding =
        this.#findings.get(declared) ??
        this.#heldBack(declared, this.#edges, NOTHING) ??
        (await this.#plan(declared).catch((error: unknown) => withError(declared, NOTHING, error)));
      this.#record("planned", declared, finding);
    };
    const lists = new Map(sought.map((each) => [each, prepare(each)]));
    await walk(this.#objects, this.#edges, this.#options.parallelism, visit, lists);
    for (const [leftover, finding] of await findLeftovers(this.#context)) {
      this.#objects.push(leftover);
      this.#edges.set(leftover, new Set(leftover.needs));
      this.#record("planned", leftover, finding);
    }
    this.#cleanup = await ownership.cleanup();
  }

  async write(): Promise<void> {
    // A record that stays is removed by a later run.
    if (this.#cleanup && !this.#options.signal?.aborted) await unlessFailed(this.#cleanup());
    await this.#visitPlanned((declared, planned) => {
      this.#record("started", declared, planned);
      return (planned.action === "delete" ? remove : converge)(this.#context, declared, planned);
    });
  }

  /** Ends the run without a write. Whatever needed one fails with this error. */
  abandon(error?: unknown): Promise<void> {
    return this.#visitPlanned(() => Promise.reject(error));
  }

  #visitPlanned(work: (declared: Declared, planned: Finding) => Promise<Finding>): Promise<void> {
    const edges = this.#context.destroying ? reversed(this.#edges) : this.#edges;
    return walk(this.#objects, edges, this.#options.parallelism, async (declared) => {
      const planned = this.#findings.get(declared) ?? NOTHING;
      const held = isSound(planned) && this.#heldBack(declared, edges, planned);
      if (held) return this.#record("finished", declared, held);
      if (planned.status !== "planned") return;
      const done = await work(declared, planned).catch((error: unknown) => withError(declared, planned, error));
      // It is too late to refuse the run.
      this.#record("finished", declared, done.status === "refused" ? { ...done, status: "failed" } : done);
    });
  }

  async #plan(declared: Declared): Promise<Finding> {
    if (declared.lifecycle !== "ignore" || this.#context.dependants.has(declared)) return this.#look(declared);
    if (!declared.kind.prunedIn) return NOTHING;
    // It is looked up only so that it does not count as a leftover.
    return this.#look(declared).catch((error: unknown) => (error instanceof Refusal ? NOTHING : Promise.reject(error)));
  }

  async #look(declared: Declared): Promise<Finding> {
    const { definition } = declared;
    const config = await resolvedConfig(this.#context, declared);
    const match = await locate(this.#context, declared, config);
    const { found } = match;
    if (found) {
      claim(this.#declarers, JSON.stringify([definition.type, found.importId ?? found.id, found.known]), declared);
    } else if (!keysOf(definition, config)[0].names.some((name) => holdsUnknown(config[name]))) {
      claim(this.#declarers, identityOf(definition, config), declared);
    }
    return planObject(this.#context, declared, config, match);
  }

  #heldBack(declared: Declared, edges: Edges, finding: Finding): Finding | undefined {
    const obstacle = [...(edges.get(declared) ?? [])].find((each) => !isSound(this.#findings.get(each) ?? NOTHING));
    const interrupted = this.#options.signal?.aborted && (finding === NOTHING || finding.status === "planned");
    if (interrupted) return { ...finding, status: "skipped", error: "The run was interrupted." };
    return obstacle && { ...finding, status: "skipped", error: `It waits for ${obstacle.handle.label}.` };
  }

  #record(type: ProgressEvent["type"], declared: Declared, finding: Finding): void {
    this.#findings.set(declared, finding);
    // Events end up in logs, so only the report holds secrets.
    this.#options.onEvent?.({ type, object: { ...objectReport(declared, finding), secrets: {} } });
  }
}
