// Times this provider and a peer side by side. See docs/performance.md.

import { cpus, loadavg, machine, totalmem, type } from "node:os";
import { join, resolve } from "node:path";
import { Command, InvalidArgumentError, Option } from "commander";
import { findEngine } from "../src/engine-cli/find-engine.ts";
import { VERSION } from "../src/engine-cli/package.ts";
import { withTemporaryFolder } from "../src/engine-cli/temporary-folder.ts";
import { CASES, moduleCase } from "./bench/cases.ts";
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
import { SERVICES } from "./bench/service-configurations.ts";
import { buildPackage } from "./build-package.ts";
import { existingFile, wholeNumber } from "./rig/arguments.ts";
import { withOwnProvider } from "./rig/engine.ts";
import { onInterrupt } from "./rig/interrupt.ts";
import { runProgram } from "./rig/program.ts";
import { withDevcloudProject } from "./rig/project.ts";

const NAMES = Object.keys(CASES);

function caseNames(list: string): string[] {
  const found = list.split(",").map((word) => NAMES.filter((name) => `${name}-`.startsWith(`${word.trim()}-`)));
  if (found.every((names) => names.length > 0)) return found.flat();
  throw new InvalidArgumentError(`The cases are ${NAMES.join(", ")}.`);
}

const options = new Command("npm run bench --")
  .option("--peer <path>", "a provider executable to compare with", existingFile)
  .option("--from <path>", "another executable of ours, such as one from a release zip", existingFile)
  .option("--only <list>", "cases or their first words, with commas", caseNames, NAMES)
  .option("--module <folder>", "time only the plans of this applied root module, which logs in by OS_*", existingFile)
  .option("--runs <count>", "runs of each provider (default: 5, or 3 for the slow cases)", wholeNumber)
  .option("--requests", "list the requests of our last run of each case")
  .option("--profile <folder>", "write our V8 CPU profiles there, which slows our runs")
  .option("--keep <folder>", "keep the plan cases' projects and states there, and reuse them")
  .option("--remove <folder>", "remove what --keep left there, and run nothing", existingFile)
  .addOption(new Option("--sandbox", "use the sandbox instead of tools/devcloud").conflicts("keep"))
  .parse()
  .opts<{
    peer?: string;
    from?: string;
    only: string[];
    module?: string;
    runs?: number;
    requests?: true;
    profile?: string;
    keep?: string;
    remove?: string;
    sandbox?: true;
  }>();

const interrupt = onInterrupt();

async function setting(): Promise<string> {
  const [engine] = succeeded(await runProgram(await findEngine(), ["version"])).stdout.split("\n");
  const memory = `${(totalmem() / 2 ** 30).toFixed(0)} GiB`;
  const cloud = options.sandbox ? "the sandbox" : "tools/devcloud";
  return [
    `${cpus().length} × ${cpus()[0]?.model}, ${memory}, ${type()} ${machine()}, load ${loadavg()[0]?.toFixed(1)}.`,
    `Stackwright ${VERSION}, ${options.from ?? `Node ${process.version}`}, ${engine}, ${cloud}. Peer: ${options.peer ?? "none"}.`,
    "Figures are medians (min–max). A ratio is the median of the paired runs' ratios.",
  ].join("\n");
}

function ourSide(executable: string, name: string): Pick<Bench, "ours" | "nodeOptions"> {
  if (!options.profile) return { ours: { executable, isOurs: true }, nodeOptions: [] };
  const folder = join(resolve(options.profile), name);
  return {
    ours: {
      executable: program("profiled.sh"),
      env: { BENCH_PROVIDER: executable, BENCH_PROFILES: folder },
      isOurs: true,
    },
    nodeOptions: ["--cpu-prof", `--cpu-prof-dir=${folder}`],
  };
}

const needsRealCloud = (name: string): boolean => SERVICES[name.replace(/^service-/, "")]?.needsRealCloud === true;

async function runCases(ours: string, floor: string, fixtures: Fixtures): Promise<void> {
  console.log(`${await setting()}\n\n${HEADER}`);
  const chosen = Object.entries(CASES).filter(
    ([name]) => options.only.includes(name) && !(options.sandbox && needsRealCloud(name)),
  );
  for (const [name, [runs, run]] of options.module
    ? [["module", moduleCase(resolve(options.module))] as const]
    : chosen) {
    if (interrupt.aborted) return;
    const results = await withTemporaryFolder((scratch) =>
      run({
        scratch,
        ...ourSide(ours, name),
        peer: options.peer ? { executable: options.peer } : undefined,
        floor: { executable: floor },
        runs: options.runs ?? runs,
        fixtures,
        withProject: options.sandbox ? withForkedSandbox() : withDevcloudProject,
        signal: interrupt,
      }),
    ).catch((error: unknown) => {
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
  await buildPackage();
  await withOwnProvider((built) =>
    withOwnProvider(
      (floor) => withFixtures((fixtures) => runCases(options.from ?? built, floor, fixtures)),
      program("floor.ts"),
    ),
  );
}
