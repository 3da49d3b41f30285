import { existsSync } from "node:fs";
import { basename } from "node:path";
import { skipProviders } from "./before-init.ts";
import { overrideSettings, UPSTREAM_ADDRESSES } from "./overrides.ts";
import { runInForeground } from "./run-in-foreground.ts";
import { withTemporaryFolder } from "./temporary-folder.ts";
import { withoutWrappers, wrapEngines } from "./wrappers.ts";

/** A unit that has a file of this name keeps the provider that it would have without us. */
const SKIP_FILE = "stackwright.skip";

export const subcommandOf = (args: string[]): string | undefined => args.find((arg) => !arg.startsWith("-"));

/** Runs an engine command with our provider under upstream's address, and returns its exit status. */
export function execEngine(engine: string, args: string[], env: NodeJS.ProcessEnv): Promise<number> {
  const isInit = subcommandOf(args) === "init";
  return withTemporaryFolder(async (folder) => {
    // `dev_overrides` does not stop `init` from installing upstream, and a stand-in would fail the lock file's checksums.
    const settings = isInit
      ? skipProviders(UPSTREAM_ADDRESSES, folder, env)
      : await overrideSettings(folder, engine, env);
    return runInForeground(engine, args, { ...env, ...settings });
  });
}

/** As `execEngine`, but Terragrunt starts each of its engines through `launcher`, which calls `execUnitEngine`. */
export function execCommand(
  command: string,
  args: string[],
  env: NodeJS.ProcessEnv,
  launcher: string[],
): Promise<number> {
  if (!basename(command).startsWith("terragrunt")) return execEngine(command, args, env);
  return withTemporaryFolder(async (folder) => {
    const { settings } = await wrapEngines(folder, command, launcher, env);
    return runInForeground(command, args, { ...env, ...settings });
  });
}

export function execUnitEngine(engine: string, args: string[], env: NodeJS.ProcessEnv): Promise<number> {
  return (existsSync(SKIP_FILE) ? runInForeground : execEngine)(engine, args, withoutWrappers(env));
}
