import { writeFile } from "node:fs/promises";
import { delimiter, dirname, join } from "node:path";
import { skipProviders } from "./before-init.ts";
import { withDevOverrides } from "./cli-config.ts";
import { PROVIDER, TERRAFORM_HOST, TOFU_HOST } from "./context.ts";
import { PROVIDER_FOLDER } from "./package.ts";
import { runInForeground } from "./run-in-foreground.ts";
import { withTemporaryFolder } from "./temporary-folder.ts";
import { readUserConfig } from "./user-config.ts";

export const UPSTREAM_ADDRESSES = [TOFU_HOST, TERRAFORM_HOST].map((host) => `${host}/${PROVIDER}`);

export const subcommandOf = (args: string[]): string | undefined => args.find((arg) => !arg.startsWith("-"));

/** The variables that make the engine use our provider. They name a file in `folder`. */
export async function overrideSettings(
  folder: string,
  engine: string,
  env: NodeJS.ProcessEnv,
): Promise<NodeJS.ProcessEnv> {
  const config = join(folder, "stackwright.tfrc");
  const overrides = Object.fromEntries(UPSTREAM_ADDRESSES.map((address) => [address, PROVIDER_FOLDER]));
  await writeFile(config, withDevOverrides(readUserConfig(engine, env), overrides), { mode: 0o600 });
  // The provider starts through `env node`.
  return { TF_CLI_CONFIG_FILE: config, PATH: [env.PATH, dirname(process.execPath)].filter(Boolean).join(delimiter) };
}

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
