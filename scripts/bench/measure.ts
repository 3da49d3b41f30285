// One timed run, and what the cases share.
import { join } from "node:path";
import type { Env } from "../rig/client.ts";
import type { Exit } from "../rig/program.ts";
import type { WithProject } from "../rig/project.ts";
import { startProxy } from "../rig/proxy.ts";
import type { Fixtures } from "./projects.ts";
import type { Result, Sample } from "./report.ts";

export interface TimedProvider {
  executable: string;
  env?: Env;
}

export interface Bench {
  ours: TimedProvider;
  peer: TimedProvider | undefined;
  floor: TimedProvider;
  /** Options for Node when it runs our command line. */
  nodeOptions: string[];
  runs: number;
  fixtures: Fixtures;
  withProject: WithProject;
  signal: AbortSignal;
}

export type Case = (bench: Bench) => Promise<Result[]>;

export const APPLY = ["apply", "-auto-approve", "-no-color"];

export const program = (name: string): string => join(import.meta.dirname, "programs", name);

export function succeeded(exit: Exit): Exit {
  if (exit.code === 0) return exit;
  const problem = exit.code === 2 ? "found changes" : `ended with ${exit.code}`;
  throw new Error(`A run ${problem}:\n${exit.stdout.slice(-3000)}\n${exit.stderr.slice(0, 3000)}`);
}

/** Times a program that reaches the cloud through a proxy of its own. */
export async function measure(login: Env, latencyMs: number, run: (env: Env) => Promise<Exit>): Promise<Sample> {
  const proxy = await startProxy(login, { latencyMs });
  try {
    const { seconds, startedAt: zero } = succeeded(await run(proxy.env));
    const requests = proxy.requests.map(({ startedAt, answeredAt, ...request }) => ({
      ...request,
      startedAt: startedAt - zero,
      answeredAt: answeredAt && answeredAt - zero,
    }));
    return { seconds, requests };
  } finally {
    await proxy.close();
  }
}
