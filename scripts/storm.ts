// Applies, plans and destroys two states of one module in one project while one request in seven fails.
// See docs/reliability.md.

import { Command, Option } from "commander";
import { existingFile, wholeNumber } from "./rig/arguments.ts";
import { withOwnProvider } from "./rig/engine.ts";
import { seededFaults } from "./rig/faults.ts";
import { onInterrupt } from "./rig/interrupt.ts";
import { withDevcloudProject, withSandboxProject } from "./rig/project.ts";
import { sideBySide } from "./rig/side-by-side.ts";
import { HARM, runSeed, type Tally } from "./storm/run-seed.ts";
import { SERVICE_FILES, withCore, withServices } from "./storm/targets.ts";

const ONE_IN = 7;

const options = new Command("npm run storm --")
  .option("--provider <path>", "a provider executable (default: a fresh build of this one)", existingFile)
  .option("--seeds <list>", "seeds, with commas", (list) => list.split(",").map(wholeNumber), [1, 2, 3, 4, 5])
  .option("--jobs <count>", "seeds to run side by side", wholeNumber, 1)
  .option("--sandbox", "use the sandbox instead of tools/devcloud")
  .addOption(
    new Option("--services [files...]", "run scripts/storm/services, or these files of it, as an administrator")
      .choices(SERVICE_FILES)
      .conflicts("sandbox"),
  )
  .option("--no-faults", "fail no request, as a control")
  .parse()
  .opts<{
    provider?: string;
    seeds: number[];
    jobs: number;
    sandbox?: true;
    services?: true | string[];
    faults: boolean;
  }>();

const interrupt = onInterrupt();

async function storm(provider: string): Promise<void> {
  const withProject = options.sandbox ? withSandboxProject : withDevcloudProject;
  const withTarget = options.services
    ? withServices(options.services === true ? undefined : options.services)
    : withCore;
  const tallies: Record<number, Tally> = {};

  await sideBySide(options.jobs, options.seeds, async (seed) => {
    if (interrupt.aborted) return;
    const log = (line: string): void => console.error(`seed ${seed}: ${line}`);
    const faults = options.faults ? seededFaults(seed, ONE_IN) : undefined;
    // Every error is caught, or the other seeds would end without removing their projects.
    await withProject(async (project) => {
      const tally = await withTarget(project, (target) =>
        runSeed(target, { provider, faults, signal: interrupt, log }),
      );
      tallies[seed] = tally;
      if (HARM.some((kind) => tally[kind] > 0)) process.exitCode = 1;
    }).catch((error: unknown) => {
      console.error(`seed ${seed}:`, error);
      process.exitCode = 1;
    });
  });

  const table: Record<string, Record<string, number>> = {};
  for (const [seed, tally] of Object.entries(tallies)) {
    for (const [name, count] of Object.entries(tally)) {
      const { total = 0, ...others } = table[name] ?? {};
      table[name] = { ...others, [seed]: count, total: total + count };
    }
  }
  console.table(table);
}

await (options.provider ? storm(options.provider) : withOwnProvider(storm));
