// The copy of the provider that an installed folder runs.
import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { unzipSync } from "fflate";
import { EXECUTABLE } from "../engine-cli/context.ts";
import { COMMANDS_FILE } from "../engine-cli/forwarders.ts";
import { PROVIDER_FOLDER } from "../engine-cli/package.ts";
import { IS_WINDOWS, programName } from "../engine-cli/platform.ts";
import type { Changes } from "./changes.ts";
import { LAUNCHER_FILE } from "./launcher.ts";
import { PROGRAM_FOLDER } from "./layout.ts";

/** The provider's executable: this package's own, or the one that `from` names or, as a zip, holds. */
export function readProgram(from = join(PROVIDER_FOLDER, EXECUTABLE)): Uint8Array {
  if (!statSync(from, { throwIfNoEntry: false })?.isFile()) throw new Error(`There is no file ${from}.`);
  const bytes = readFileSync(from);
  if (bytes.toString("latin1", 0, 2) !== "PK") return bytes;
  let programs: Uint8Array[];
  try {
    programs = Object.values(unzipSync(bytes, { filter: ({ name }) => basename(name).startsWith(EXECUTABLE) }));
  } catch (cause) {
    throw new Error(`${from} is a damaged zip file.`, { cause });
  }
  if (!programs[0] || programs[1]) throw new Error(`${from} must hold one file whose name starts with ${EXECUTABLE}.`);
  return programs[0];
}

/** What starts the provider that is in a folder. Windows cannot start a script. */
export function providerCommand(folder: string): [string, ...string[]] {
  const path = join(folder, EXECUTABLE);
  if (!IS_WINDOWS) return [path];
  return existsSync(`${path}.exe`) ? [`${path}.exe`] : ["node", path];
}

export function copyProgram(changes: Changes, root: string, program: Uint8Array): boolean {
  const folder = join(root, PROGRAM_FOLDER);
  const path = join(folder, EXECUTABLE);
  const isExe = IS_WINDOWS && Buffer.from(program.subarray(0, 2)).toString() === "MZ";
  const [file, other] = isExe ? [`${path}.exe`, path] : [path, `${path}.exe`];
  const changed = [
    changes.write(join(folder, ".gitignore"), "*\n"),
    // Without it, Node takes the provider for a module wherever the user's own package says so.
    changes.write(join(folder, "package.json"), '{ "type": "commonjs" }\n'),
    changes.write(file, program, 0o755),
    changes.remove(other),
  ];
  // The paths are relative, so that the root module can be moved.
  const command = providerCommand(folder).map((word) => word.replace(folder, join(PROGRAM_FOLDER)));
  const commands = JSON.stringify({ [programName(LAUNCHER_FILE)]: command });
  return (IS_WINDOWS && changes.write(join(folder, COMMANDS_FILE), commands)) || changed.includes(true);
}
