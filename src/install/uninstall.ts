import { join, relative } from "node:path";
import { PIN_FILE } from "../engine-cli/configuration-files.ts";
import { dataFolder, type EngineContext, hintsFolder } from "../engine-cli/context.ts";
import { LOCK_FILE, readLockFile } from "../engine-cli/lock-file.ts";
import { Changes, namesIn } from "./changes.ts";
import { withOriginalEntries } from "./edit-lock-file.ts";
import { removeGuard } from "./guard.ts";
import { removeLaunchers } from "./installed-packages.ts";
import { ourFilesIn } from "./launcher.ts";
import { foldersDownTo, GUARD, HOME, MIRROR, mirrorFolder, PROGRAM_FOLDER, RECORD, UPSTREAM_BACKUP } from "./layout.ts";
import { removePin } from "./pin.ts";
import { hashesOf, type InstallRecord } from "./record.ts";

function restoreLockFile(changes: Changes, root: string, record: InstallRecord): string | false {
  const { lockFile } = record;
  const path = join(root, LOCK_FILE);
  const restored = withOriginalEntries(readLockFile(root), lockFile, hashesOf(record));
  if (restored === null) return changes.remove(path) && "removed";
  return (
    changes.write(path, restored) &&
    (restored === lockFile ? "restored" : "restored the OpenStack entry, and kept your other changes")
  );
}

function restoreMirror(changes: Changes, root: string, host: string, version: string | undefined): string | false {
  const folder = join(root, mirrorFolder(host));
  const removed = ourFilesIn(folder, version).filter((name) => changes.remove(join(folder, name)));
  const backup = join(root, UPSTREAM_BACKUP, host);
  const theirs = version ? namesIn(backup) : [];
  for (const name of theirs) changes.move(join(backup, name), join(folder, name));
  return theirs.length > 0 ? "put back what was there" : removed.length > 0 && "removed the launcher";
}

/**
 * Undoes `install`, and returns what was done, by path. Without a record, as after a teammate's `uninstall` has been
 * pulled, it removes what is left on this machine.
 */
export function uninstall(context: EngineContext, record: InstallRecord | undefined): Promise<Map<string, string>> {
  const { root, env } = context;
  return Changes.allOrNone(async (changes) => {
    const changed = new Map<string, string>();
    const note = (path: string, what: string | false): void => {
      if (what) changed.set(path, what);
    };
    const made = [UPSTREAM_BACKUP, HOME, "terraform.d"];
    if (record) note(LOCK_FILE, restoreLockFile(changes, root, record));
    for (const host of new Set([...namesIn(join(root, MIRROR)), ...namesIn(join(root, UPSTREAM_BACKUP))])) {
      const done = restoreMirror(changes, root, host, record?.version);
      note(join(MIRROR, host), done);
      if (done) made.push(...foldersDownTo(mirrorFolder(host)), `${UPSTREAM_BACKUP}/${host}`);
    }
    note(PIN_FILE, removePin(changes, root) && "removed");
    note(GUARD, removeGuard(changes, root) && "removed");
    note(relative(root, dataFolder(root, env)), removeLaunchers(changes, context) && "removed the launcher");
    note(HOME, [PROGRAM_FOLDER, RECORD].filter((path) => changes.remove(join(root, path))).length > 0 && "removed");
    changes.remove(hintsFolder(root, env));
    const prunable = changed.size > 0 ? made.filter((path) => !record?.emptyFolders.includes(path)) : [];
    for (const path of prunable.sort().reverse()) changes.removeIfEmpty(join(root, path));
    return changed;
  });
}
