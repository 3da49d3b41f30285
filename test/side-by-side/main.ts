// `npm run compare`: see "Side by side" in docs/testing.md.
import { accessSync, constants, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Command } from "commander";
import { writeFixtures } from "./fixtures.ts";
import { play } from "./play.ts";
import { report } from "./report.ts";

const command = new Command("npm run compare --")
  .argument("[filters...]", "play only the files whose path holds one of these")
  .option("--peer <path>", "the other provider's executable; without it, the last recordings are compared again")
  .option("--title <pattern>", "play only the scenarios whose title matches")
  .option("--ours", "play only our side, and keep the peer's recordings")
  .option("--sandbox", "play on the sandbox instead of a real cloud")
  .option("--record", "rewrite the states in test/compat/states from the recordings")
  .parse();

const options = command.opts();
const recordings = fileURLToPath(new URL(`../../.compare/${options.sandbox ? "sandbox" : "cloud"}`, import.meta.url));
/** A listed difference can be reported as gone only when every scenario has been recorded. */
const marker = join(recordings, "complete");

if (options.peer) {
  accessSync(options.peer, constants.X_OK);
  const whole = command.args.length === 0 && !options.title && !options.ours;
  if (whole) rmSync(recordings, { recursive: true, force: true });
  mkdirSync(recordings, { recursive: true });
  await play(recordings, command.args, options);
  if (whole && !options.sandbox) writeFileSync(marker, "");
} else if (!existsSync(recordings)) {
  command.error("Nothing has been recorded yet. Name the other provider with --peer.");
}

if (!report(recordings, existsSync(marker))) process.exitCode = 1;
if (options.record) writeFixtures(recordings);
