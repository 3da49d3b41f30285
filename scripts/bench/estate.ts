// How `adopt` and `audit` grow with the project, on the sandbox.
import { mkdtemp, rm } from "node:fs/promises";
import { buildPackage } from "../build-package.ts";
import { runProgram } from "../rig/program.ts";
import { type Bench, type Case, measure } from "./measure.ts";
import { CLI, type Deployment } from "./plans.ts";
import { withSandboxFixtures } from "./projects.ts";
import type { Result, Sample } from "./report.ts";
import { deploy, withPeak } from "./scale.ts";
import { runAlternately } from "./statistics.ts";

async function time({ nodeOptions, signal }: Bench, deployment: Deployment, command: string): Promise<Sample> {
  const out = await mkdtemp(`${deployment.stem}-`);
  const args = [
    ...nodeOptions,
    CLI,
    command,
    ...(command === "adopt" ? ["--out", out] : [`${deployment.stem}.tfstate`]),
  ];
  const sample = withPeak(deployment, (peak) =>
    measure(deployment.env, 0, async (env) => {
      const exit = await runProgram(process.execPath, args, { env: { ...env, ...peak }, signal });
      // A stack made the objects, so the audit finds each of them managed twice.
      return exit.code === 2 && /: 0 unmanaged, \d+ managed twice, 0 missing, 0 drifted/.test(exit.stdout)
        ? { ...exit, code: 0 }
        : exit;
    }),
  );
  return sample.finally(() => rm(out, { recursive: true }));
}

export const estateCase: Case = (bench) =>
  withSandboxFixtures(async (fixtures) => {
    await buildPackage();
    const deployments: Deployment[] = [];
    for (const copies of [1, 5, 10]) deployments.push(await deploy(bench, fixtures, copies));
    const results: Result[] = [];
    for (const command of ["adopt", "audit"]) {
      const tasks = deployments.map((deployment) => (): Promise<Sample> => time(bench, deployment, command));
      const [baseline = [], middle = [], ours = []] = await runAlternately(bench.runs, tasks);
      results.push(
        { title: `\`${command}\` of 650 objects on the sandbox`, target: {}, ours: baseline },
        { title: `\`${command}\` of 3,250`, target: { megabytes: 300 }, ours: middle },
        { title: `\`${command}\` of 6,500, against those 650`, target: { timesAsLong: 12 }, ours, baseline },
      );
    }
    return results;
  });
