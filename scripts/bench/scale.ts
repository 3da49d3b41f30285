// How a plan's time and memory grow with the project, on the sandbox.

import { randomUUID } from "node:crypto";
import { copyFile, writeFile } from "node:fs/promises";
import { inDescription, UNNAMED } from "../../src/converge/marks.ts";
import { cleanEnvironment } from "../../src/engine-cli/environment.ts";
import { type ObjectReport, Stack } from "../../src/index.ts";
import type { Env } from "../rig/client.ts";
import { SOURCE, withEngine, writeModule } from "../rig/engine.ts";
import { largeProject } from "./configurations.ts";
import { type Deployment, deploymentIn, stateOf } from "./deployments.ts";
import { APPLY, type Bench, type Case, succeeded, withPeak } from "./measure.ts";
import { planner } from "./plans.ts";
import { declareCopy } from "./programs/stack.ts";
import { type Fixtures, withSandboxFixtures } from "./projects.ts";
import { type Sample, TEN_TIMES } from "./report.ts";
import { runAlternately } from "./statistics.ts";

/** The state of a stack whose labels are addresses such as `port_0[7]`, declared in the order of their indexes. */
function stateFrom(objects: readonly ObjectReport[]): object {
  const resources = new Map<string, { instances: object[] }>();
  for (const { type, label, id, attributes } of objects) {
    const name = label.replace(/\[.*/, "");
    const fresh = { mode: "managed", type, name, provider: `provider["${SOURCE}"]`, instances: [] as object[] };
    const resource = resources.get(name) ?? fresh;
    const index_key = resource.instances.length;
    resource.instances.push({ index_key, schema_version: 0, attributes: { ...attributes, id } });
    resources.set(name, resource);
  }
  return { version: 4, serial: 1, lineage: randomUUID(), resources: [...resources.values()] };
}

/** An engine rewrites its state after each create, which is quadratic, so `converge` makes the objects. */
export async function fill(env: Env, copies: number, signal: AbortSignal): Promise<readonly ObjectReport[]> {
  const stack = new Stack({ env: { ...cleanEnvironment(), ...env }, backoffMs: 20 });
  for (let copy = 0; copy < copies; copy++) declareCopy(stack, copy);
  const { ok, objects } = await stack.apply({ signal });
  if (!ok) throw new Error(`Could not fill the sandbox: ${objects.find(({ error }) => error)?.error}`);
  return objects;
}

export async function deploy({ ours, signal }: Bench, fixtures: Fixtures, copies: number): Promise<Deployment> {
  const deployment = deploymentIn(await fixtures(`copies-${copies}`, async () => {}));
  const { env, folder } = deployment;
  const numbers = [...Array(copies).keys()];
  const objects = await fill(env, copies, signal);
  // A rule keeps its stack's mark in its description, where another value would replace it.
  const marked = `$&\n  description = "${inDescription.add("", UNNAMED)}"`;
  const configuration = numbers
    .map(largeProject)
    .join("\n")
    .replace(/"openstack_networking_secgroup_rule_v2" .* \{/g, marked);
  await writeModule(folder, configuration);
  await withEngine(ours.executable, configuration, async (engine) => {
    await writeFile(engine.statePath, JSON.stringify(stateFrom(objects)));
    succeeded(await engine.launch([...APPLY, "-refresh-only"], { ...env, ...ours.env }, signal));
    await copyFile(engine.statePath, stateOf(deployment));
  });
  return deployment;
}

export const scaleCase: Case = (bench) =>
  withSandboxFixtures(async (fixtures) => {
    const tasks: (() => Promise<Sample>)[] = [];
    for (const copies of [1, 10]) {
      const deployment = await deploy(bench, fixtures, copies);
      const [ours, floor] = [
        await planner(bench, bench.ours, deployment),
        await planner(bench, bench.floor, deployment),
      ];
      tasks.push(
        () => withPeak(bench, (env) => ours({ latencyMs: 0, env })),
        () => floor({ latencyMs: 0 }),
      );
    }
    const [baseline = [], smallFloor, ours = [], floor] = await runAlternately(bench.runs, tasks);
    return [
      { title: "Plan of 650 resources on the sandbox", target: {}, ours: baseline, floor: smallFloor },
      { title: "Plan of 6,500 on the sandbox, against those 650", target: TEN_TIMES, ours, floor, baseline },
    ];
  });
