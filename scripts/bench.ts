// Times this provider and a peer side by side. See docs/performance.md.
import { cpus, loadavg, machine, totalmem, type } from "node:os";
import { join, resolve } from "node:path";
import { Command, InvalidArgumentError, Option } from "commander";
import { findEngine } from "../src/engine-cli/find-engine.ts";
import { VERSION } from "../src/engine-cli/package.ts";
import { CASES } from "./bench/cases.ts";
import { type Bench, program, succeeded } from "./bench/measure.ts";
import {
  type Fixtures,
  keptFixtures,
  removeFixtures,
  withDevcloudFixtures,
  withForkedSandbox,
  withSandboxFixtures,
} from "./bench/projects.ts";
import { HEADER, requestLines, tableRow } from "./bench/report.ts";
import { existingFile, wholeNumber } from "./rig/arguments.ts";
import { withOwnProvider } from "./rig/engine.ts";
import { runProgram } from "./rig/program.ts";
import { withDevcloudProject } from "./rig/project.ts";

const NAMES = Object.keys(CASES);

function caseNames(list: string): string[] {
  const names = list.split(",").map((name) => name.trim());
  if (names.every((name) => NAMES.includes(name))) return names;
  throw new InvalidArgumentError(`The cases are ${NAMES.join(", ")}.`);
}

const options = new Command("npm run bench --")
  .option("--peer <path>", "a provider executable to compare with", existingFile)
  .option("--only <list>", "cases, with commas", caseNames, NAMES)
  .option("--runs <count>", "runs of each provider (default: 5, or 3 for the slow cases)", wholeNumber)
  .option("--requests", "list the requests of our last run of each case")
  .option("--profile <folder>", "write our V8 CPU profiles there, which slows our runs")
  .option("--keep <folder>", "keep the plan cases' projects and states there, and reuse them")
  .option("--remove <folder>", "remove what --keep left there, and run nothing", existingFile)
  .addOption(new Option("--sandbox", "use the sandbox instead of tools/devcloud").conflicts("keep"))
  .parse()
  .opts<{
    peer?: string;
    only: string[];
    runs?: number;
    requests?: true;
    profile?: string;
    keep?: string;
    remove?: string;
    sandbox?: true;
  }>();

const interrupt = new AbortController();
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => interrupt.abort("Interrupted."));

async function setting(): Promise<string> {
  const [engine] = succeeded(await runProgram(await findEngine(), ["version"])).stdout.split("\n");
  const memory = `${(totalmem() / 2 ** 30).toFixed(0)} GiB`;
  const cloud = options.sandbox ? "the sandbox" : "tools/devcloud";
  return [
    `${cpus().length} × ${cpus()[0]?.model}, ${memory}, ${type()} ${machine()}, load ${loadavg()[0]?.toFixed(1)}.`,
    `Stackwright ${VERSION}, Node ${process.version}, ${engine}, ${cloud}. Peer: ${options.peer ?? "none"}.`,
    "Figures are medians (min–max). A ratio is the median of the paired runs' ratios.",
  ].join("\n");
}

function ourSide(executable: string, name: string): Pick<Bench, "ours" | "nodeOptions"> {
  if (!options.profile) return { ours: { executable }, nodeOptions: [] };
  const folder = join(resolve(options.profile), name);
  return {
    ours: { executable: program("profiled.sh"), env: { BENCH_PROVIDER: executable, BENCH_PROFILES: folder } },
    nodeOptions: ["--cpu-prof", `--cpu-prof-dir=${folder}`],
  };
}

async function runCases(ours: string, floor: string, fixtures: Fixtures): Promise<void> {
  console.log(`${await setting()}\n\n${HEADER}`);
  for (const [name, [runs, run]] of Object.entries(CASES)) {
    if (!options.only.includes(name) || interrupt.signal.aborted) continue;
    const results = await run({
      ...ourSide(ours, name),
      peer: options.peer ? { executable: options.peer } : undefined,
      floor: { executable: floor },
      runs: options.runs ?? runs,
      fixtures,
      withProject: options.sandbox ? withForkedSandbox : withDevcloudProject,
      signal: interrupt.signal,
    }).catch((error: unknown) => {
      console.error(`${name} failed:`, error);
      process.exitCode = 1;
      return [];
    });
    for (const result of results) {
      console.log(tableRow(result));
      const last = result.ours.at(-1);
      if (options.requests && last) console.error(requestLines(last).join("\n"));
    }
  }
}

function withFixtures(use: (fixtures: Fixtures) => Promise<void>): Promise<void> {
  if (options.keep) return use(keptFixtures(resolve(options.keep)));
  return options.sandbox ? withSandboxFixtures(use) : withDevcloudFixtures(use);
}

if (options.remove) {
  await removeFixtures(options.remove);
} else {
  await withOwnProvider((ours) =>
    withOwnProvider((floor) => withFixtures((fixtures) => runCases(ours, floor, fixtures)), program("floor.ts")),
  );
}
