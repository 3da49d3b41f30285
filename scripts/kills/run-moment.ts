// One moment: kill the storm's apply, recover, apply once, and compare the project with the state.

import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { appendFile, copyFile, mkdir, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { withDevOverrides } from "../../src/engine-cli/cli-config.ts";
import { cleanEnvironment } from "../../src/engine-cli/environment.ts";
import { PROVIDER_FOLDER } from "../../src/engine-cli/package.ts";
import { readState } from "../../src/engine-cli/state.ts";
import { withTemporaryFolder } from "../../src/engine-cli/temporary-folder.ts";
import { journalFolder } from "../../src/journal/files.ts";
import type { Env } from "../rig/client.ts";
import { contentsOf } from "../rig/contents.ts";
import { SOURCE } from "../rig/engine.ts";
import { type Exit, runProgram } from "../rig/program.ts";
import type { Project } from "../rig/project.ts";
import { startProxy } from "../rig/proxy.ts";
import { compare } from "../storm/compare.ts";
import { coreInventory } from "../storm/core-inventory.ts";
import { NAMELESS } from "../storm/targets.ts";
import { startStateServer } from "./state-server.ts";

const CLI = join(import.meta.dirname, "../../dist/lib/cli/main.js");
const RESOURCES = 100;
const LONGEST_DELAY_MS = 40;

export interface Moment {
  seed: number;
  engine: string;
  backend: "local" | "http";
}

export const HARM = ["failed", "orphans", "duplicates", "missing", "tokens", "journals"] as const;
export type Tally = Record<"begun" | "saved" | "stopped" | "imported" | "lookAlikes" | (typeof HARM)[number], number>;

/** Kills the engine soon after it has begun the seed's create. Half of the seeds take the provider along, as a lost runner does. */
async function killApply({ seed, engine }: Moment, cwd: string, env: Env): Promise<number> {
  const dice = createHash("sha256").update(`kill ${seed}`).digest();
  const fatal = 1 + (dice.readUInt32BE(0) % RESOURCES);
  const child = spawn(engine, ["apply", "-auto-approve", "-no-color"], {
    cwd,
    env: { ...cleanEnvironment(), ...env },
    detached: true,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const closed = once(child, "close");
  let output = "";
  const begun = (): number => output.split(": Creating...").length - 1;
  const reached = new Promise<void>((resolve) => {
    child.stdout.setEncoding("utf8").on("data", (text: string) => {
      output += text;
      if (begun() >= fatal) resolve();
    });
  });
  await Promise.race([reached.then(() => sleep(dice.readUInt8(4) % LONGEST_DELAY_MS)), closed]);
  if (child.exitCode !== null || !child.pid) throw new Error("The apply ended before it was killed.");
  process.kill(dice.readUInt8(5) % 2 === 1 ? -child.pid : child.pid, "SIGKILL");
  await closed;
  return begun();
}

async function runIn(
  folder: string,
  moment: Moment,
  { client }: Project,
  env: Env,
  log: (line: string) => void,
): Promise<Tally> {
  const { engine } = moment;
  const context = { root: folder, engine, env: { ...cleanEnvironment(), ...env } };
  const managed = async (): ReturnType<typeof readState> =>
    (await readState(context)).filter(({ kind }) => kind === "resource");
  let failed = 0;
  const run = (program: string, ...args: string[]): Promise<Exit> => runProgram(program, args, { cwd: folder, env });
  const expectSuccess = (title: string, { code, stdout, stderr }: Exit): void => {
    if (code === 0) return;
    failed++;
    log(`${title} ended with ${code}:\n${(stderr || stdout).slice(-2000)}`);
  };
  if (moment.backend === "http") expectSuccess("init", await run(process.execPath, CLI, "exec", "--", engine, "init"));

  const begun = await killApply(moment, folder, env);
  const saved = (await managed()).length;
  const plan = await run(engine, "plan", "-no-color");
  const stopped = plan.stderr.includes("stackwright recover") || plan.stderr.includes("was killed");
  if (!stopped) expectSuccess("the plan after the kill", plan);

  let recovery = await run(process.execPath, CLI, "recover", "--engine", engine);
  const count = ({ stdout }: Exit): number => stdout.match(/^ {2}openstack_\S+ \(/gm)?.length ?? 0;
  let imported = count(recovery);
  // The project has no other state, so a careful user takes a look-alike of a type without proof.
  const offered = [...recovery.stdout.matchAll(/servergroup.*look-alike.*\n((?: {4}.*\n){4})/g)].map(
    ([, block]) => block,
  );
  if (offered.length > 0) {
    await appendFile(join(folder, "recovered.tf"), offered.join(""));
    recovery = await run(process.execPath, CLI, "recover", "--engine", engine);
    imported += count(recovery);
  }
  expectSuccess("recover", recovery);
  if (imported > 0 && !stopped) expectSuccess("the plan, which should have stopped,", { ...plan, code: -1 });

  const apply = await run(engine, "apply", "-auto-approve", "-no-color");
  expectSuccess("the apply", apply);
  if (/ [1-9]\d* destroyed/.test(apply.stdout))
    expectSuccess("the apply, which destroyed something,", { ...apply, code: -1 });
  const state = (await managed()).map(({ type, attributes }) => ({ type, attributes, tainted: false }));
  const found = compare([coreInventory(await contentsOf(client), (label) => NAMELESS[label] ?? 1)], [state]);
  for (const [kind, lines] of Object.entries(found)) for (const line of lines) log(`${kind}: ${line}`);
  expectSuccess("the last plan", await run(engine, "plan", "-no-color", "-detailed-exitcode"));
  return {
    begun,
    saved,
    stopped: Number(stopped),
    imported,
    lookAlikes: offered.length,
    failed,
    orphans: found.orphans.length,
    duplicates: found.duplicates.length,
    missing: RESOURCES - state.length + found.wronglyDeleted.length + found.lostUpdates.length,
    tokens: found.tokens.length,
    journals: (await readdir(journalFolder(folder, env)).catch(() => [])).filter((name) => name.endsWith(".jsonl"))
      .length,
  };
}

/** `latencyMs` keeps requests in flight for long enough that a kill meets some. */
export function runMoment(
  moment: Moment,
  project: Project,
  latencyMs: number,
  log: (line: string) => void,
): Promise<Tally> {
  return withTemporaryFolder(async (parent) => {
    const folder = join(parent, "root");
    await mkdir(folder);
    const [server, proxy] = await Promise.all([startStateServer(), startProxy(project.env, { latencyMs })]);
    try {
      const backend = moment.backend === "http" ? { backend: { http: { address: server.address } } } : {};
      const settings = { terraform: { required_providers: { openstack: { source: SOURCE } }, ...backend } };
      await writeFile(join(folder, "versions.tf.json"), JSON.stringify(settings));
      await copyFile(join(import.meta.dirname, "../storm/main.tf"), join(folder, "main.tf"));
      // With no installation method, the engine asks no registry.
      const localOnly = { path: "cli.tfrc", text: "provider_installation {}" };
      const config = join(parent, "cli.tfrc");
      await writeFile(config, withDevOverrides([localOnly], { [SOURCE]: PROVIDER_FOLDER }));
      const env = { ...proxy.env, TF_CLI_CONFIG_FILE: config, TF_INPUT: "0", TF_VAR_state: "killed" };
      return await runIn(folder, moment, project, env, log);
    } finally {
      server.close();
      await proxy.close();
    }
  });
}
