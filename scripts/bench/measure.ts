// One timed run, and what the cases share.
import { randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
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
  /** Whether `install` sets it up. Others come from a mirror. */
  isOurs?: true;
}

export interface Bench {
  ours: TimedProvider;
  peer: TimedProvider | undefined;
  floor: TimedProvider;
  /** Options for Node when it runs our command line. */
  nodeOptions: string[];
  runs: number;
  /** A folder that lasts as long as the case. */
  scratch: string;
  fixtures: Fixtures;
  withProject: WithProject;
  signal: AbortSignal;
}

export type Case = (bench: Bench) => Promise<Result[]>;

export const APPLY = ["apply", "-auto-approve", "-no-color"];

export const PLAN = ["plan", "-detailed-exitcode", "-no-color"];

export const CLI = join(import.meta.dirname, "../../dist/lib/cli/main.js");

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

/** Adds to a sample the peak memory of the Node or Bun processes that `run` starts with the given variables. */
export async function withPeak({ scratch }: Bench, run: (env: Env) => Promise<Sample>): Promise<Sample> {
  const [BENCH_PEAKS, hook] = [join(scratch, randomUUID()), program("peak-memory.cjs")];
  const sample = await run({ BENCH_PEAKS, NODE_OPTIONS: `--require "${hook}"`, BUN_OPTIONS: `--preload ${hook}` });
  // An engine launches its provider several times.
  const kibibytes = (await readFile(BENCH_PEAKS, "utf8")).trim().split("\n").map(Number);
  return { ...sample, megabytes: (Math.max(...kibibytes) * 1024) / 1e6 };
}
