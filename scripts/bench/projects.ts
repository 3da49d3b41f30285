// Creates the cases' projects, and keeps them for later invocations.
import { fork } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as v from "valibot";
import { withTemporaryFolder } from "../../src/engine-cli/temporary-folder.ts";
import type { SandboxOptions } from "../../src/sandbox/index.ts";
import { type Env, logIn } from "../rig/client.ts";
import { createDevcloudProject, type Project, removeDevcloudProject, type WithProject } from "../rig/project.ts";

const login = v.record(v.string(), v.string());
const LOGIN_FILE = "bench-login.json";
const READY_FILE = "ready";

/** A project that is set up, and the folder with its configurations and states. */
export interface Fixture {
  env: Env;
  folder: string;
}

/** Returns the fixture of this name. `fill` runs only if there is none yet. */
export type Fixtures = (name: string, fill: (project: Project & Fixture) => Promise<unknown>) => Promise<Fixture>;

interface SandboxSettings extends Pick<SandboxOptions, "transitionMs"> {
  user?: "admin";
}

async function forkSandbox(settings: SandboxSettings = {}): Promise<{ env: Env; stop(): void }> {
  // Detached, so that it still answers an engine that is stopping after a Ctrl-C.
  const child = fork(join(import.meta.dirname, "programs/sandbox.ts"), [JSON.stringify(settings)], { detached: true });
  const [message] = await Promise.race([once(child, "message"), once(child, "exit")]);
  if (!v.is(login, message)) throw new Error("The sandbox did not start.");
  return { env: message, stop: () => child.kill() };
}

export const withForkedSandbox =
  (settings?: SandboxSettings): WithProject =>
  async (use) => {
    const { env, stop } = await forkSandbox(settings);
    try {
      return await use({ env, client: await logIn(env) });
    } finally {
      stop();
    }
  };

const loginIn = async (folder: string): Promise<Env> =>
  v.parse(login, JSON.parse(await readFile(join(folder, LOGIN_FILE), "utf8")));

async function discard(folder: string): Promise<void> {
  if (!existsSync(join(folder, LOGIN_FILE))) return;
  await removeDevcloudProject(await loginIn(folder));
  await rm(folder, { recursive: true });
}

export async function removeFixtures(root: string): Promise<void> {
  for (const name of await readdir(root)) await discard(join(root, name));
}

export function keptFixtures(root: string): Fixtures {
  return async (name, fill) => {
    const folder = join(root, name);
    if (existsSync(join(folder, READY_FILE))) return { env: await loginIn(folder), folder };
    await discard(folder); // a set-up that did not finish
    await mkdir(root, { recursive: true });
    await mkdir(folder, { mode: 0o700 }); // refuses a folder that is not ours, which `discard` would later delete
    const env = await createDevcloudProject();
    await writeFile(join(folder, LOGIN_FILE), JSON.stringify(env));
    await fill({ env, folder, client: await logIn(env) });
    await writeFile(join(folder, READY_FILE), "");
    return { env, folder };
  };
}

export function withDevcloudFixtures<T>(use: (fixtures: Fixtures) => Promise<T>): Promise<T> {
  return withTemporaryFolder((root) => use(keptFixtures(root)).finally(() => removeFixtures(root)));
}

export function withSandboxFixtures<T>(use: (fixtures: Fixtures) => Promise<T>): Promise<T> {
  return withTemporaryFolder((root) => {
    const ready = new Map<string, Fixture>();
    const stops: (() => void)[] = [];
    const fixtures: Fixtures = async (name, fill) => {
      const known = ready.get(name);
      if (known) return known;
      const { env, stop } = await forkSandbox();
      stops.push(stop);
      const fixture = { env, folder: join(root, name) };
      await mkdir(fixture.folder, { recursive: true });
      await fill({ ...fixture, client: await logIn(env) });
      ready.set(name, fixture);
      return fixture;
    };
    return use(fixtures).finally(() => {
      for (const stop of stops) stop();
    });
  });
}
