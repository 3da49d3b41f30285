// One seed of the storm: apply, plan and destroy behind a failing proxy, with a census after every write.
import { type Command, type Engine, withEngine } from "../rig/engine.ts";
import type { ChooseFault } from "../rig/faults.ts";
import { type CloudProxy, startProxy } from "../rig/proxy.ts";
import type { Census } from "./census.ts";
import type { Target } from "./targets.ts";

/** How often a user runs a failing command before giving up. */
const ATTEMPTS = 5;

export interface Storm {
  provider: string;
  faults: ChooseFault | undefined;
  signal: AbortSignal;
  log(line: string): void;
}

export type Tally = Record<
  "runs" | "failedRuns" | "applied" | "leftBehind" | "requests" | "faults" | "seconds" | keyof Census,
  number
>;

async function tally(engine: Engine, proxy: CloudProxy, target: Target, { signal, log }: Storm): Promise<Tally> {
  const totals = { runs: 0, failedRuns: 0, seconds: 0 };
  const found = { orphans: new Set<string>(), duplicates: new Set<string>(), lostUpdates: new Set<string>() };

  async function count(kinds: (keyof Census)[]): Promise<void> {
    const census = await target.census(await engine.state());
    for (const kind of kinds) {
      for (const entry of census[kind].filter((each) => !found[kind].has(each))) {
        found[kind].add(entry);
        log(`  ${kind}: ${entry}`);
      }
    }
  }

  async function insist(command: Command, kinds: (keyof Census)[]): Promise<void> {
    for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
      signal.throwIfAborted();
      const { ok, errors, changes, seconds } = await engine.run(command, proxy.env, signal);
      const problems = ok && command === "plan" ? changes.map((address) => `${address} would change`) : errors;
      totals.runs++;
      totals.seconds += Math.round(seconds);
      if (problems.length > 0) totals.failedRuns++;
      log(`${command} ${problems.length > 0 ? "failed" : "passed"} in ${Math.round(seconds)} s`);
      for (const problem of problems) log(`  ${problem.replace(/\s+/g, " ")}`);
      if (kinds.length > 0) await count(kinds);
      if (ok) return;
    }
  }

  await insist("apply", ["orphans", "duplicates", "lostUpdates"]);
  const applied = (await engine.state()).filter(({ tainted }) => !tainted).length;
  await insist("plan", []);
  // A destroy that fails may have removed a route that is still in the state, which is no lost update.
  await insist("destroy", ["orphans"]);
  return {
    ...totals,
    applied,
    orphans: found.orphans.size,
    duplicates: found.duplicates.size,
    lostUpdates: found.lostUpdates.size,
    leftBehind: (await target.census([])).orphans.length,
    requests: proxy.requests.length,
    faults: proxy.requests.filter(({ fault }) => fault).length,
  };
}

export async function weather(target: Target, storm: Storm): Promise<Tally> {
  const proxy = await startProxy(target.env, { faults: storm.faults });
  try {
    return await withEngine(storm.provider, target.configuration, (engine) => tally(engine, proxy, target, storm));
  } finally {
    await proxy.close();
  }
}
