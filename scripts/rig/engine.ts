import { existsSync } from "node:fs";
import { mkdir, readFile, realpath, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as v from "valibot";
import { withDevOverrides } from "../../src/engine-cli/cli-config.ts";
import { EXECUTABLE } from "../../src/engine-cli/context.ts";
import { findEngine } from "../../src/engine-cli/find-engine.ts";
import { withTemporaryFolder } from "../../src/engine-cli/temporary-folder.ts";
import { buildProvider } from "../build-provider.ts";
import type { Env } from "./client.ts";
import { type Exit, runProgram } from "./program.ts";

export const SOURCE = "terraform-provider-openstack/openstack";
const ARGUMENTS = { apply: ["-auto-approve"], plan: [], destroy: ["-auto-approve"] };

export type Command = keyof typeof ARGUMENTS;

export interface Diagnostic {
  /** The resource's address, or empty. */
  address: string;
  text: string;
}

interface Run {
  ok: boolean;
  errors: Diagnostic[];
  /** The addresses that the engine planned to change. */
  changes: string[];
  seconds: number;
}

export interface Instance {
  type: string;
  tainted: boolean;
  attributes: Record<string, unknown>;
}

export interface Engine {
  /** `env` holds the login. An abort is a Ctrl-C: the engine still saves its state. */
  run(command: Command, env: Env, signal?: AbortSignal): Promise<Run>;
  /** Like `run`, with any arguments and the output that users see. */
  launch(args: string[], env: Env, signal?: AbortSignal): Promise<Exit>;
  statePath: string;
  state(): Promise<Instance[]>;
}

const event = v.object({
  type: v.string(),
  diagnostic: v.optional(
    v.object({ severity: v.string(), summary: v.string(), detail: v.string(), address: v.optional(v.string(), "") }),
  ),
  change: v.optional(v.object({ resource: v.object({ addr: v.string() }) })),
});

const instance = v.object({ status: v.optional(v.string()), attributes: v.record(v.string(), v.unknown()) });
const stateFile = v.object({
  resources: v.array(v.object({ mode: v.string(), type: v.string(), instances: v.array(instance) })),
});

async function runIn(launch: Engine["launch"], command: Command, env: Env, signal?: AbortSignal): Promise<Run> {
  const { code, stdout, stderr, seconds } = await launch([command, ...ARGUMENTS[command], "-json"], env, signal);
  const events = stdout.split("\n").flatMap((line) => (line.startsWith("{") ? v.parse(event, JSON.parse(line)) : []));
  const errors = events.flatMap(({ diagnostic: found }) =>
    found?.severity === "error" ? { address: found.address, text: `${found.summary}\n${found.detail}` } : [],
  );
  return {
    ok: code === 0,
    errors: code !== 0 && errors.length === 0 ? [{ address: "", text: stderr }] : errors,
    changes: events.flatMap(({ type, change }) => (type === "planned_change" && change ? change.resource.addr : [])),
    seconds,
  };
}

async function stateIn(path: string): Promise<Instance[]> {
  const saved = existsSync(path) ? await readFile(path, "utf8") : "";
  if (!saved) return [];
  const managed = v.parse(stateFile, JSON.parse(saved)).resources.filter(({ mode }) => mode === "managed");
  return managed.flatMap(({ type, instances }) =>
    instances.map(({ status, attributes }) => ({ type, tainted: status === "tainted", attributes })),
  );
}

/** Makes the folder a root module with this configuration. */
export async function writeModule(folder: string, configuration: string): Promise<void> {
  const required = { terraform: { required_providers: { openstack: { source: SOURCE } } } };
  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, "versions.tf.json"), JSON.stringify(required));
  await writeFile(join(folder, "main.tf"), configuration);
}

/** The engine in a root module. Each launch gets `settings` too. */
export function engineIn(folder: string, program: string, settings: Env): Engine {
  const launch: Engine["launch"] = (args, env, signal) =>
    runProgram(program, args, { cwd: folder, env: { ...env, ...settings, TF_INPUT: "0" }, signal });
  const statePath = join(folder, "terraform.tfstate");
  return { run: (...args) => runIn(launch, ...args), launch, statePath, state: () => stateIn(statePath) };
}

/** Calls `use` with a temporary folder in which the real engine runs `configuration` with the given provider executable. */
export function withEngine<T>(
  provider: string,
  configuration: string,
  use: (engine: Engine) => Promise<T>,
): Promise<T> {
  return withTemporaryFolder(async (folder) => {
    const plugins = join(folder, "plugins");
    await mkdir(plugins);
    await symlink(await realpath(provider), join(plugins, EXECUTABLE));
    // With no installation method, the engine asks no registry.
    const localOnly = { path: "cli.tfrc", text: "provider_installation {}" };
    await writeFile(join(folder, "cli.tfrc"), withDevOverrides([localOnly], { [SOURCE]: plugins }));
    await writeModule(folder, configuration);
    return use(engineIn(folder, await findEngine(), { TF_CLI_CONFIG_FILE: join(folder, "cli.tfrc") }));
  });
}

/** Calls `use` with the path of a fresh build of this provider, or of another entry point. */
export function withOwnProvider<T>(use: (provider: string) => Promise<T>, entryPoint?: string): Promise<T> {
  return withTemporaryFolder(async (folder) => {
    await buildProvider(folder, entryPoint);
    return use(join(folder, EXECUTABLE));
  });
}
