import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { onTestFinished } from "vitest";

export const CHECKOUT = resolve(import.meta.dirname, "../..");
export const CLI = join(CHECKOUT, "dist/lib/cli/main.js");

/** Writes files, all executable, making their folders. */
export function writeFiles(folder: string, files: Record<string, string>): void {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text, { mode: 0o755 });
  }
}

/** A folder that lasts as long as the test. */
export function workspace(files: Record<string, string> = {}): string {
  const folder = mkdtempSync(join(tmpdir(), "tools "));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  writeFiles(folder, files);
  return folder;
}

/** Starts a program in a process group of its own, as a shell would, and collects all that it prints. */
export function start(command: string, args: string[], cwd: string, env: NodeJS.ProcessEnv) {
  const child = spawn(command, args, { cwd, env, detached: true });
  let output = "";
  for (const pipe of [child.stdout, child.stderr]) {
    pipe.setEncoding("utf8").on("data", (text) => {
      output += text;
      child.emit("output");
    });
  }
  onTestFinished(() => {
    if (child.pid && child.exitCode === null && child.signalCode === null) process.kill(-child.pid, "SIGKILL");
  });
  const finished = once(child, "close").then(([status]) => ({ status, output }));
  const printed = async (text: string) => {
    while (!output.includes(text)) {
      const ended = await Promise.race([once(child, "output").then(() => false), finished]);
      if (ended && !output.includes(text)) throw new Error(`${command} ended without printing ${text}:\n${output}`);
    }
    return output;
  };
  return { child, finished, printed };
}

export const run = (...args: Parameters<typeof start>) => start(...args).finished;
