import { execFileSync } from "node:child_process";
import { readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { build } from "esbuild";
import { withTemporaryFolder } from "../src/engine-cli/temporary-folder.ts";
import { BUNDLING, Parts, ROOT } from "./build-on-demand.ts";
import { writeAtomically } from "./write-atomically.ts";

const DIST = join(ROOT, "dist");
const OUTPUT = join(DIST, "lib");

/** Temporary files stay out of the output folder, since a test may be copying that folder. */
const publish = (file: string, text: string): Promise<void> =>
  writeAtomically(join(OUTPUT, file), text, text.startsWith("#!") ? 0o755 : 0o644, DIST);

const modulesIn = async (folder: string): Promise<string[]> =>
  (await readdir(folder, { recursive: true })).filter((file) => /\.[jt]s$/.test(file));

/** Puts `converge` in one file, since loading hundreds of modules takes longer than checking a small stack. */
async function bundleConverge(compiled: string): Promise<void> {
  const parts = new Parts();
  const { outputFiles } = await build({
    ...BUNDLING,
    entryPoints: ["src/cli/converge.ts"],
    external: ["jiti", "hono", "@hono/node-server"], // the rest is in the provider too, whose licences ship beside it
    plugins: [parts.plugin],
    define: { "import.meta.url": "__filename", "import.meta.dirname": "__dirname" },
  });
  for (const { text } of outputFiles) await publish(join("cli", "converge.cjs"), parts.around(text));
  const forward = `import { createRequire } from "node:module";
export const { converge } = createRequire(import.meta.url)("./converge.cjs");\n`;
  await writeFile(join(compiled, "cli", "converge.js"), forward);
}

/** Compiles the command line and the library, with its types, into dist/lib. Types are checked by `npm run typecheck`. */
export function buildPackage(): Promise<void> {
  return withTemporaryFolder(async (folder) => {
    const tsc = join(ROOT, "node_modules", "typescript", "bin", "tsc"); // Windows cannot execute the one in .bin
    const args = [tsc, "--project", "tsconfig.build.json", "--outDir", folder];
    execFileSync(process.execPath, args, { cwd: ROOT, stdio: "inherit" });
    await bundleConverge(folder);
    const built = new Set(await modulesIn(folder));
    for (const file of built) await publish(file, await readFile(join(folder, file), "utf8"));
    for (const file of await modulesIn(OUTPUT)) {
      if (!built.has(file)) await rm(join(OUTPUT, file), { force: true });
    }
  });
}
