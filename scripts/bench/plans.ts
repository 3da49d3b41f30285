// The cases that change nothing.
import { rm } from "node:fs/promises";
import { hintsFolder } from "../../src/engine-cli/context.ts";
import type { Env } from "../rig/client.ts";
import { runProgram } from "../rig/program.ts";
import { type Deploy, type Deployment, largeDeployment } from "./deployments.ts";
import { APPLY, type Bench, type Case, CLI, measure, PLAN, program, succeeded, type TimedProvider } from "./measure.ts";
import type { Result, Sample, Target } from "./report.ts";
import { copyOfRoot } from "./roots.ts";
import { runAlternately } from "./statistics.ts";

interface Conditions {
  latencyMs: number;
  /** As in a fresh clone, where no earlier run has left hints. */
  isFirst?: true;
  env?: Env;
}

export type PlanRow = Conditions & { title: string; target: Target };

type Planner = (conditions: Conditions) => Promise<Sample>;

/** Sets the provider up in a copy of the deployment, with the state and the hints that its own last run would leave. */
export async function planner(bench: Bench, by: TimedProvider, { env, folder }: Deployment): Promise<Planner> {
  const { signal } = bench;
  const root = await copyOfRoot(bench, by, folder);
  if (by !== bench.floor) succeeded(await root.launch(by.isOurs ? PLAN : [...APPLY, "-refresh-only"], env, signal));
  return async ({ latencyMs, isFirst, env: more }) => {
    if (isFirst) await rm(hintsFolder(root.folder, {}), { recursive: true, force: true });
    return measure(env, latencyMs, (via) => root.launch(PLAN, { ...via, ...more }, signal));
  };
}

/** Leave `hasFloor` off if the configuration has a data source, which programs/floor.ts cannot read. */
async function comparePlans(
  bench: Bench,
  deployment: Deployment,
  rows: PlanRow[],
  hasFloor = false,
): Promise<Result[]> {
  const providers = [bench.ours, ...(hasFloor ? [bench.floor] : []), ...(bench.peer ? [bench.peer] : [])];
  const planners: Planner[] = [];
  for (const by of providers) planners.push(await planner(bench, by, deployment));
  const results: Result[] = [];
  for (const { title, target, ...conditions } of rows) {
    const samples = await runAlternately(
      bench.runs,
      planners.map((plan) => () => plan(conditions)),
    );
    const of = (by: TimedProvider | undefined): Sample[] | undefined => by && samples[providers.indexOf(by)];
    results.push({ title, target, ours: of(bench.ours) ?? [], peer: of(bench.peer), floor: of(bench.floor) });
  }
  return results;
}

export const planCase =
  (deploy: Deploy, rows: PlanRow[], hasFloor?: boolean): Case =>
  async (bench) =>
    comparePlans(bench, await deploy(bench), rows, hasFloor);

export const convergeCase: Case = async (bench) => {
  const { nodeOptions, peer, signal } = bench;
  const deployment = await largeDeployment(bench);
  const args = [...nodeOptions, CLI, "converge", program("stack.ts"), "--check"];
  const plan = peer && (await planner(bench, peer, deployment));
  const results: Result[] = [];
  for (const latencyMs of [200, 0]) {
    const [ours = [], plans] = await runAlternately(bench.runs, [
      () => measure(deployment.env, latencyMs, (env) => runProgram(process.execPath, args, { env, signal })),
      ...(plan ? [() => plan({ latencyMs })] : []),
    ]);
    const title = `\`converge --check\` of the 650 against the peer's plan, ${latencyMs} ms added`;
    results.push({ title, target: { timesFaster: 8 }, ours, peer: plans });
  }
  return results;
};
