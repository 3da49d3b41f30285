// Compares the verdict of `preflight`, and the provider's warnings, with what the apply then does under a quota.
// See docs/guides/preflight.md.

import { Command } from "commander";
import { groupBy } from "../src/group-by.ts";
import { PAIRS_PER_SEED, type Pair, runSeed } from "./quota-pairs/run-seed.ts";
import { wholeNumber } from "./rig/arguments.ts";
import { withOwnProvider } from "./rig/engine.ts";
import { onInterrupt } from "./rig/interrupt.ts";
import { withDevcloudProject } from "./rig/project.ts";
import { sideBySide } from "./rig/side-by-side.ts";

const twenty = Array.from({ length: 20 }, (_, index) => index + 1);
const { seeds, jobs } = new Command("npm run quota-pairs --")
  .description(`Each seed plays ${PAIRS_PER_SEED} pairs of plan and quota in a project of its own on tools/devcloud.`)
  .option("--seeds <list>", "seeds, with commas", (list) => list.split(",").map(wholeNumber), twenty)
  .option("--jobs <count>", "seeds to run side by side", wholeNumber, 4)
  .parse()
  .opts<{ seeds: number[]; jobs: number }>();

const isWrong = ({ canSucceed, succeeded }: Pair): boolean => canSucceed !== succeeded;
const isFalseWarning = ({ warned, succeeded }: Pair): boolean => warned && succeeded;

const interrupt = onInterrupt();

const pairs: Pair[] = [];
await withOwnProvider((provider) =>
  sideBySide(jobs, seeds, async (seed) => {
    if (interrupt.aborted) return;
    // Every error is caught, or the other seeds would end without removing their projects.
    await withDevcloudProject((project) =>
      runSeed(seed, provider, project, (pair) => {
        pairs.push(pair);
        const { detail, ...summary } = pair;
        const isOdd = isWrong(pair) || isFalseWarning(pair);
        console.error(`${seed}: ${JSON.stringify(summary)}${isOdd ? `\nMISMATCH ${detail}` : ""}`);
      }),
    ).catch((error: unknown) => {
      console.error(`${seed}:`, error);
      process.exitCode = 1;
    });
  }),
);

const tally = (some: readonly Pair[]): Record<string, number> => ({
  pairs: some.length,
  "failed applies": some.filter(({ succeeded }) => !succeeded).length,
  "wrong verdicts": some.filter(isWrong).length,
  warnings: some.filter(({ warned }) => warned).length,
  "false warnings": some.filter(isFalseWarning).length,
});
const byEdit = [...groupBy(pairs, ({ edit }) => edit)].map(([edit, some]) => [edit, tally(some)]);
console.table({ ...Object.fromEntries(byEdit), all: tally(pairs) });
if (pairs.some((pair) => isWrong(pair) || isFalseWarning(pair))) process.exitCode = 1;
