import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { withDevOverrides } from "./cli-config.ts";
import { EXECUTABLE, PROVIDER, TERRAFORM_HOST, TOFU_HOST } from "./context.ts";
import { writeForwarders } from "./forwarders.ts";
import { PROVIDER_FOLDER } from "./package.ts";
import { IS_WINDOWS, pathWithNode } from "./platform.ts";
import { readUserConfig } from "./user-config.ts";

export const UPSTREAM_ADDRESSES = [TOFU_HOST, TERRAFORM_HOST].map((host) => `${host}/${PROVIDER}`);

/** The variables that make the engine use our provider. They name a file in `folder`. */
export async function overrideSettings(
  folder: string,
  engine: string,
  env: NodeJS.ProcessEnv,
): Promise<NodeJS.ProcessEnv> {
  const config = join(folder, "stackwright.tfrc");
  const provider = IS_WINDOWS
    ? await writeForwarders(folder, { [EXECUTABLE]: [process.execPath, join(PROVIDER_FOLDER, EXECUTABLE)] }, env)
    : PROVIDER_FOLDER;
  const overrides = Object.fromEntries(UPSTREAM_ADDRESSES.map((address) => [address, provider]));
  await writeFile(config, withDevOverrides(readUserConfig(engine, env), overrides), { mode: 0o600 });
  return { TF_CLI_CONFIG_FILE: config, PATH: pathWithNode(env) };
}
