// One seed of the storm, with two states of one configuration behind a failing proxy:
// 1. Apply both at once. Import the look-alikes that errors name, and apply again what failed.
// 2. Plan both.
// 3. Destroy the first. The last must be whole, and its plan still empty.
// 4. Destroy the last.
// The cloud is compared with the states after every round of applies and every destroy.
import type { Env } from "../rig/client.ts";
import { type Command, type Diagnostic, type Engine, type Instance, withEngine } from "../rig/engine.ts";
import type { ChooseFault } from "../rig/faults.ts";
import { startProxy } from "../rig/proxy.ts";
import { sideBySide } from "../rig/side-by-side.ts";
import { compare, type Findings, type Inventory } from "./compare.ts";
import { chooseImports, isDocumented, lookAlikes } from "./look-alikes.ts";
import { STATES, type Target } from "./targets.ts";

/** How often a user runs a failing command before giving up. */
const ATTEMPTS = 5;

const FINDINGS = ["inBothStates", "wronglyDeleted", "orphans", "duplicates", "lostUpdates", "tokens"] as const;
export const HARM = ["failedOtherwise", ...FINDINGS, "leftBehind"] as const;
const COUNTS = ["runs", "failedWithoutProof", "imported", "applied", ...HARM, "requests", "faults", "seconds"] as const;

export type Tally = Record<(typeof COUNTS)[number], number>;

interface Options {
  provider: string;
  faults: ChooseFault | undefined;
  signal: AbortSignal;
  log(line: string): void;
}

interface State {
  name: string;
  engine: Engine;
  env: Env;
  /** The errors of its latest run. */
  errors: Diagnostic[];
}

class Seed {
  readonly tally = Object.fromEntries(COUNTS.map((name) => [name, 0])) as Tally;
  private readonly reported = new Set<string>();
  private readonly states: State[];
  private readonly target: Target;
  private readonly options: Options;
  /** What the cloud has held since the latest run. */
  private inventories: Inventory[] | undefined;

  constructor(states: State[], target: Target, options: Options) {
    this.states = states;
    this.target = target;
    this.options = options;
  }

  async run(): Promise<void> {
    await this.repeat("apply", this.states, async () => {
      await this.importLookAlikes();
      await this.check(["inBothStates", "wronglyDeleted", "orphans", "duplicates", "lostUpdates"]);
    });
    await this.check(["tokens"]);
    this.tally.applied = (await this.instances(this.states)).flat().filter(({ tainted }) => !tainted).length;
    await this.repeat("plan", this.states);
    for (const [index, state] of this.states.entries()) {
      const staying = this.states.slice(index + 1);
      await this.repeat("destroy", [state], () => this.check(["orphans"]));
      // A destroy that fails may have removed what its own state still has, which is no harm.
      await this.check(["wronglyDeleted", "lostUpdates"], staying);
      await this.repeat("plan", staying);
    }
    this.tally.leftBehind = compare(await this.look(), []).orphans.length;
  }

  private async look(): Promise<Inventory[]> {
    this.inventories ??= await this.target.inventories();
    return this.inventories;
  }

  private instances(states: State[]): Promise<Instance[][]> {
    return Promise.all(states.map(({ engine }) => engine.state()));
  }

  /** Runs a command in the states at once, and again in those where it failed. */
  private async repeat(command: Command, states: State[], afterRound?: () => Promise<void>): Promise<void> {
    let pending = states;
    for (let attempt = 1; attempt <= ATTEMPTS && pending.length > 0; attempt++) {
      await sideBySide(pending.length, pending, (state) => this.runOnce(command, state, attempt));
      await afterRound?.();
      pending = pending.filter(({ errors }) => errors.length > 0);
    }
  }

  private async runOnce(command: Command, state: State, attempt: number): Promise<void> {
    const { ok, errors, changes, seconds } = await state.engine.run(command, state.env, this.options.signal);
    state.errors = errors;
    const drift = ok && command === "plan" ? changes.map((address) => ({ address, text: "would change" })) : [];
    const documented = command === "apply" && errors.every((error) => isDocumented(error, attempt === 1));
    this.record(`${command} of ${state.name}`, seconds, [...errors, ...drift], documented);
  }

  private record(title: string, seconds: number, problems: Diagnostic[], documented: boolean): void {
    const failure = documented ? "failedWithoutProof" : "failedOtherwise";
    this.tally.runs++;
    this.inventories = undefined;
    if (problems.length > 0) this.tally[failure]++;
    this.options.log(`${title}: ${problems.length > 0 ? failure : "passed"} in ${Math.round(seconds)} s`);
    for (const { address, text } of problems) this.options.log(`  ${address} ${text.replace(/\s+/g, " ")}`);
  }

  private async importLookAlikes(): Promise<void> {
    const allErrors = this.states.flatMap(({ errors }) => errors);
    const imports = chooseImports(allErrors, (await this.instances(this.states)).flat());
    await sideBySide(this.states.length, this.states, async ({ name, engine, env, errors }) => {
      for (const error of errors) {
        const id = imports.get(error);
        if (id === undefined) continue;
        const { address } = error;
        const exit = await engine.launch(["import", "-no-color", address, id], env, this.options.signal);
        if (exit.code === 0) this.tally.imported++;
        const problems = exit.code === 0 ? [] : [{ address, text: exit.stderr }];
        this.record(`import of ${address} into ${name}`, exit.seconds, problems, false);
      }
    });
  }

  /** Counts the findings of these kinds that have not been counted yet. */
  private async check(kinds: (keyof Findings)[], states = this.states): Promise<void> {
    const named = states.flatMap(({ errors }) => errors.flatMap(lookAlikes));
    const findings = compare(await this.look(), await this.instances(states), named);
    for (const kind of kinds) {
      for (const line of findings[kind].map((entry) => `  ${kind}: ${entry}`)) {
        if (this.reported.has(line)) continue;
        this.reported.add(line);
        this.tally[kind]++;
        this.options.log(line);
      }
    }
  }
}

export async function runSeed(target: Target, options: Options): Promise<Tally> {
  const startedAt = performance.now();
  const proxy = await startProxy(target.env, { faults: options.faults });

  /** Opens an engine for each state that has none yet, then runs. */
  async function runWith(states: State[]): Promise<Tally> {
    const name = STATES[states.length];
    if (name) {
      const env = { ...proxy.env, TF_VAR_state: name };
      return withEngine(options.provider, target.configuration, (engine) =>
        runWith([...states, { name, engine, env, errors: [] }]),
      );
    }
    const seed = new Seed(states, target, options);
    await seed.run();
    return {
      ...seed.tally,
      requests: proxy.requests.length,
      faults: proxy.requests.filter(({ fault }) => fault).length,
      seconds: Math.round((performance.now() - startedAt) / 1000),
    };
  }

  try {
    return await runWith([]);
  } finally {
    await proxy.close();
  }
}
