// Makes one executable of a script and a Bun runtime.
import { execFileSync } from "node:child_process";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { withTemporaryFolder } from "./temporary-folder.ts";

/** Without these, the executable would obey files in the folder where it runs, which is the user's root module. */
const IGNORE_FOLDER = ["--no-compile-autoload-dotenv", "--no-compile-autoload-bunfig"];

export function compileWithBun(bun: string, script: string, options: readonly string[] = []): Promise<Buffer> {
  return withTemporaryFolder(async (folder) => {
    await writeFile(join(folder, "main.cjs"), script);
    // Bun would add ".exe" for Windows, so every system gets it. Under Wine it cannot open its default root, ".".
    const args = [
      "build",
      "main.cjs",
      "--root",
      folder,
      "--compile",
      ...IGNORE_FOLDER,
      ...options,
      "--outfile",
      "main.exe",
    ];
    execFileSync(bun, args, { cwd: folder, stdio: "pipe" });
    return readFile(join(folder, "main.exe"));
  });
}
