import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { isTerraform } from "./context.ts";
import { IS_WINDOWS } from "./platform.ts";
import { readText } from "./text-files.ts";

export interface ConfigFile {
  path: string;
  text: string;
}

/** The files that the engine would take its CLI configuration from, in its order. */
function candidates(engine: string, env: NodeJS.ProcessEnv): string[] {
  const named = env.TF_CLI_CONFIG_FILE || env.TERRAFORM_CONFIG;
  if (named) return [named];

  const home = (IS_WINDOWS ? env.APPDATA : env.HOME) || homedir();
  const fileOf = (name: string): string => join(home, IS_WINDOWS ? `${name}.rc` : `.${name}rc`);
  const files = [fileOf("terraform")];
  const folders = [join(home, IS_WINDOWS ? "terraform.d" : ".terraform.d")];
  if (!isTerraform(engine)) {
    files.unshift(fileOf("tofu"));
    if (env.XDG_CONFIG_HOME && !IS_WINDOWS) {
      files.push(join(env.XDG_CONFIG_HOME, "opentofu", "tofurc"));
      folders.push(join(env.XDG_CONFIG_HOME, "opentofu"));
    }
  }
  const inFolder = (folder: string): string[] =>
    readdirSync(folder)
      .filter((name) => /\.tfrc(\.json)?$/.test(name))
      .sort()
      .map((name) => join(folder, name));
  return [...files.filter(existsSync).slice(0, 1), ...folders.filter(existsSync).slice(0, 1).flatMap(inFolder)];
}

/** Reads the user's CLI configuration, including the tokens that `login` saved. */
export function readUserConfig(engine: string, env: NodeJS.ProcessEnv): ConfigFile[] {
  return candidates(engine, env)
    .filter(existsSync)
    .map((path) => ({ path, text: readText(path) }));
}
