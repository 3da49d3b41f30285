// Puts programs named like the engines first on PATH, so that a command such as Terragrunt starts them through us.
import { delimiter, join, resolve } from "node:path";
import { firstOnPath } from "./find-engine.ts";
import { writeForwarders } from "./forwarders.ts";
import { overrideSettings } from "./overrides.ts";
import { isPath, programFile, programName } from "./platform.ts";

const ENGINES = ["tofu", "terraform"];
const TERRAGRUNT_ENGINE = "TG_TF_PATH";

/** What `withoutWrappers` takes back. */
interface Wrapping {
  bin: string;
  ourConfig?: string | undefined;
  userConfig?: string | undefined;
  /** Set where one of our commands runs inside another. */
  outer?: string | undefined;
}

const isEngine = (command: string): boolean => /^(tofu|terraform)([-_]?v?\d[\d.]*)?$/.test(programName(command));

/**
 * Writes the wrappers. Each runs `launcher` with the real engine and its arguments. Gives the variables for the
 * command, and the program to start in its place.
 */
export async function wrapEngines(
  folder: string,
  command: string,
  launcher: readonly string[],
  user: NodeJS.ProcessEnv,
): Promise<{ program: string; settings: NodeJS.ProcessEnv }> {
  const locate = (name: string): string | undefined => (isPath(name) ? resolve(name) : firstOnPath([name], user));
  const named = isEngine(command) ? locate(command) : undefined;
  const terragrunts = user[TERRAGRUNT_ENGINE] && locate(user[TERRAGRUNT_ENGINE]);
  const engines = [...ENGINES.map(locate), terragrunts, named].flatMap((engine) => engine || []);
  // An engine that a script starts by its path gets our provider from these, but no help with `init`.
  const overrides = await overrideSettings(folder, named ?? engines[0] ?? "tofu", user);
  const commands = Object.fromEntries(engines.map((engine) => [programName(engine), [...launcher, engine]]));
  const bin = await writeForwarders(folder, commands, user);
  const wrapperOf = (engine: string): string => join(bin, programFile(programName(engine)));
  const wrapping: Wrapping = {
    bin,
    ourConfig: overrides.TF_CLI_CONFIG_FILE,
    userConfig: user.TF_CLI_CONFIG_FILE,
    outer: user.STACKWRIGHT_WRAPPERS,
  };
  return {
    program: named ? wrapperOf(named) : command,
    settings: {
      ...overrides,
      PATH: [bin, overrides.PATH].join(delimiter),
      STACKWRIGHT_WRAPPERS: JSON.stringify(wrapping),
      ...(terragrunts && { [TERRAGRUNT_ENGINE]: wrapperOf(terragrunts) }),
    },
  };
}

/**
 * A version manager's `tofu` may look for the next one on PATH, which must not be ours again. And each engine has its
 * own configuration files, so `execEngine` starts again from the user's.
 */
export function withoutWrappers(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  if (!env.STACKWRIGHT_WRAPPERS) return env;
  const { bin, ourConfig, userConfig, outer }: Wrapping = JSON.parse(env.STACKWRIGHT_WRAPPERS);
  const folders = env.PATH?.split(delimiter).filter((folder) => folder !== bin);
  return {
    ...env,
    PATH: folders?.join(delimiter),
    TF_CLI_CONFIG_FILE: env.TF_CLI_CONFIG_FILE === ourConfig ? userConfig : env.TF_CLI_CONFIG_FILE,
    STACKWRIGHT_WRAPPERS: outer,
  };
}
