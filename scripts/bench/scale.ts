// How a plan's time and memory grow with the project, on the sandbox.

import { randomUUID } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { inDescription, UNNAMED } from "../../src/converge/marks.ts";
import { cleanEnvironment } from "../../src/engine-cli/environment.ts";
import { type ObjectReport, Stack } from "../../src/index.ts";
import type { Env } from "../rig/client.ts";
import { SOURCE } from "../rig/engine.ts";
import { largeProject } from "./configurations.ts";
import { type Bench, type Case, program } from "./measure.ts";
import { type Deployment, refreshInto, timePlan } from "./plans.ts";
import declare from "./programs/stack.ts";
import { type Fixtures, withSandboxFixtures } from "./projects.ts";
import type { Sample } from "./report.ts";
import { runAlternately } from "./statistics.ts";

/** The state of a stack whose labels are addresses such as `port_0[7]`, declared in the order of their indexes. */
function stateOf(objects: readonly ObjectReport[]): object {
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
export async function deploy({ ours, signal }: Bench, fixtures: Fixtures, copies: number): Promise<Deployment> {
  const { env, folder } = await fixtures(`copies-${copies}`, async () => {});
  const deployment = { env, stem: join(folder, "main") };
  const numbers = [...Array(copies).keys()];
  const stack = new Stack({ env: { ...cleanEnvironment(), ...env }, backoffMs: 20 });
  for (const copy of numbers) declare(stack, copy);
  const { ok, objects } = await stack.apply({ signal });
  if (!ok) throw new Error(`Could not fill the sandbox: ${objects.find(({ error }) => error)?.error}`);
  const state = `${deployment.stem}.tfstate`;
  // A rule keeps its stack's mark in its description, where another value would replace it.
  const marked = `$&\n  description = "${inDescription.add("", UNNAMED)}"`;
  const configuration = numbers.map(largeProject).join("\n");
  await writeFile(
    `${deployment.stem}.tf`,
    configuration.replace(/"openstack_networking_secgroup_rule_v2" .* \{/g, marked),
  );
  await writeFile(state, JSON.stringify(stateOf(objects)));
  await refreshInto(state, ours, deployment, signal);
  return deployment;
}

/** Adds to a sample the peak memory of the Node processes that `run` starts with the given variables. */
export async function withPeak({ stem }: Deployment, run: (env: Env) => Promise<Sample>): Promise<Sample> {
  const peaks = `${stem}.peaks`;
  await writeFile(peaks, "");
  const sample = await run({ BENCH_PEAKS: peaks, NODE_OPTIONS: `--require "${program("peak-memory.cjs")}"` });
  // An engine launches its provider several times.
  const kibibytes = (await readFile(peaks, "utf8")).match(/\d+/g)?.map(Number);
  if (!kibibytes) throw new Error("The program reported no peak memory.");
  return { ...sample, megabytes: (Math.max(...kibibytes) * 1024) / 1e6 };
}

const planWithPeak = ({ ours, signal }: Bench, deployment: Deployment): Promise<Sample> =>
  withPeak(deployment, (env) => timePlan({ ...ours, env: { ...ours.env, ...env } }, deployment, 0, signal));

export const scaleCase: Case = (bench) =>
  withSandboxFixtures(async (fixtures) => {
    const small = await deploy(bench, fixtures, 1);
    const large = await deploy(bench, fixtures, 10);
    const [smallFloor, baseline = [], ours = [], floor] = await runAlternately(bench.runs, [
      () => timePlan(bench.floor, small, 0, bench.signal),
      () => planWithPeak(bench, small),
      () => planWithPeak(bench, large),
      () => timePlan(bench.floor, large, 0, bench.signal),
    ]);
    const target = { timesAsLong: 12, megabytes: 300 };
    return [
      { title: "Plan of 650 resources on the sandbox", target: {}, ours: baseline, floor: smallFloor },
      { title: "Plan of 6,500 on the sandbox, against those 650", target, ours, floor, baseline },
    ];
  });
