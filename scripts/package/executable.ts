import { execFileSync } from "node:child_process";
import { readFile, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { join } from "node:path";
import { withTemporaryFolder } from "../../src/engine-cli/temporary-folder.ts";
import { Parts } from "../build-on-demand.ts";
import { bundleProvider } from "../build-provider.ts";
import { FUSE } from "./node.ts";

type Inject = (path: string, name: string, data: Buffer, options: Record<string, string>) => Promise<void>;
const require = createRequire(import.meta.url);
const { inject }: { inject: Inject } = require("postject"); // it ships no types

/** A copy of the running Node with the provider inside. */
export function buildExecutable(): Promise<{ executable: Buffer; libraryLicences: string }> {
  return withTemporaryFolder(async (folder) => {
    const { program, libraryLicences } = await bundleProvider(new Parts({ shipsWithNode: true }));
    const config = { main: "provider.js", output: "blob", useCodeCache: true, disableExperimentalSEAWarning: true };
    await writeFile(join(folder, config.main), program);
    await writeFile(join(folder, "sea.json"), JSON.stringify(config));
    execFileSync(process.execPath, ["--experimental-sea-config", "sea.json"], { cwd: folder, stdio: "pipe" });

    const path = join(folder, "provider");
    await writeFile(path, await readFile(process.execPath), { mode: 0o755 });
    // macOS refuses a broken signature, but accepts an ad-hoc one.
    const isMac = process.platform === "darwin";
    if (isMac) execFileSync("codesign", ["--remove-signature", path]);
    const blob = await readFile(join(folder, config.output));
    await inject(path, "NODE_SEA_BLOB", blob, { sentinelFuse: FUSE, machoSegmentName: "NODE_SEA" });
    if (isMac) execFileSync("codesign", ["--sign", "-", path]);
    return { executable: await readFile(path), libraryLicences };
  });
}
