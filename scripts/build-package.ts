import { execFileSync } from "node:child_process";
import { readdir, readFile, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { withTemporaryFolder } from "../src/launch/temporary-folder.ts";
import { writeAtomically } from "./write-atomically.ts";

const ROOT = resolve(import.meta.dirname, "..");
const OUTPUT = join(ROOT, "dist", "lib");

const modulesIn = async (folder: string): Promise<string[]> =>
  (await readdir(folder, { recursive: true })).filter((file) => /\.[jt]s$/.test(file));

/** Compiles the command line and the library, with its types, into dist/lib. Types are checked by `npm run typecheck`. */
export function buildPackage(): Promise<void> {
  return withTemporaryFolder(async (folder) => {
    const tsc = join(ROOT, "node_modules", ".bin", "tsc");
    execFileSync(tsc, ["--project", "tsconfig.build.json", "--outDir", folder], { cwd: ROOT, stdio: "inherit" });
    const built = new Set(await modulesIn(folder));
    for (const file of built) {
      const text = await readFile(join(folder, file), "utf8");
      await writeAtomically(join(OUTPUT, file), text, text.startsWith("#!") ? 0o755 : 0o644);
    }
    for (const file of await modulesIn(OUTPUT)) {
      if (!built.has(file)) await rm(join(OUTPUT, file), { force: true });
    }
  });
}
