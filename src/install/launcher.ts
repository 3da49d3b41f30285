import { zipSync } from "fflate";
import { EXECUTABLE, PROGRAM_FOLDER } from "./layout.ts";
import { packageHash } from "./package-hash.ts";

export const LAUNCHER_NAME = `${EXECUTABLE}_stackwright`;

/**
 * What the engines install and lock. The provider's own bytes differ between machines and releases, and would fail a
 * teammate's checksum. The engines start a provider in the root module. Changing this text changes users' lock files.
 */
export const LAUNCHER = `#!/bin/sh
provider="$(pwd)/${PROGRAM_FOLDER}/${EXECUTABLE}"
[ -x "$provider" ] && exec "$provider" "$@"
echo 'This folder uses Stackwright, which is not installed here yet. Run: stackwright install'
exit 1
`;

export const LAUNCHER_HASH = packageHash({ [LAUNCHER_NAME]: LAUNCHER });

export const PLATFORMS = ["darwin_amd64", "darwin_arm64", "linux_amd64", "linux_arm64"];

export const packageNames = (version: string): string[] =>
  PLATFORMS.map((platform) => `${EXECUTABLE}_${version}_${platform}.zip`);

/**
 * The engines copy a zip, where they would link to a folder, even from a plugin cache that other folders share.
 * Git leaves its line endings and its mode alone too.
 */
export function launcherPackage(): Uint8Array {
  const unixExecutable = { os: 3, attrs: 0o100755 * 0x10000 };
  return zipSync(
    { [LAUNCHER_NAME]: Buffer.from(LAUNCHER) },
    { level: 0, mtime: new Date(2000, 0, 1), ...unixExecutable },
  );
}
