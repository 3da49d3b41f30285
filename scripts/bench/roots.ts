// Root modules that are set up as users have them: ours by `install`, and any other provider from a mirror.
import { cp, mkdir, mkdtemp, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { EXECUTABLE, TERRAFORM_HOST, TOFU_HOST } from "../../src/engine-cli/context.ts";
import { cleanEnvironment } from "../../src/engine-cli/environment.ts";
import { findEngine } from "../../src/engine-cli/find-engine.ts";
import { PLATFORM } from "../../src/engine-cli/platform.ts";
import { install } from "../../src/install/install.ts";
import { MIRROR } from "../../src/install/layout.ts";
import type { Env } from "../rig/client.ts";
import { type Engine, engineIn, SOURCE, writeModule } from "../rig/engine.ts";
import { type Bench, succeeded, type TimedProvider } from "./measure.ts";

const PEER_VERSION = "3.4.0";

export interface Root extends Engine {
  folder: string;
  /** What a command of ours needs to run the engine here. */
  settings: Env;
}

async function addToMirror(mirror: string, executable: string): Promise<void> {
  for (const host of [TOFU_HOST, TERRAFORM_HOST]) {
    const folder = join(mirror, host, SOURCE, PEER_VERSION, PLATFORM);
    await mkdir(folder, { recursive: true });
    await cp(executable, join(folder, EXECUTABLE), { dereference: true });
  }
}

async function setUp({ signal }: Bench, by: TimedProvider, folder: string, program?: string): Promise<Root> {
  const [engine, mirror] = [program ?? (await findEngine()), join(folder, MIRROR)];
  const settings = { ...by.env, TF_CLI_CONFIG_FILE: join(folder, "cli.tfrc") };
  const localOnly = `provider_installation {\n  filesystem_mirror {\n    path = ${JSON.stringify(mirror)}\n  }\n}\n`;
  await writeFile(settings.TF_CLI_CONFIG_FILE, localOnly);
  const root = { ...engineIn(folder, engine, settings), folder, settings };
  succeeded(await root.launch(["get"], {}, signal));
  if (by.isOurs) await install({ root: folder, engine, env: { ...cleanEnvironment(), ...settings } }, by.executable);
  else await addToMirror(mirror, by.executable);
  succeeded(await root.launch(["init"], {}, signal));
  return root;
}

const newFolder = ({ scratch }: Bench): Promise<string> => mkdtemp(join(scratch, "root-"));

export async function newRoot(bench: Bench, by: TimedProvider, configuration: string, engine?: string): Promise<Root> {
  const folder = await newFolder(bench);
  await writeModule(folder, configuration);
  return setUp(bench, by, folder, engine);
}

/** A copy of a root module and its state, without what set up a provider there. */
export async function copyOfRoot(bench: Bench, by: TimedProvider, source: string): Promise<Root> {
  const folder = await newFolder(bench);
  await cp(source, folder, { recursive: true, filter: (path) => !/\/\.terraform(\.lock\.hcl)?$/.test(path) });
  return setUp(bench, by, folder);
}
