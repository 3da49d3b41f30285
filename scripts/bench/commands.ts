// How each command grows with the project, on the sandbox.
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { firstOnPath } from "../../src/engine-cli/find-engine.ts";
import { RECOVERED_FILE } from "../../src/recover/imports.ts";
import { startSandbox } from "../../src/sandbox/index.ts";
import type { Env } from "../rig/client.ts";
import { type Exit, runProgram } from "../rig/program.ts";
import { type Deployment, stateOf } from "./deployments.ts";
import { type Bench, type Case, CLI, measure, program, succeeded, withPeak } from "./measure.ts";
import { withSandboxFixtures } from "./projects.ts";
import { type Result, type Sample, TEN_TIMES } from "./report.ts";
import { copyOfRoot, newRoot, type Root } from "./roots.ts";
import { deploy, fill } from "./scale.ts";
import { runAlternately } from "./statistics.ts";

interface Estate extends Deployment {
  copies: number;
}

/** Sets a command up for an estate, and returns one run of it. */
type Command = (bench: Bench, estate: Estate) => Promise<(env: Env) => Promise<Exit>>;

const cli = ({ nodeOptions, signal }: Bench, args: string[], env: Env, root?: Root): Promise<Exit> =>
  runProgram(process.execPath, [...nodeOptions, CLI, ...args], {
    cwd: root?.folder,
    env: { ...env, ...root?.settings },
    signal,
  });

/** For a command whose findings are expected, and end it with 2. */
const reporting = (findings: RegExp, exit: Exit): Exit =>
  exit.code === 2 && findings.test(exit.stdout) ? { ...exit, code: 0 } : exit;

/** The configuration with no state, as after a killed run. */
async function withoutState(bench: Bench, { folder }: Estate): Promise<Root> {
  const root = await copyOfRoot(bench, bench.ours, folder);
  await rm(root.statePath);
  return root;
}

/** What the engine printed while it made the objects of the state. */
async function applyLog(estate: Estate): Promise<string> {
  type Resource = { type: string; name: string; instances: { index_key: number; attributes: { id: string } }[] };
  const resources: Resource[] = JSON.parse(await readFile(stateOf(estate), "utf8")).resources;
  const lines = resources.flatMap(({ type, name, instances }) =>
    instances.map(
      ({ index_key, attributes }) =>
        `${type}.${name}[${index_key}]: Creation complete after 1s [id=${attributes.id}]\n`,
    ),
  );
  return lines.join("");
}

const QUERY = 'list "openstack_networking_port_v2" "all" {\n  provider = openstack\n  limit    = 10000\n}\n';

/** These hold a whole project in memory. */
const INVENTORY_COMMANDS: Record<string, Command> = {
  adopt: async (bench) => async (env) =>
    cli(bench, ["adopt", "--out", await mkdtemp(join(bench.scratch, "out-"))], env),
  // A stack made the objects, so the audit finds each of them managed twice.
  audit: async (bench, estate) => async (env) =>
    reporting(
      /: 0 unmanaged, \d+ managed twice, 0 missing, 0 drifted/,
      await cli(bench, ["audit", stateOf(estate)], env),
    ),
};

const COMMANDS: Record<string, Command> = {
  ...INVENTORY_COMMANDS,
  "converge --check":
    async (bench, { copies }) =>
    (env) =>
      cli(bench, ["converge", program("stack.ts"), "--check"], { ...env, BENCH_COPIES: String(copies) }),
  async doctor(bench, { folder }) {
    const root = await copyOfRoot(bench, bench.ours, folder);
    return (env) => cli(bench, ["doctor"], env, root);
  },
  async preflight(bench, estate) {
    const root = await withoutState(bench, estate);
    succeeded(await root.launch(["plan", "-out=saved"], estate.env, bench.signal));
    return (env) => cli(bench, ["preflight", "saved"], env, root);
  },
  async "recover --log"(bench, estate) {
    const root = await withoutState(bench, estate);
    await writeFile(join(root.folder, "apply.log"), await applyLog(estate));
    return (env) =>
      cli(bench, ["recover", "--log", "apply.log"], env, root).finally(() => rm(join(root.folder, RECOVERED_FILE)));
  },
  async "terraform query"(bench) {
    const terraform = firstOnPath(["terraform"], process.env);
    if (!terraform) throw new Error("Only Terraform has queries, and it is not on PATH.");
    const root = await newRoot(bench, bench.ours, 'provider "openstack" {}', terraform);
    await writeFile(join(root.folder, "ports.tfquery.hcl"), QUERY);
    return (env) => root.launch(["query"], env, bench.signal);
  },
  async "sandbox --state"(bench, { copies }) {
    const folder = await mkdtemp(join(bench.scratch, "sandbox-"));
    const stateFile = join(folder, "sandbox.json");
    const sandbox = await startSandbox({ stateFile });
    await fill(sandbox.env(), copies, bench.signal).finally(() => sandbox.close());
    return (env) => cli(bench, ["sandbox", "--state", stateFile, "--", "true"], env);
  },
};

async function sampler(bench: Bench, setUp: Command, estate: Estate): Promise<() => Promise<Sample>> {
  const run = await setUp(bench, estate);
  return () => withPeak(bench, (peak) => measure(estate.env, 0, (env) => run({ ...env, ...peak })));
}

export const commandsCase: Case = (bench) =>
  withSandboxFixtures(async (fixtures) => {
    const estates: Estate[] = [];
    for (const copies of [1, 10]) estates.push({ ...(await deploy(bench, fixtures, copies)), copies });
    const results: Result[] = [];
    for (const [name, setUp] of Object.entries(COMMANDS)) {
      const tasks: (() => Promise<Sample>)[] = [];
      for (const estate of estates) tasks.push(await sampler(bench, setUp, estate));
      const [baseline = [], ours = []] = await runAlternately(bench.runs, tasks);
      results.push(
        { title: `\`${name}\` of 650 objects on the sandbox`, target: {}, ours: baseline },
        {
          title: `\`${name}\` of 6,500, against those 650`,
          target: { timesAsLong: TEN_TIMES.timesAsLong },
          ours,
          baseline,
        },
      );
    }
    return results;
  });

export const inventoryCase: Case = (bench) =>
  withSandboxFixtures(async (fixtures) => {
    const copies = 5;
    const estate = { ...(await deploy(bench, fixtures, copies)), copies };
    const results: Result[] = [];
    for (const [name, setUp] of Object.entries(INVENTORY_COMMANDS)) {
      const [ours = []] = await runAlternately(bench.runs, [await sampler(bench, setUp, estate)]);
      results.push({ title: `\`${name}\` of 3,250 objects on the sandbox`, target: { megabytes: 300 }, ours });
    }
    return results;
  });
