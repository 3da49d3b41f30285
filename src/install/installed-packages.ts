// The packages that `init` has put in `.terraform`, swapped so that switching needs no download.
import { existsSync, lstatSync } from "node:fs";
import { dirname, join } from "node:path";
import { dataFolder, type EngineContext, PROVIDER } from "../engine-cli/context.ts";
import { type Changes, namesIn } from "./changes.ts";
import { LAUNCHER, LAUNCHER_NAME } from "./launcher.ts";

const providersFolder = ({ root, env }: EngineContext): string => join(dataFolder(root, env), "providers");
const backupFolder = ({ root, env }: EngineContext): string => join(dataFolder(root, env), "stackwright");

const foldersIn = (folder: string): string[] =>
  namesIn(folder).filter((name) => !name.startsWith(".") && !name.endsWith(".lock"));

/** Each `<host>/<provider>/<version>/<platform>` under a folder. */
function packagesIn(folder: string): string[] {
  const inside = (path: string): string[] => foldersIn(join(folder, path)).map((name) => join(path, name));
  return foldersIn(folder)
    .flatMap((host) => inside(join(host, PROVIDER)))
    .flatMap(inside);
}

const isOurs = (path: string): boolean => existsSync(join(path, LAUNCHER_NAME));

function removeEmptyParents(changes: Changes, path: string, top: string): void {
  for (let folder = dirname(path); folder.startsWith(top); folder = dirname(folder)) changes.removeIfEmpty(folder);
}

/** Installs the launcher as `init` would, if `init` has run here. Upstream's package of the same version is kept as a backup. */
export function placeLauncher(
  changes: Changes,
  context: EngineContext,
  addresses: string[],
  version: string,
  platform: string,
): boolean {
  if (!existsSync(providersFolder(context))) return false;
  const placed = addresses.map((address) => {
    const path = join(providersFolder(context), address, version, platform);
    if (isOurs(path) && namesIn(path).length === 1) return false;
    if (isOurs(path)) changes.remove(path); // `init` has unpacked ours on top of upstream's
    if (lstatSync(path, { throwIfNoEntry: false }))
      changes.move(path, join(backupFolder(context), address, version, platform));
    return changes.write(join(path, LAUNCHER_NAME), LAUNCHER, 0o755);
  });
  return placed.includes(true);
}

export function removeLaunchers(changes: Changes, context: EngineContext): boolean {
  const [providers, backup] = [providersFolder(context), backupFolder(context)];
  const ours = packagesIn(providers)
    .map((path) => join(providers, path))
    .filter(isOurs);
  for (const path of ours) changes.remove(path);
  for (const path of packagesIn(backup)) changes.move(join(backup, path), join(providers, path));
  for (const path of ours.filter((each) => !existsSync(each))) {
    changes.remove(`${path}.lock`); // OpenTofu keeps this file beside each package
    removeEmptyParents(changes, path, `${providers}/`);
  }
  return changes.remove(backup) || ours.length > 0;
}
