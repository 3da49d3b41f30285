import { writeFile } from "node:fs/promises";
import { delimiter, dirname, join } from "node:path";
import { withDevOverrides } from "./cli-config.ts";
import { PROVIDER, TERRAFORM_HOST, TOFU_HOST } from "./context.ts";
import { PROVIDER_FOLDER } from "./package.ts";
import { readUserConfig } from "./user-config.ts";

export const UPSTREAM_ADDRESSES = [TOFU_HOST, TERRAFORM_HOST].map((host) => `${host}/${PROVIDER}`);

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
