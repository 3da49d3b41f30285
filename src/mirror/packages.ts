// The provider packages that go into a mirror.
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { unzipSync } from "fflate";
import { EXECUTABLE } from "../engine-cli/context.ts";
import { PROVIDER_FOLDER, VERSION } from "../engine-cli/package.ts";
import { PLATFORMS } from "../install/launcher.ts";
import { packageHash } from "../install/package-hash.ts";
import { zipPackage } from "../install/zip.ts";

export interface Package {
  readonly release: string;
  readonly platforms: readonly string[];
  readonly hash: string;
  readonly zip: Uint8Array;
}

const RELEASE_ZIP = /^terraform-provider-openstack(?:-musl)?_(\d[^_]*)_([a-z]+_[a-z0-9]+)\.zip$/;

/** This package's own provider, which is the same on every platform and needs Node. */
export function ownPackage(): Package {
  const files = Object.fromEntries(
    readdirSync(PROVIDER_FOLDER).map((name) => [name, readFileSync(join(PROVIDER_FOLDER, name))]),
  );
  return { release: VERSION, platforms: PLATFORMS, hash: packageHash(files), zip: zipPackage(files) };
}

/** A zip that `npm run package` wrote. Its name tells its release and its platform. */
export function releasePackage(path: string): Package {
  const [, release, platform] = RELEASE_ZIP.exec(basename(path)) ?? [];
  if (!release || !platform) throw new Error(`${path} is not named ${EXECUTABLE}_<release>_<os>_<arch>.zip.`);
  const zip = readFileSync(path);
  let files: Record<string, Uint8Array>;
  try {
    files = unzipSync(zip);
  } catch (cause) {
    throw new Error(`${path} is a damaged zip file.`, { cause });
  }
  // Upstream's zips are named alike.
  if (!("THIRD-PARTY-LICENSES" in files)) throw new Error(`${path} is not a release of Stackwright.`);
  return { release, platforms: [platform], hash: packageHash(files), zip };
}
