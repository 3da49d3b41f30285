// Kills the storm's apply at seeded moments, and checks that `recover` and one apply leave nothing behind.
// See docs/reliability.md.

import { basename } from "node:path";
import { Command } from "commander";
import { firstOnPath } from "../src/engine-cli/find-engine.ts";
import { HARM, type Moment, runMoment, type Tally } from "./kills/run-moment.ts";
import { wholeNumber } from "./rig/arguments.ts";
import { onInterrupt } from "./rig/interrupt.ts";
import { withDevcloudProject, withSandboxProject } from "./rig/project.ts";
import { sideBySide } from "./rig/side-by-side.ts";

const SANDBOX_LATENCY_MS = 20;

const onPath = ["tofu", "terraform"].flatMap((name) => firstOnPath([name], process.env) ?? []);
const twenty = Array.from({ length: 20 }, (_, index) => index + 1);

const command = new Command("npm run kills --")
  .option("--engines <list>", "engines, with commas", (list) => list.split(","), onPath)
  .option("--seeds <list>", "seeds, with commas", (list) => list.split(",").map(wholeNumber), twenty)
  .option("--every", "run each seed with every engine and backend, where otherwise they take turns")
  .option("--jobs <count>", "moments to run side by side", wholeNumber, 1)
  .option("--sandbox", "use the sandbox instead of tools/devcloud")
  .parse();
const options = command.opts<{ engines: string[]; seeds: number[]; every?: true; jobs: number; sandbox?: true }>();
if (options.engines.length === 0) command.error("Neither tofu nor terraform is on PATH.");

const settings = options.engines.flatMap((engine) =>
  (["local", "http"] as const).map((backend) => ({ engine, backend })),
);
const hasTurn = (seed: number, index: number): boolean => seed % settings.length === index;
const moments = options.seeds.flatMap((seed): Moment[] =>
  settings.filter((_, index) => options.every || hasTurn(seed, index)).map((setting) => ({ seed, ...setting })),
);

const interrupt = onInterrupt();

const table: Record<string, Tally> = {};
await sideBySide(options.jobs, moments, async (moment) => {
  if (interrupt.aborted) return;
  const title = `${moment.seed} ${basename(moment.engine)} ${moment.backend}`;
  const log = (line: string): void => console.error(`${title}: ${line}`);
  const withProject = options.sandbox ? withSandboxProject : withDevcloudProject;
  // Every error is caught, or the other moments would end without removing their projects.
  await withProject(async (project) => {
    const tally = await runMoment(moment, project, options.sandbox ? SANDBOX_LATENCY_MS : 0, log);
    table[title] = tally;
    log(JSON.stringify(tally));
    if (HARM.some((kind) => tally[kind] > 0)) process.exitCode = 1;
  }).catch((error: unknown) => {
    console.error(`${title}:`, error);
    process.exitCode = 1;
  });
});
console.table(table);
