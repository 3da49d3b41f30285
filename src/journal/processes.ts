// Which engine runs this provider, and whether the processes of an earlier run are still there.
import { readFileSync, readlinkSync } from "node:fs";
import { basename } from "node:path";
import type { ProcessId } from "./format.ts";

/** A version manager may put a shim or two between the engine and the provider. */
const MOST_ANCESTORS = 3;

/** Linux's facts about a process, from its state on. */
function statusOf(pid: number): string[] | undefined {
  try {
    const text = readFileSync(`/proc/${pid}/stat`, "utf8");
    return text.slice(text.lastIndexOf(")") + 2).split(" ");
  } catch {
    return undefined;
  }
}

/** The start time tells a process from a later one with the same number. Only Linux gives it. */
export const processId = (pid: number): ProcessId => ({ pid, start: statusOf(pid)?.[19] ?? "" });

export function isRunning({ pid, start }: ProcessId): boolean {
  if (start) {
    const status = statusOf(pid);
    return status?.[19] === start && status[0] !== "Z";
  }
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

interface Engine {
  readonly id: ProcessId;
  readonly program?: string;
  readonly args: readonly string[];
}

/** Ask early: once the engine has died, this process has another parent. */
export function launchingEngine(): Engine {
  try {
    for (let [pid, step] = [process.ppid, 0]; step < MOST_ANCESTORS; pid = Number(statusOf(pid)?.[1]), step++) {
      const program = readlinkSync(`/proc/${pid}/exe`);
      if (!/^(tofu|terraform)/.test(basename(program))) continue;
      return { id: processId(pid), program, args: readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0") };
    }
  } catch {
    // This system does not tell.
  }
  return { id: processId(process.ppid), args: [] };
}
