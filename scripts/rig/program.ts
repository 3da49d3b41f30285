import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { cleanEnvironment } from "../../src/engine-cli/environment.ts";
import type { Env } from "./client.ts";

export interface Exit {
  code: number | null;
  stdout: string;
  stderr: string;
  /** By `performance.now()`. */
  startedAt: number;
  seconds: number;
}

/** Runs a program with none of the user's cloud settings. An abort is a Ctrl-C. */
export async function runProgram(
  program: string,
  args: string[],
  { cwd, env, signal }: { cwd?: string; env?: Env; signal?: AbortSignal } = {},
): Promise<Exit> {
  signal?.throwIfAborted();
  const startedAt = performance.now();
  const child = spawn(program, args, {
    cwd,
    detached: true, // a second interrupt, from the terminal, would make an engine quit without saving
    stdio: ["ignore", "pipe", "pipe"],
    env: { ...cleanEnvironment(), ...env },
  });
  const interrupt = (): boolean => child.kill("SIGINT");
  signal?.addEventListener("abort", interrupt);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  signal?.removeEventListener("abort", interrupt);
  return { code, stdout, stderr, startedAt, seconds: (performance.now() - startedAt) / 1000 };
}
