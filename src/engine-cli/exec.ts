import { writeFile } from "node:fs/promises";
import { delimiter, dirname, join } from "node:path";
import { withDevOverrides } from "./cli-config.ts";
import { PROVIDER_FOLDER } from "./package.ts";
import { runInForeground } from "./run-in-foreground.ts";
import { PROVIDER, TERRAFORM_HOST, TOFU_HOST } from "./site.ts";
import { withTemporaryFolder } from "./temporary-folder.ts";
import { readUserConfig } from "./user-config.ts";

const forUpstream = <T>(value: T): Record<string, T> =>
  Object.fromEntries([TOFU_HOST, TERRAFORM_HOST].map((host) => [`${host}/${PROVIDER}`, value]));

/**
 * Makes `init` skip upstream, which `dev_overrides` does not. An engine installs, version-checks and locks nothing
 * for a provider that is said to be running already, and `init` never connects to it. A stand-in from a mirror
 * would fail the lock file's checksums, unless we rewrote that file.
 */
function initSettings(folder: string, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const address = { Network: "unix", String: join(folder, "unused") };
  const running = { Protocol: "grpc", ProtocolVersion: 6, Pid: process.pid, Test: true, Addr: address };
  const theirs: object = JSON.parse(env.TF_REATTACH_PROVIDERS || "{}");
  return { TF_REATTACH_PROVIDERS: JSON.stringify({ ...theirs, ...forUpstream(running) }) };
}

async function overrideSettings(folder: string, engine: string, env: NodeJS.ProcessEnv): Promise<NodeJS.ProcessEnv> {
  const config = join(folder, "stackwright.tfrc");
  await writeFile(config, withDevOverrides(readUserConfig(engine, env), forUpstream(PROVIDER_FOLDER)), { mode: 0o600 });
  // The provider starts through `env node`.
  return { TF_CLI_CONFIG_FILE: config, PATH: [env.PATH, dirname(process.execPath)].filter(Boolean).join(delimiter) };
}

/** Runs an engine command with our provider under upstream's address, and returns its exit status. */
export function execEngine(engine: string, args: string[], env: NodeJS.ProcessEnv): Promise<number> {
  const isInit = args.find((arg) => !arg.startsWith("-")) === "init";
  return withTemporaryFolder(async (folder) => {
    const settings = isInit ? initSettings(folder, env) : await overrideSettings(folder, engine, env);
    return runInForeground(engine, args, { ...env, ...settings });
  });
}
