// One seed of the storm: apply, plan and destroy behind a failing proxy, with a census after every write.
import { readFileSync } from "node:fs";
import { contentsOf } from "../rig/contents.ts";
import { type Command, type Engine, withEngine } from "../rig/engine.ts";
import type { ChooseFault } from "../rig/faults.ts";
import type { Project } from "../rig/project.ts";
import { type CloudProxy, startProxy } from "../rig/proxy.ts";
import { type Census, takeCensus } from "./census.ts";

const CONFIGURATION = readFileSync(new URL("main.tf", import.meta.url), "utf8");
const NAMELESS = { ports: 12, floatingips: 3 };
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

async function tally(engine: Engine, proxy: CloudProxy, { client }: Project, { signal, log }: Storm): Promise<Tally> {
  const totals = { runs: 0, failedRuns: 0, seconds: 0 };
  const found = { orphans: new Set<string>(), duplicates: new Set<string>(), lostUpdates: new Set<string>() };

  async function count(kinds: (keyof Census)[]): Promise<void> {
    const census = takeCensus(await contentsOf(client), await engine.state(), NAMELESS);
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
    leftBehind: takeCensus(await contentsOf(client), [], NAMELESS).orphans.length,
    requests: proxy.requests.length,
    faults: proxy.requests.filter(({ fault }) => fault).length,
  };
}

export async function weather(project: Project, storm: Storm): Promise<Tally> {
  const proxy = await startProxy(project.env, { faults: storm.faults });
  try {
    return await withEngine(storm.provider, CONFIGURATION, (engine) => tally(engine, proxy, project, storm));
  } finally {
    await proxy.close();
  }
}
