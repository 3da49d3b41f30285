// The packages that `init` has put in `.terraform`, swapped so that switching needs no download.
import { existsSync, lstatSync } from "node:fs";
import { dirname, join } from "node:path";
import { dataFolder } from "../engine-cli/configuration-files.ts";
import { PROVIDER, type Site } from "../engine-cli/site.ts";
import { type Changes, namesIn } from "./changes.ts";
import { LAUNCHER, LAUNCHER_NAME } from "./launcher.ts";

const providersFolder = ({ root, env }: Site): string => join(dataFolder(root, env), "providers");
const asideFolder = ({ root, env }: Site): string => join(dataFolder(root, env), "stackwright");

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

/** Does what `init` would, in a folder that has had one. Upstream's package of the same version is set aside. */
export function placeLauncher(
  changes: Changes,
  site: Site,
  addresses: string[],
  version: string,
  platform: string,
): boolean {
  if (!existsSync(providersFolder(site))) return false;
  const placed = addresses.map((address) => {
    const path = join(providersFolder(site), address, version, platform);
    if (isOurs(path) && namesIn(path).length === 1) return false;
    if (isOurs(path)) changes.remove(path); // `init` has unpacked ours on top of upstream's
    if (lstatSync(path, { throwIfNoEntry: false }))
      changes.move(path, join(asideFolder(site), address, version, platform));
    return changes.write(join(path, LAUNCHER_NAME), LAUNCHER, 0o755);
  });
  return placed.includes(true);
}

export function removeLaunchers(changes: Changes, site: Site): boolean {
  const [providers, aside] = [providersFolder(site), asideFolder(site)];
  const ours = packagesIn(providers)
    .map((path) => join(providers, path))
    .filter(isOurs);
  for (const path of ours) changes.remove(path);
  for (const path of packagesIn(aside)) changes.move(join(aside, path), join(providers, path));
  for (const path of ours.filter((each) => !existsSync(each))) {
    changes.remove(`${path}.lock`); // OpenTofu's
    removeEmptyParents(changes, path, `${providers}/`);
  }
  return changes.remove(aside) || ours.length > 0;
}
