// An apply, a plan and a destroy of one service's objects, at a usual size and at ten times that.
import { copyFile } from "node:fs/promises";
import { type Project, withDevcloudProject } from "../rig/project.ts";
import { APPLY, type Bench, type Case, measure, PLAN, succeeded, type TimedProvider } from "./measure.ts";
import { withForkedSandbox } from "./projects.ts";
import { type Result, type Sample, TEN_TIMES } from "./report.ts";
import { newRoot } from "./roots.ts";
import type { Service } from "./service-configurations.ts";
import { runAlternately } from "./statistics.ts";

const DESTROY = [...APPLY, "-destroy"];
const [WRITE_MS, PLAN_MS] = [50, 200];

type Samples = Partial<Record<"apply" | "plan" | "destroy" | "peerPlan", Sample>>;

/** With `peer`, that provider also plans on the state. Its own apply of as many would take minutes. */
async function timeLife(
  bench: Bench,
  { env }: Project,
  by: TimedProvider,
  configuration: string,
  peer?: TimedProvider,
): Promise<Samples> {
  const { signal } = bench;
  const root = await newRoot(bench, by, configuration);
  const time = (args: string[], latencyMs: number, where = root): Promise<Sample> =>
    measure(env, latencyMs, (via) => where.launch(args, via, signal));
  const samples: Samples = {};
  try {
    samples.apply = await time(APPLY, WRITE_MS);
    if (by.isOurs) succeeded(await root.launch(PLAN, env, signal));
    samples.plan = await time(PLAN, PLAN_MS);
    if (peer) {
      const theirs = await newRoot(bench, peer, configuration);
      await copyFile(root.statePath, theirs.statePath);
      samples.peerPlan = await time(PLAN, PLAN_MS, theirs);
    }
    return { ...samples, destroy: await time(DESTROY, WRITE_MS) };
  } catch (error) {
    // A project's removal knows only the core types.
    await root.launch(DESTROY, env);
    throw error;
  }
}

export const serviceCase =
  ({ what, configuration, hasWholeRows, needsRealCloud, isOnlyOurs, prepare }: Service): Case =>
  async (bench) => {
    const { ours } = bench;
    const peer = isOnlyOurs ? undefined : bench.peer;
    const [few, many] = needsRealCloud ? [3, 30] : [30, 300];
    const withProject = needsRealCloud ? withDevcloudProject : withForkedSandbox({ user: "admin" });
    const life = (by: TimedProvider, count: number, planner?: TimedProvider) => (): Promise<Samples> =>
      withProject(async (project) => {
        const remove = await prepare?.(project.client);
        return timeLife(bench, project, by, configuration(count), planner).finally(remove);
      });
    const [small, large, theirs] = await runAlternately(bench.runs, [
      life(ours, few),
      life(ours, many, peer),
      ...(peer ? [life(peer, few)] : []),
    ]);
    const pick = (runs: Samples[] | undefined, step: keyof Samples): Sample[] =>
      runs?.flatMap((run) => run[step] ?? []) ?? [];
    const writes = (step: "apply" | "destroy"): Result[] => [
      {
        title: `${few} ${what}: ${step}, ${WRITE_MS} ms added`,
        target: { timesFaster: 2 },
        ours: pick(small, step),
        peer: peer && pick(theirs, step),
      },
      {
        title: `${many} ${what}: ${step}, against those ${few}`,
        target: TEN_TIMES,
        ours: pick(large, step),
        baseline: pick(small, step),
      },
    ];
    const target = needsRealCloud ? {} : { timesFaster: 3, requests: hasWholeRows && 15 };
    return [
      {
        title: `${few} ${what}: plan, ${PLAN_MS} ms added`,
        target: {},
        ours: pick(small, "plan"),
        peer: peer && pick(theirs, "plan"),
      },
      {
        title: `${many} ${what}: plan, ${PLAN_MS} ms added`,
        target,
        ours: pick(large, "plan"),
        peer: peer && pick(large, "peerPlan"),
      },
      ...writes("apply"),
      ...writes("destroy"),
    ];
  };
