// Puts programs named like the engines first on PATH, so that a command such as Terragrunt starts them through us.
import { mkdir, writeFile } from "node:fs/promises";
import { basename, delimiter, join, resolve } from "node:path";
import { firstOnPath } from "./find-engine.ts";
import { overrideSettings } from "./overrides.ts";
import { shellQuote } from "./shell.ts";

const ENGINES = ["tofu", "terraform"];
const TERRAGRUNT_ENGINE = "TG_TF_PATH";

const isEngine = (command: string): boolean => /^(tofu|terraform)([-_]?v?\d[\d.]*)?$/.test(basename(command));

/**
 * Writes the wrappers into `folder`. Each runs `launcher` with the real engine and its arguments. Gives the variables
 * for the command, and the program to start in its place.
 */
export async function wrapEngines(
  folder: string,
  command: string,
  launcher: readonly string[],
  user: NodeJS.ProcessEnv,
): Promise<{ program: string; settings: NodeJS.ProcessEnv }> {
  const locate = (name: string): string | undefined => (name.includes("/") ? resolve(name) : firstOnPath([name], user));
  const named = isEngine(command) ? locate(command) : undefined;
  const terragrunts = user[TERRAGRUNT_ENGINE] && locate(user[TERRAGRUNT_ENGINE]);
  const engines = [...ENGINES.map(locate), terragrunts, named].flatMap((engine) => engine || []);
  // An engine that a script starts by its path gets our provider from these, but no help with `init`.
  const overrides = await overrideSettings(folder, named ?? engines[0] ?? "tofu", user);
  const bin = join(folder, "bin");
  await mkdir(bin);
  for (const engine of engines) {
    const script = [
      "#!/bin/sh",
      // Each engine has its own configuration files, so `execEngine` starts again from the user's.
      `[ "$TF_CLI_CONFIG_FILE" != ${shellQuote(overrides.TF_CLI_CONFIG_FILE ?? "")} ] ||`,
      `  export TF_CLI_CONFIG_FILE=${shellQuote(user.TF_CLI_CONFIG_FILE ?? "")}`,
      `export STACKWRIGHT_WRAPPERS=${shellQuote(bin)}`,
      `exec ${[...launcher, engine].map(shellQuote).join(" ")} "$@"\n`,
    ];
    await writeFile(join(bin, basename(engine)), script.join("\n"), { mode: 0o700 });
  }
  return {
    program: named ? join(bin, basename(named)) : command,
    settings: {
      ...overrides,
      PATH: [bin, overrides.PATH].join(delimiter),
      ...(terragrunts && { [TERRAGRUNT_ENGINE]: join(bin, basename(terragrunts)) }),
    },
  };
}

/** A version manager's `tofu` may look for the next one on PATH, which must not be ours again. */
export function withoutWrappers(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const folders = env.PATH?.split(delimiter).filter((folder) => folder !== env.STACKWRIGHT_WRAPPERS);
  return { ...env, PATH: folders?.join(delimiter) };
}
