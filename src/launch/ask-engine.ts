import { execFile } from "node:child_process";
import { basename } from "node:path";
import { promisify, stripVTControlCharacters } from "node:util";

const run = promisify(execFile);

/** Runs an engine command in `folder` without a terminal, and returns what it prints. It throws the engine's error. */
export async function askEngine(
  engine: string,
  args: string[],
  folder: string,
  env: NodeJS.ProcessEnv,
): Promise<string> {
  const running = run(engine, args, {
    cwd: folder,
    env: { ...env, TF_INPUT: "0" },
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  running.child.stdin?.end();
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
  }
}
