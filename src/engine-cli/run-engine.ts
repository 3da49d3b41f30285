import { execFile } from "node:child_process";
import { addAbortListener } from "node:events";
import { basename } from "node:path";
import { promisify, stripVTControlCharacters } from "node:util";
import type { EngineContext } from "./context.ts";

const run = promisify(execFile);

/**
 * Runs an engine command without a terminal, and returns what it prints. It throws the engine's error. `signal` kills
 * the engine outright, so it is for commands that hold no lock and write nothing that matters.
 */
export async function runEngine(
  { root, engine, env }: EngineContext,
  args: string[],
  signal?: AbortSignal,
): Promise<string> {
  const running = run(engine, args, { cwd: root, env: { ...env, TF_INPUT: "0" }, maxBuffer: Number.POSITIVE_INFINITY });
  const { child } = running;
  child.stdin?.end();
  const kill = (): void => {
    // The engines trap gentler signals, and a version manager's own child may keep the pipes open.
    child.kill("SIGKILL");
    for (const pipe of [child.stdout, child.stderr]) pipe?.destroy();
  };
  const listener = signal && addAbortListener(signal, kill);
  try {
    return (await running).stdout;
  } catch (error) {
    // No cause is attached: it would carry the standard output, which may be state.
    const { code, stderr } = error as { code?: unknown; stderr?: string };
    if (code === "ENOENT") throw new Error(`Cannot run ${engine}: no such program.`);
    const said = stripVTControlCharacters(stderr ?? "")
      .replace(/^[╷│╵] ?/gm, "")
      .replace(/\n\s*\n/g, "\n")
      .trim();
    const command = [basename(engine), ...args.filter((arg) => !arg.startsWith("-"))].join(" ");
    throw new Error(`\`${command}\` failed:\n${said || code}`);
  } finally {
    listener?.[Symbol.dispose]();
  }
}
