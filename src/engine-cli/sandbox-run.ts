// Runs any command so that it, and the engines that it starts, see a sandbox as their only cloud.
import { mkdir, writeFile } from "node:fs/promises";
import { basename, delimiter, join, resolve } from "node:path";
import { withoutCloudSettings } from "./environment.ts";
import { overrideSettings } from "./exec.ts";
import { firstOnPath } from "./find-engine.ts";
import { runInForeground } from "./run-in-foreground.ts";
import { shellQuote } from "./shell.ts";
import { withTemporaryFolder } from "./temporary-folder.ts";

export interface SandboxRun {
  url: string;
  /** The OS_* variables. */
  credentials: Record<string, string>;
  cloudsYaml: string;
  /** The projects that every sandbox has, by which a state that one wrote is known. */
  projectIds: string[];
  allowEngineState: boolean;
  /** The command line that calls `execSandboxEngine`. */
  launcher: string[];
}

const ENGINES = ["tofu", "terraform"];
const ENGINE_PROGRAM = /^(tofu|terraform)([-_]?v?\d[\d.]*)?$/;

/** OpenStack's clients read only the first file that they find, so these hide the user's. */
async function cloudSettings(folder: string, run: SandboxRun): Promise<NodeJS.ProcessEnv> {
  const [clouds, secure] = [join(folder, "clouds.yaml"), join(folder, "secure.yaml")];
  await writeFile(clouds, run.cloudsYaml);
  await writeFile(secure, "clouds: {}\n");
  return {
    ...run.credentials,
    OS_CLIENT_CONFIG_FILE: clouds,
    OS_CLIENT_SECURE_FILE: secure,
    STACKWRIGHT_SANDBOX_URL: run.url,
    STACKWRIGHT_SANDBOX_PROJECTS: run.projectIds.join(),
    STACKWRIGHT_SANDBOX_ANY_STATE: run.allowEngineState ? "1" : undefined,
  };
}

/** Returns the command's exit status. */
export function runInSandbox(
  command: string,
  args: string[],
  run: SandboxRun,
  user: NodeJS.ProcessEnv,
): Promise<number> {
  const locate = (name: string): string | undefined => (name.includes("/") ? resolve(name) : firstOnPath([name], user));
  const named = ENGINE_PROGRAM.test(basename(command)) ? locate(command) : undefined;
  const engines = [...ENGINES.flatMap((name) => locate(name) ?? []), ...(named ? [named] : [])];
  return withTemporaryFolder(async (folder) => {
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
        `export STACKWRIGHT_SANDBOX_BIN=${shellQuote(bin)}`,
        `exec ${[...run.launcher, engine].map(shellQuote).join(" ")} "$@"\n`,
      ];
      await writeFile(join(bin, basename(engine)), script.join("\n"), { mode: 0o700 });
    }
    return runInForeground(named ? join(bin, basename(named)) : command, args, {
      ...withoutCloudSettings(user),
      ...(await cloudSettings(folder, run)),
      ...overrides,
      PATH: [bin, overrides.PATH].join(delimiter),
      // A provider that is running already has its own environment, and may be logged in to a real cloud.
      TF_REATTACH_PROVIDERS: undefined,
    });
  });
}
