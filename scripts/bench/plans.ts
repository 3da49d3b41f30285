// The cases that change nothing.
import { existsSync } from "node:fs";
import { copyFile, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { buildPackage } from "../build-package.ts";
import type { Client } from "../rig/client.ts";
import { type Engine, withEngine } from "../rig/engine.ts";
import { runProgram } from "../rig/program.ts";
import { sideBySide } from "../rig/side-by-side.ts";
import { largeProject, ONE_NETWORK, rules } from "./configurations.ts";
import { APPLY, type Bench, type Case, measure, program, succeeded, type TimedProvider } from "./measure.ts";
import type { Fixture } from "./projects.ts";
import type { Sample, Target } from "./report.ts";
import { runAlternately } from "./statistics.ts";

export const CLI = join(import.meta.dirname, "../../dist/lib/cli/main.js");

/** A configuration that is applied in a project. Its files are `<stem>.tf` and `<stem>.tfstate`. */
export interface Deployment {
  env: Fixture["env"];
  stem: string;
}

type Deploy = (bench: Bench) => Promise<Deployment>;

const deploymentIn = ({ env, folder }: Fixture, name = "main"): Deployment => ({ env, stem: join(folder, name) });

async function withCopy<T>(
  { executable }: TimedProvider,
  { stem }: Deployment,
  state: string,
  use: (engine: Engine) => Promise<T>,
): Promise<T> {
  return withEngine(executable, await readFile(`${stem}.tf`, "utf8"), async (engine) => {
    await copyFile(state, engine.statePath);
    return use(engine);
  });
}

async function apply({ ours, signal }: Bench, { env, stem }: Deployment, configuration: string): Promise<void> {
  await writeFile(`${stem}.tf`, configuration);
  await withEngine(ours.executable, configuration, async (engine) => {
    succeeded(await engine.launch(APPLY, { ...env, ...ours.env }, signal));
    await copyFile(engine.statePath, `${stem}.tfstate`);
  });
}

/** Saves the deployment's state at `path`, as this provider would have written it. */
export function refreshInto(
  path: string,
  by: TimedProvider,
  deployment: Deployment,
  signal: AbortSignal,
): Promise<void> {
  return withCopy(by, deployment, `${deployment.stem}.tfstate`, async (engine) => {
    succeeded(await engine.launch([...APPLY, "-refresh-only"], { ...deployment.env, ...by.env }, signal));
    await copyFile(engine.statePath, path);
  });
}

export function timePlan(
  by: TimedProvider,
  deployment: Deployment,
  latencyMs: number,
  signal: AbortSignal,
  state = `${deployment.stem}.tfstate`,
): Promise<Sample> {
  return withCopy(by, deployment, state, (engine) =>
    measure(deployment.env, latencyMs, (env) =>
      engine.launch(["plan", "-detailed-exitcode", "-no-color"], { ...env, ...by.env }, signal),
    ),
  );
}

/** The peer's plan, if there is a peer. */
async function peerPlans(bench: Bench, deployment: Deployment, latencyMs: number): Promise<(() => Promise<Sample>)[]> {
  const { peer, signal } = bench;
  if (!peer) return [];
  const state = `${deployment.stem}.peer.tfstate`;
  if (!existsSync(state)) await refreshInto(state, peer, deployment, signal);
  return [() => timePlan(peer, deployment, latencyMs, signal, state)];
}

const applied =
  (name: string, configuration: string): Deploy =>
  async (bench) =>
    deploymentIn(await bench.fixtures(name, (fixture) => apply(bench, deploymentIn(fixture), configuration)));

export const largeDeployment = applied("estate", largeProject(0));
export const oneNetwork = applied("single", ONE_NETWORK);

export const newGroup = async (client: Client, name: string): Promise<string> =>
  (await client.create("network", "security-groups", "security_group", { name })).id;

const OWN_RULE_COUNTS = [5, 30] as const;

/** This many rules, in a project with 20 other groups of 100 rules. */
export const amongOtherRules =
  (size: (typeof OWN_RULE_COUNTS)[number]): Deploy =>
  async (bench) => {
    const crowded = await bench.fixtures("crowded", async (fixture) => {
      const { client } = fixture;
      for (const count of OWN_RULE_COUNTS) {
        const group = await newGroup(client, `own-${count}`);
        await apply(bench, deploymentIn(fixture, `own-${count}`), rules("rule", count, `"${group}"`));
      }
      await sideBySide(3, [...Array(20).keys()], async (index) => {
        bench.signal.throwIfAborted();
        const rule = { security_group_id: await newGroup(client, `other-${index}`), direction: "ingress" };
        const tcp = (port: number): object => ({
          ...rule,
          protocol: "tcp",
          port_range_min: port,
          port_range_max: port,
        });
        const security_group_rules = Array.from({ length: 100 }, (_, i) => tcp(1000 + i));
        await client.send("network", "POST", "security-group-rules", { security_group_rules });
      });
    });
    return deploymentIn(crowded, `own-${size}`);
  };

export const planCase =
  (title: string, deploy: Deploy, latencyMs: number, target: Target): Case =>
  async (bench) => {
    const deployment = await deploy(bench);
    const [floor, ours = [], peer] = await runAlternately(bench.runs, [
      () => timePlan(bench.floor, deployment, latencyMs, bench.signal),
      () => timePlan(bench.ours, deployment, latencyMs, bench.signal),
      ...(await peerPlans(bench, deployment, latencyMs)),
    ]);
    return [{ title, target, ours, peer, floor }];
  };

export const convergeCase =
  (title: string, latencyMs: number, target: Target): Case =>
  async (bench) => {
    await buildPackage();
    const deployment = await largeDeployment(bench);
    const args = [...bench.nodeOptions, CLI, "converge", program("stack.ts"), "--check"];
    const { signal } = bench;
    const [ours = [], peer] = await runAlternately(bench.runs, [
      () => measure(deployment.env, latencyMs, (env) => runProgram(process.execPath, args, { env, signal })),
      ...(await peerPlans(bench, deployment, latencyMs)),
    ]);
    return [{ title, target, ours, peer }];
  };
