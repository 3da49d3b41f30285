// Builds the provider as executables that need no Node, packed as the provider registries expect a release.
import { join, resolve } from "node:path";
import { Command, Option } from "commander";
import { ROOT } from "./build-on-demand.ts";
import { writeIndex, writeZip } from "./package/release.ts";
import { TARGETS } from "./package/runtimes.ts";

const all = Object.keys(TARGETS);
const { only, out } = new Command("npm run package --")
  .addOption(new Option("--only <target...>", "build only these").choices(all).default(all, "all"))
  .option("--out <folder>", "where to write the zips, the checksums and the manifest", join(ROOT, "release"))
  .parse()
  .opts<{ only: string[]; out: string }>();

for (const target of only) console.log(await writeZip(resolve(out), target));
console.log((await writeIndex(resolve(out))).join("\n"));
