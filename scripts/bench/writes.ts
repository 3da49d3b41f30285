// The cases that apply and destroy.
import type { Client } from "../rig/client.ts";
import { contentsOf } from "../rig/contents.ts";
import { withEngine } from "../rig/engine.ts";
import type { Project } from "../rig/project.ts";
import { EMPTY_POOL, MIXED, members, rules } from "./configurations.ts";
import { newGroup } from "./deployments.ts";
import { APPLY, type Bench, type Case, measure, succeeded, type TimedProvider } from "./measure.ts";
import { withForkedSandbox } from "./projects.ts";
import type { Result, Sample } from "./report.ts";
import { newRoot } from "./roots.ts";
import { runAlternately } from "./statistics.ts";

interface Work {
  configuration: string;
  resources: number;
  /** The collection to count in the cloud, and how many objects the configuration adds to it. */
  adds: [collection: string, count: number];
  latencyMs: number;
  destroy: boolean;
}

async function countOf(client: Client, collection: string): Promise<number> {
  return (await contentsOf(client))[collection]?.length ?? 0;
}

function expectCount(what: string, found: number, wanted: number): void {
  if (found !== wanted) throw new Error(`A run left ${found} ${what}, not ${wanted}.`);
}

/** Returns the sample of the apply, then that of any destroy. */
async function timeWrites(bench: Bench, by: TimedProvider, { env, client }: Project, work: Work): Promise<Sample[]> {
  const root = await newRoot(bench, by, work.configuration);
  const [collection, added] = work.adds;
  const before = await countOf(client, collection);
  async function time(args: string[], resources: number, objects: number): Promise<Sample> {
    const sample = await measure(env, work.latencyMs, (via) => root.launch(args, via, bench.signal));
    expectCount("resources in the state", (await root.state()).length, resources);
    expectCount(collection, await countOf(client, collection), objects);
    return sample;
  }
  const applied = await time(APPLY, work.resources, before + added);
  return work.destroy ? [applied, await time([...APPLY, "-destroy"], 0, before)] : [applied];
}

/** `run` gives a sample for each row. */
async function compare(
  bench: Bench,
  rows: Pick<Result, "title" | "target">[],
  run: (by: TimedProvider) => Promise<Sample[]>,
): Promise<Result[]> {
  const tasks = [bench.ours, bench.peer].flatMap((by) => (by ? () => run(by) : []));
  const [ours = [], peer] = await runAlternately(bench.runs, tasks);
  return rows.map((row, index) => {
    const pick = (samples: Sample[]): Sample | [] => samples[index] ?? [];
    return { ...row, ours: ours.flatMap(pick), peer: peer?.flatMap(pick) };
  });
}

function mixedIn(bench: Bench, project: Project, where: string): Promise<Result[]> {
  const work: Work = { configuration: MIXED, resources: 90, adds: ["servers", 5], latencyMs: 50, destroy: true };
  const rows = [
    { title: `Apply of 90 mixed resources with 5 servers${where}, 50 ms added`, target: { timesFaster: 2 } },
    { title: "Destroy of those 90", target: { timesFaster: 2 } },
  ];
  return compare(bench, rows, (by) => timeWrites(bench, by, project, work));
}

export const mixedCase: Case = (bench) => bench.withProject((project) => mixedIn(bench, project, ""));

/** A cloud with CPU to spare, whose servers and volumes take their time. */
export const slowSandboxCase: Case = (bench) =>
  withForkedSandbox({ transitionMs: 2000 })((project) => mixedIn(bench, project, " on the sandbox, 2 s per status"));

export const rulesCase: Case = (bench) =>
  bench.withProject((project) => {
    const rows = [{ title: "Apply of 300 rules in one group, 50 ms added", target: { timesFaster: 4 } }];
    return compare(bench, rows, async (by) => {
      const group = await newGroup(project.client, "rules");
      const configuration = rules("rule", 300, `"${group}"`);
      const adds: Work["adds"] = ["security_group_rules", 300];
      const work = { configuration, resources: 300, adds, latencyMs: 50, destroy: false };
      const samples = await timeWrites(bench, by, project, work);
      await project.client.send("network", "DELETE", `security-groups/${group}`);
      return samples;
    });
  });

export const membersCase: Case = (bench) =>
  bench.withProject(async (project) => {
    const { ours, signal } = bench;
    const state = await withEngine(ours.executable, EMPTY_POOL, async (engine) => {
      succeeded(await engine.launch(APPLY, { ...project.env, ...ours.env }, signal));
      return engine.state();
    });
    const idOf = (wanted: string): string => String(state.find(({ type }) => type === wanted)?.attributes.id);
    const configuration = members(20, idOf("openstack_lb_pool_v2"), idOf("openstack_networking_subnet_v2"));
    const work: Work = { configuration, resources: 20, adds: ["members", 20], latencyMs: 0, destroy: true };
    const rows = [
      { title: "Apply of 20 members of one pool, nothing added", target: { timesFaster: 5 } },
      { title: "Destroy of those 20, nothing added", target: { timesFaster: 3 } },
    ];
    return compare(bench, rows, (by) => timeWrites(bench, by, project, work));
  });
