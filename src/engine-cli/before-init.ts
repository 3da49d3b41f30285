// Runs engine commands in a folder whose providers or local modules are not installed, without changing that folder.
import { copyFileSync, existsSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Configuration } from "./configuration-files.ts";
import { dataFolder, type EngineContext } from "./context.ts";
import { lockedProviders } from "./lock-file.ts";
import { runEngine } from "./run-engine.ts";
import { withTemporaryFolder } from "./temporary-folder.ts";

/**
 * The variable that makes an engine skip some providers, by saying that they are running already. It then installs,
 * checks and locks nothing for them. This suits only commands that call no provider, such as `init` and `state pull`:
 * the socket, which is named in `folder`, does not exist.
 */
export function skipProviders(addresses: string[], folder: string, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const socket = { Network: "unix", String: join(folder, "unused") };
  const running = { Protocol: "grpc", ProtocolVersion: 6, Pid: process.pid, Test: true, Addr: socket };
  const theirs: object = JSON.parse(env.TF_REATTACH_PROVIDERS || "{}");
  const ours = Object.fromEntries(addresses.map((address) => [address, running]));
  return { TF_REATTACH_PROVIDERS: JSON.stringify({ ...theirs, ...ours }) };
}

/** The engines refuse to read the state while a locked provider awaits `init`, although they need none to read it. */
export function skippingMissingProviders(context: EngineContext): EngineContext {
  const { root, env } = context;
  const folder = dataFolder(root, env);
  const missing = lockedProviders(root)
    .filter(({ address, version = "" }) => !existsSync(join(folder, "providers", address, version)))
    .map(({ address }) => address);
  return missing.length > 0 ? { ...context, env: { ...env, ...skipProviders(missing, folder, env) } } : context;
}

/**
 * OpenTofu also refuses while a module awaits `init`. If none is installed and all are local, `get` downloads nothing.
 * It then runs with a temporary data folder, which has the real one's backend settings and providers.
 */
export function withLocalModules<T>(
  context: EngineContext,
  { files, missingModules }: Configuration,
  use: (context: EngineContext) => Promise<T>,
): Promise<T> {
  const real = dataFolder(context.root, context.env);
  const allLocal = missingModules.length === 0 && files.some((file) => dirname(file) !== ".");
  if (!allLocal || existsSync(join(real, "modules"))) return use(context);
  return withTemporaryFolder(async (folder) => {
    for (const name of existsSync(real) ? readdirSync(real) : []) {
      const [from, to] = [join(real, name), join(folder, name)];
      // Windows lets every user link to a folder, but not to a file.
      if (statSync(from, { throwIfNoEntry: false })?.isFile()) copyFileSync(from, to);
      else symlinkSync(from, to, "junction");
    }
    const temporary = { ...context, env: { ...context.env, TF_DATA_DIR: folder } };
    await runEngine(temporary, ["get"]);
    return use(temporary);
  });
}
