// The packages that `init` has put in `.terraform`, swapped so that switching needs no download.
import { existsSync, lstatSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { dataFolder, type EngineContext, PROVIDER } from "../engine-cli/context.ts";
import { type Changes, namesIn } from "./changes.ts";
import { LAUNCHER_FILE, type Launcher } from "./launcher.ts";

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

const isOurs = (path: string): boolean => existsSync(join(path, LAUNCHER_FILE));

function removeEmptyParents(changes: Changes, path: string, top: string): void {
  for (let folder = dirname(path); folder.startsWith(top); folder = dirname(folder)) changes.removeIfEmpty(folder);
}

/**
 * Installs the launcher as `init` would, if `init` has run here, at each `<address>/<version>/<platform>`. Upstream's
 * package of the same version is kept as a backup.
 */
export function placeLauncher(changes: Changes, context: EngineContext, launcher: Launcher, places: string[]): boolean {
  if (!existsSync(providersFolder(context))) return false;
  const placed = places.map((place) => {
    const path = join(providersFolder(context), place);
    // `init` may have unpacked ours on top of upstream's.
    if (isOurs(path) && namesIn(path).length > 1) changes.remove(path);
    if (!isOurs(path) && lstatSync(path, { throwIfNoEntry: false }))
      changes.move(path, join(backupFolder(context), place));
    return changes.write(join(path, LAUNCHER_FILE), launcher.content, 0o755);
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
    removeEmptyParents(changes, path, providers + sep);
  }
  return changes.remove(backup) || ours.length > 0;
}
