// Runs an engine for `runInSandbox`, and keeps it away from a real cloud's state.
import { existsSync, readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import * as v from "valibot";
import { parseJson } from "../cloud/json.ts";
import { sandboxUrl } from "../cloud/settings/sandbox-only.ts";
import { skipProviders } from "./before-init.ts";
import { backendType } from "./configuration-files.ts";
import { dataFolder, type EngineContext } from "./context.ts";
import { execEngine, subcommandOf } from "./exec.ts";
import { UPSTREAM_ADDRESSES } from "./overrides.ts";
import { readState, readStateFile, type StateInstance } from "./state.ts";
import { withoutWrappers } from "./wrappers.ts";

/** The commands that change no state. `test` keeps its own in memory. */
const HARMLESS = "fmt get graph help login logout metadata modules output providers show test validate version".split(
  " ",
);
const REMEDY =
  "Use `test`, work in a copy without that state or backend, or give `stackwright sandbox` --allow-engine-state.";

const LOGIN = v.object({ stackwright: v.object({ login: v.object({ scope: v.string(), host: v.string() }) }) });
const INITIALIZED = v.object({ backend: v.object({ type: v.string() }) });

function optionValue(args: string[], name: string): string | undefined {
  const index = args.findLastIndex((arg) => arg.replace(/^--?|=.*/gs, "") === name && arg.startsWith("-"));
  return index < 0 ? undefined : (/=(.*)/s.exec(args[index] ?? "")?.[1] ?? args[index + 1]);
}

/** The backend of the last `init` counts too, since the next one may move the state out of it. */
function remoteBackend({ root, engine, env }: EngineContext): string | undefined {
  const path = join(dataFolder(root, env), "terraform.tfstate");
  const last = existsSync(path) ? parseJson(readFileSync(path, "utf8")) : undefined;
  const types = [backendType(root, engine), v.is(INITIALIZED, last) ? last.backend.type : "local"];
  return types.find((type) => type !== "local");
}

/** An object that may be a real cloud's. A tainted one has lost its login, so it is judged by the others. */
function foreignObject(instances: StateInstance[], env: NodeJS.ProcessEnv): StateInstance | undefined {
  const projects = env.STACKWRIGHT_SANDBOX_PROJECTS?.split(",") ?? [];
  const objects = instances.filter(({ kind }) => kind === "resource");
  const isSandboxes = objects.map(({ private: held }) => {
    if (!v.is(LOGIN, held)) return undefined;
    const { scope, host } = held.stackwright.login;
    return projects.includes(scope) || `http://${host}` === sandboxUrl(env);
  });
  return objects[isSandboxes.indexOf(false)] ?? (isSandboxes.includes(true) ? undefined : objects[0]);
}

async function storedObjects(context: EngineContext, args: string[]): Promise<StateInstance[]> {
  const { root, env } = context;
  const added = [env.TF_CLI_ARGS, env[`TF_CLI_ARGS_${subcommandOf(args)}`]].join(" ");
  const file = optionValue([...added.replace(/["']/g, "").split(/\s+/), ...args], "state");
  if (file) return existsSync(resolve(root, file)) ? readStateFile(resolve(root, file)) : [];
  const folder = dataFolder(root, env);
  const places = [
    join(root, "terraform.tfstate"),
    join(root, "terraform.tfstate.d"),
    join(folder, "terraform.tfstate"),
  ];
  if (!places.some(existsSync)) return [];
  return readState({ ...context, env: { ...env, ...skipProviders(UPSTREAM_ADDRESSES, folder, env), TF_CLI_ARGS: "" } });
}

/** Throws if the command could change a state that is not a sandbox's. Returns the arguments to run it with. */
async function guardState(context: EngineContext, args: string[]): Promise<string[]> {
  const command = subcommandOf(args);
  if (command === undefined || HARMLESS.includes(command)) return args;
  const refusal = (reason: string): Error =>
    new Error(`\`${basename(context.engine)} ${command}\` was not run in the sandbox, because ${reason}.\n${REMEDY}`);
  const backend = remoteBackend(context);
  if (command === "init") return backend ? [...args, "-backend=false"] : args;
  if (backend) throw refusal(`the state is in the backend "${backend}", and may be a real cloud's`);
  const foreign = foreignObject(await storedObjects(context, args), context.env);
  if (foreign) throw refusal(`the state holds ${foreign.address}, which may be in a real cloud`);
  return args;
}

/** As `execEngine`, once the state is known to be safe. */
export async function execSandboxEngine(engine: string, args: string[], given: NodeJS.ProcessEnv): Promise<number> {
  const env = withoutWrappers(given);
  const context = { root: resolve(optionValue(args, "chdir") ?? "."), engine, env };
  return execEngine(engine, given.STACKWRIGHT_SANDBOX_ANY_STATE ? args : await guardState(context, args), env);
}
