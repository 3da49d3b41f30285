import { Account } from "../cloud/account.ts";
import { Connection } from "../cloud/connection.ts";
import type { Candidate } from "../schema/natural-key.ts";
import { holdsUnknown } from "../schema/values.ts";
import { converge, remove, type Stage } from "./carry-out.ts";
import type { Declared } from "./declaration.ts";
import { Finder, identityOf, keyOf } from "./finder.ts";
import { type Finding, isSound, NOTHING, withError } from "./finding.ts";
import { type Edges, edgesOf, reversed, walk } from "./graph.ts";
import type { StackOptions } from "./options.ts";
import type { ProgressEvent, Report } from "./report.ts";
import { objectReport, report } from "./reporting.ts";
import { locate, resolvedConfig, type Scene, survey } from "./survey.ts";
import { claim, vet } from "./vet.ts";

const PARALLELISM = 16;

export interface RunOptions {
  /** Ends every wait and starts nothing more. The report tells how far the run came. */
  readonly signal?: AbortSignal | undefined;
  readonly onEvent?: ((event: ProgressEvent) => void) | undefined;
}

/** One plan of a stack, and the writes that may follow it. */
class StackRun {
  readonly findings: Map<Declared, Finding>;
  readonly #objects: readonly Declared[];
  readonly #edges: Edges;
  readonly #stage: Stage;
  readonly #options: RunOptions & { readonly parallelism: number };
  /** Who declared each key, and each object that was found. */
  readonly #owners = new Map<string | Candidate, Declared>();

  constructor(
    objects: readonly Declared[],
    connection: Connection,
    projectId: string | undefined,
    options: RunOptions & { readonly parallelism: number; readonly destroying: boolean },
  ) {
    const { signal, destroying } = options;
    this.findings = vet(objects);
    this.#objects = objects;
    this.#edges = edgesOf(objects);
    this.#options = options;
    const shared = { findings: this.findings, dependants: reversed(this.#edges), destroying };
    const afresh = (): Scene => {
      const reader = new Account(connection, signal, { readOnly: true });
      return { ...shared, reader, finder: new Finder(reader, projectId) };
    };
    this.#stage = { ...afresh(), afresh, writer: new Account(connection, signal) };
  }

  plan(): Promise<void> {
    const sought = this.#objects.filter((each) => each.lifecycle !== "ignore" && !this.findings.has(each));
    const lists = new Map(sought.map((each) => [each, this.#stage.finder.prepare(each.definition)]));
    const visit = async (declared: Declared): Promise<void> => {
      const finding =
        this.findings.get(declared) ??
        this.#heldBack(declared, this.#edges, NOTHING) ??
        (await this.#plan(declared).catch((error: unknown) => withError(declared, NOTHING, error)));
      this.#record("planned", declared, finding);
    };
    return walk(this.#objects, this.#edges, this.#options.parallelism, visit, lists);
  }

  write(): Promise<void> {
    const { destroying, dependants } = this.#stage;
    const edges = destroying ? dependants : this.#edges;
    return walk(this.#objects, edges, this.#options.parallelism, async (declared) => {
      const planned = this.findings.get(declared) ?? NOTHING;
      const held = isSound(planned) && this.#heldBack(declared, edges, planned);
      if (held) return this.#record("finished", declared, held);
      if (planned.status !== "planned") return;
      this.#record("started", declared, planned);
      const work = (destroying ? remove : converge)(this.#stage, declared, planned);
      const done = await work.catch((error: unknown) => withError(declared, planned, error));
      // It is too late to refuse the run.
      this.#record("finished", declared, done.status === "refused" ? { ...done, status: "failed" } : done);
    });
  }

  async #plan(declared: Declared): Promise<Finding> {
    const { definition, lifecycle } = declared;
    if (lifecycle === "ignore" && !this.#stage.dependants.has(declared)) return NOTHING;
    const config = await resolvedConfig(this.#stage, declared);
    const candidate = await locate(this.#stage, declared, config);
    const isKeyKnown = !keyOf(definition, config).names.some((name) => holdsUnknown(config[name]));
    if (isKeyKnown) claim(this.#owners, candidate ?? identityOf(definition, config), declared);
    return survey(this.#stage, declared, config, candidate);
  }

  #heldBack(declared: Declared, edges: Edges, finding: Finding): Finding | undefined {
    const obstacle = [...(edges.get(declared) ?? [])].find((each) => !isSound(this.findings.get(each) ?? NOTHING));
    const interrupted = this.#options.signal?.aborted && (finding === NOTHING || finding.status === "planned");
    if (interrupted) return { ...finding, status: "skipped", error: "The run was interrupted." };
    return obstacle && { ...finding, status: "skipped", error: `It waits for ${obstacle.handle.label}.` };
  }

  #record(type: ProgressEvent["type"], declared: Declared, finding: Finding): void {
    this.findings.set(declared, finding);
    // Events end up in logs, so only the report holds secrets.
    this.#options.onEvent?.({ type, object: { ...objectReport(declared, finding), secrets: {} } });
  }
}

export async function run(
  operation: Report["operation"],
  objects: readonly Declared[],
  { provider = {}, env, cwd, backoffMs, parallelism = PARALLELISM }: StackOptions,
  options: RunOptions,
): Promise<Report> {
  const connection = await Connection.open(provider, { env, cwd, backoffMs });
  try {
    const { projectId } = await connection.identity(options.signal);
    const destroying = operation.endsWith("destroy");
    const stackRun = new StackRun(objects, connection, projectId, { ...options, parallelism, destroying });
    await stackRun.plan();
    const refused = [...stackRun.findings.values()].some(({ status }) => status === "refused");
    if (!operation.startsWith("plan") && !refused) await stackRun.write();
    return report(operation, objects, stackRun.findings);
  } finally {
    await connection.close();
  }
}
