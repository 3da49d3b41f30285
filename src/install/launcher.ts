// What the engines install and lock in the provider's place. The provider's own bytes differ between machines and
// releases, and would fail a teammate's checksum.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { EXECUTABLE } from "../engine-cli/context.ts";
import { NOT_INSTALLED, windowsForwarder } from "../engine-cli/forwarders.ts";
import { IS_WINDOWS, programFile } from "../engine-cli/platform.ts";
import { readText } from "../engine-cli/text-files.ts";
import { namesIn } from "./changes.ts";
import { PROGRAM_FOLDER } from "./layout.ts";
import { packageHash } from "./package-hash.ts";
import { zipPackage } from "./zip.ts";

const LAUNCHER_NAME = `${EXECUTABLE}_stackwright`;
export const LAUNCHER_FILE = programFile(LAUNCHER_NAME);

/** The engines start a provider in the root module. Changing this text changes users' lock files. */
const SCRIPT = `#!/bin/sh
provider="$(pwd)/${PROGRAM_FOLDER}/${EXECUTABLE}"
[ -x "$provider" ] && exec "$provider" "$@"
echo '${NOT_INSTALLED}'
exit 1
`;

export const LAUNCHER_HASH = packageHash({ [LAUNCHER_NAME]: SCRIPT });

/** Those that can run a shell script. */
export const PLATFORMS = ["darwin_amd64", "darwin_arm64", "linux_amd64", "linux_arm64"];

export interface Launcher {
  readonly content: string | Uint8Array;
  readonly hash: string;
}

/** The one that runs on this machine. */
export async function localLauncher(env: NodeJS.ProcessEnv): Promise<Launcher> {
  const content = IS_WINDOWS ? await readFile(await windowsForwarder(env)) : SCRIPT;
  return { content, hash: packageHash({ [LAUNCHER_FILE]: content }) };
}

const packageName = (version: string, platform: string): string => `${EXECUTABLE}_${version}_${platform}.zip`;

/** The launcher for Windows holds a whole runtime, so each machine makes its own. */
const IGNORE_WINDOWS = "# Written by `stackwright install`.\n.gitignore\n*_windows_*.zip\n";

/** The files of a host's mirror that `install` wrote, given the version that it recorded. */
export function ourFilesIn(folder: string, version: string | undefined): string[] {
  const names = namesIn(folder);
  const committed = version ? PLATFORMS.map((platform) => packageName(version, platform)) : [];
  const hasWindows = names.includes(".gitignore") && readText(join(folder, ".gitignore")) === IGNORE_WINDOWS;
  return names.filter((name) => committed.includes(name) || (hasWindows && /^\.gitignore$|_windows_.*zip$/.test(name)));
}

/**
 * A host's mirror, by file name. The engines copy a zip, where they would link to a folder, even from a plugin cache
 * that other folders share. Git leaves its line endings and its mode alone too.
 */
export function launcherPackages(version: string, platform: string, local: Launcher): Map<string, Uint8Array> {
  const zip = (file: string, content: string | Uint8Array): Uint8Array =>
    zipPackage({ [file]: content }, { level: 0, mtime: new Date(2000, 0, 1) });
  const packages = new Map(PLATFORMS.map((each) => [packageName(version, each), zip(LAUNCHER_NAME, SCRIPT)]));
  if (!IS_WINDOWS) return packages;
  packages.set(".gitignore", Buffer.from(IGNORE_WINDOWS));
  return packages.set(packageName(version, platform), zip(LAUNCHER_FILE, local.content));
}
