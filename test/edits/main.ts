// `npm run edits`: see "Generated edits" in docs/testing.md.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import { existingFile, wholeNumber } from "../../scripts/rig/arguments.ts";
import { onInterrupt } from "../../scripts/rig/interrupt.ts";
import { type Case, draw, editsOf, ORIGINS, originsOf } from "./generate.ts";
import { report } from "./report.ts";
import { KEPT, run } from "./run.ts";
import { TYPES } from "./values.ts";

const command = new Command("npm run edits --")
  .option("--peer <path>", "upstream's executable; without it, only what needs no peer is checked", existingFile)
  .option("--provider <path>", "an executable to test in place of this checkout's provider", existingFile)
  .option("--seed <number>", "picks the edits and their origins", wholeNumber, 1)
  .option("--count <number>", "how many edits to draw", wholeNumber, 1000)
  .option("--type <texts...>", "only the types whose name holds one of these")
  .option("--every-origin", "play each edit from every origin, not from one that is drawn")
  .option("--case <ids...>", "play only these cases, as a failure names them")
  .parse();
const { peer, provider, seed, count, type: filters, everyOrigin, case: ids } = command.opts();
const origins = ORIGINS.filter((origin) => peer || origin !== "upstream");

function caseNamed(name: string): Case {
  const [id, origin = "fresh"] = name.split("@");
  const edit = TYPES.filter((type) => id.startsWith(`${type}:`))
    .flatMap(editsOf)
    .find((each) => each.id === id);
  if (!edit || !originsOf(edit).includes(origin)) command.error(`There is no case ${name}.`);
  if (!origins.includes(origin)) command.error(`${name} needs --peer.`);
  return { ...edit, origin };
}

const types = TYPES.filter((type) => filters?.some((text) => `openstack_${type}`.includes(text)) ?? true);
if (types.length === 0) command.error("No type has such a name.");
const cases = ids?.map(caseNamed) ?? draw(types, seed, count, origins, everyOrigin);

const progress = (done: number, all: number): void => console.error(`Played batch ${done} of ${all}.`);
const played = await run(cases, { peer, provider, progress, signal: onInterrupt() });
mkdirSync(KEPT, { recursive: true });
writeFileSync(join(KEPT, "last-run.json"), JSON.stringify(played));
const replay = ["npm run edits --", peer && `--peer ${peer}`, provider && `--provider ${provider}`];
if (!report(played, replay.filter(Boolean).join(" "), Boolean(ids))) process.exitCode = 1;
