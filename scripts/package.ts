// Builds the provider as one executable that needs no Node, packed as the provider registries expect a release.
import { spawnSync } from "node:child_process";
import { join, resolve } from "node:path";
import { Command } from "commander";
import { ROOT } from "./build-on-demand.ts";
import { buildExecutable } from "./package/executable.ts";
import { checkEmbeddable, nodeLicence, UnfitNode } from "./package/node.ts";
import { writeRelease } from "./package/release.ts";

const command = new Command("npm run package --")
  .option("--node <path>", "the Node to embed, in place of the one that runs this")
  .option("--out <folder>", "where to write the zip, the checksums and the manifest", join(ROOT, "release"))
  .parse();
const options = command.opts<{ node?: string; out: string }>();

try {
  if (options.node) {
    checkEmbeddable(options.node);
    // Bytecode fits only the Node that made it, so that one does the whole build.
    const args = ["--import", import.meta.resolve("tsx"), import.meta.filename, "--out", options.out];
    process.exitCode = spawnSync(options.node, args, { stdio: "inherit" }).status ?? 1;
  } else {
    checkEmbeddable(process.execPath);
    const licence = nodeLicence(process.execPath);
    const { executable, libraryLicences } = await buildExecutable();
    const notices = { "NODE-LICENSE": licence, "THIRD-PARTY-LICENSES": libraryLicences };
    console.log((await writeRelease(resolve(options.out), executable, notices)).join("\n"));
  }
} catch (error) {
  if (!(error instanceof UnfitNode)) throw error;
  command.error(`${error.message}\nName an official build from nodejs.org with: npm run package -- --node PATH`);
}
