import { execFileSync } from "node:child_process";
import { readdir, readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { withTemporaryFolder } from "../src/launch/temporary-folder.ts";
import { writeAtomically } from "./write-atomically.ts";

const ROOT = resolve(import.meta.dirname, "..");

/** Compiles the command line and the library, with its types, into dist/lib. Types are checked by `npm run typecheck`. */
export function buildPackage(): Promise<void> {
  return withTemporaryFolder(async (folder) => {
    const tsc = join(ROOT, "node_modules", ".bin", "tsc");
    execFileSync(tsc, ["--project", "tsconfig.build.json", "--outDir", folder], { cwd: ROOT, stdio: "inherit" });
    for (const file of await readdir(folder, { recursive: true })) {
      if (!/\.[jt]s$/.test(file)) continue;
      const text = await readFile(join(folder, file), "utf8");
      await writeAtomically(join(ROOT, "dist", "lib", file), text, text.startsWith("#!") ? 0o755 : 0o644);
    }
  });
}
