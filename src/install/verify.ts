import { existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { wordsIn } from "../engine-cli/cli-config.ts";
import type { Configuration } from "../engine-cli/configuration-files.ts";
import { type EngineContext, PROVIDER } from "../engine-cli/context.ts";
import { readLockFile } from "../engine-cli/lock-file.ts";
import { runEngine } from "../engine-cli/run-engine.ts";
import { withTemporaryFolder } from "../engine-cli/temporary-folder.ts";
import { isUnit } from "../engine-cli/terragrunt.ts";
import { readUserConfig } from "../engine-cli/user-config.ts";
import { resources } from "../services/index.ts";
import { upstreamHas } from "./additions.ts";
import { openstackEntries } from "./edit-lock-file.ts";
import type { Launcher } from "./launcher.ts";
import { HOME, MIRROR } from "./layout.ts";
import { BUILD_METADATA, describeConstraints, exactPins } from "./version.ts";

/** The types that upstream lacks. One is enough to recognise Stackwright, since `--from` may name an older build. */
const OWN_TYPES = [...resources.keys()].filter((type) => !upstreamHas({ kind: "resource", type }));

const OR_EXEC = "`stackwright exec` works without that change.";

const mirrorRemedy = (
  path: string,
): string => `${path} has a provider_installation block, which makes the engine ignore ${MIRROR}. Add to that block:

  filesystem_mirror {
    path    = "${MIRROR}"
    include = ["${PROVIDER}"]
  }

and to each of its other methods, such as \`direct\`:

  exclude = ["${PROVIDER}"]

Every folder that uses OpenStack with that file then needs \`stackwright install\`. To switch only this one, make the change in a copy, and name the copy in TF_CLI_CONFIG_FILE.
${OR_EXEC}`;

function configWith(setting: string, { engine, env }: EngineContext): { path: string; words: string[] } | undefined {
  return readUserConfig(engine, env)
    .map((file) => ({ path: file.path, words: wordsIn(file) }))
    .find(({ words }) => words.includes(setting));
}

/** Refuses the settings under which the engine would ignore Stackwright, or `init` would break other folders. */
export function checkSettings(context: EngineContext, { constraints }: Configuration, version: string): void {
  const { env } = context;
  const installation = configWith("provider_installation", context);
  if (installation && !installation.words.some((word) => word.includes(MIRROR)))
    throw new Error(mirrorRemedy(installation.path));

  const variable = ["TF_CLI_ARGS", "TF_CLI_ARGS_init"].find((name) => env[name]?.includes("-plugin-dir"));
  if (variable)
    throw new Error(
      `${variable} has -plugin-dir, which makes the engine ignore ${MIRROR}. Remove that option.\n${OR_EXEC}`,
    );

  const named = env.TF_PLUGIN_CACHE_DIR ? "TF_PLUGIN_CACHE_DIR" : configWith("plugin_cache_dir", context)?.path;
  // Terragrunt turns one on by itself.
  const cache = named ?? (isUnit(context.root) ? "Terragrunt" : undefined);
  if (cache && !version.endsWith(BUILD_METADATA)) {
    throw new Error(
      `${cache} names a plugin cache, and the provider is pinned to exactly ${version}.\n${describeConstraints(exactPins(constraints))}\n` +
        "`init` would overwrite upstream's package in that cache, and break the other folders that use it. " +
        `Write the pin as a range, such as ">= 3.4.0, < 3.4.1", ${named ? "or turn the cache off" : "which keeps the two apart there"}.\n${OR_EXEC}`,
    );
  }
}

async function runsStackwright(context: EngineContext, signal: AbortSignal): Promise<boolean> {
  const { provider_schemas = {} } = JSON.parse(await runEngine(context, ["providers", "schema", "-json"], signal));
  const schemas = Object.entries<{ resource_schemas?: object }>(provider_schemas).filter(([address]) =>
    address.endsWith(`/${PROVIDER}`),
  );
  return (
    schemas.length > 0 &&
    schemas.every(([, schema]) => OWN_TYPES.some((type) => type in (schema.resource_schemas ?? {})))
  );
}

function otherSourceRemedy(context: EngineContext, version: string | undefined): string {
  const installation = configWith("provider_installation", context);
  const remedy = installation
    ? `In ${installation.path}, add exclude = ["${PROVIDER}"] to every installation method but the mirror ${MIRROR}.`
    : `Remove ${PROVIDER} from the engine's other local mirrors, such as ~/.terraform.d/plugins and ~/.local/share/terraform/plugins.`;
  return `\`init -upgrade\` would install upstream ${version} in place of Stackwright. ${remedy}`;
}

/**
 * Asks the engine what a fresh `init` would install, and which provider then runs. That happens in a scratch root with the
 * same constraints, so no backend, module or other provider is touched. It lies inside the real one, where version
 * managers choose the same programs.
 */
export function verifyFreshInit(
  context: EngineContext,
  { sources, constraints }: Configuration,
  launcher: Launcher,
  signal: AbortSignal,
): Promise<void> {
  const { root, engine } = context;
  return withTemporaryFolder(
    async (folder) => {
      const version = constraints.map(({ text }) => text).join(", ") || undefined;
      const required = { terraform: { required_providers: { openstack: { source: sources[0], version } } } };
      writeFileSync(join(folder, "main.tf.json"), JSON.stringify(required));
      symlinkSync(resolve(root, "terraform.d"), join(folder, "terraform.d"), "junction");
      mkdirSync(join(folder, "cache"));
      const named = context.env.TF_CLI_CONFIG_FILE || context.env.TERRAFORM_CONFIG;
      const env = {
        ...Object.fromEntries(
          Object.entries(context.env).filter(([name]) => !/^TF_(CLI_ARGS|DATA_DIR|WORKSPACE|ENCRYPTION)/.test(name)),
        ),
        ...(named && existsSync(resolve(root, named)) && { TF_CLI_CONFIG_FILE: resolve(root, named) }),
        TF_PLUGIN_CACHE_DIR: join(folder, "cache"),
      };
      const scratch = { root: folder, engine, env };
      await runEngine(scratch, ["init", "-no-color"], signal);
      const [entry] = openstackEntries(readLockFile(folder) ?? "");
      if (entry && !entry.text.includes(launcher.hash)) throw new Error(otherSourceRemedy(context, entry.version));
      if (entry && (await runsStackwright(scratch, signal))) return;
      throw new Error(
        `${basename(engine)} runs a provider that is not this Stackwright. Remove ${PROVIDER} from dev_overrides and TF_REATTACH_PROVIDERS, and give --from only a build of Stackwright.`,
      );
    },
    join(root, HOME),
  );
}

/** Whether the root itself runs ours already. The engine refuses to say while anything there awaits `init`. */
export function isReady(context: EngineContext, signal: AbortSignal): Promise<boolean> {
  return runsStackwright(context, signal).catch(() => false);
}
