import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { IS_WINDOWS } from "../engine-cli/platform.ts";
import { SIGNALS } from "../engine-cli/signals.ts";

export const namesIn = (folder: string): string[] => (existsSync(`${folder}/`) ? readdirSync(folder).sort() : []);

/** Writes a copy and renames it, so that a running provider never reads half a file and a full disk leaves none. */
function replaceFile(path: string, content: Uint8Array, mode: number | undefined): void {
  const draft = `${path}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, content);
    if (mode !== undefined) chmodSync(draft, mode);
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Changes to files, each of which can be undone. A method returns whether it had anything to do. */
export class Changes {
  readonly #undo: (() => void)[] = [];

  /** Keeps what `change` does, or none of it if that throws or the user interrupts. */
  static async allOrNone<T>(change: (changes: Changes, interruption: AbortSignal) => Promise<T>): Promise<T> {
    const changes = new Changes();
    const interruption = new AbortController();
    const note = (): void => interruption.abort(new Error("Interrupted."));
    for (const signal of SIGNALS) process.on(signal, note);
    try {
      const result = await change(changes, interruption.signal);
      interruption.signal.throwIfAborted();
      return result;
    } catch (cause) {
      for (const undo of changes.#undo.reverse()) undo();
      throw new Error(`${(interruption.signal.reason ?? cause).message}\nNothing was changed.`, { cause });
    } finally {
      for (const signal of SIGNALS) process.off(signal, note);
    }
  }

  /** A file that exists keeps its mode unless one is given, and a link to it stays a link. */
  write(path: string, content: string | Uint8Array, mode?: number): boolean {
    const bytes = Buffer.from(content);
    if (!existsSync(path)) {
      this.#makeFolder(dirname(path));
      replaceFile(path, bytes, mode);
      this.#undo.push(() => rmSync(path));
      return true;
    }
    const target = realpathSync(path);
    const [before, modeBefore] = [readFileSync(target), statSync(target).mode & 0o777];
    if (before.equals(bytes) && (IS_WINDOWS || (mode ?? modeBefore) === modeBefore)) return false;
    replaceFile(target, bytes, mode ?? modeBefore);
    this.#undo.push(() => replaceFile(target, before, modeBefore));
    return true;
  }

  move(from: string, to: string): void {
    this.remove(to);
    this.#makeFolder(dirname(to));
    renameSync(from, to);
    this.#undo.push(() => renameSync(to, from));
  }

  /** Removes a file, a link or a whole folder. It follows no link. */
  remove(path: string): boolean {
    const stats = existsSync(`${dirname(path)}/`) && lstatSync(path, { throwIfNoEntry: false });
    if (!stats) return false;
    if (stats.isDirectory()) {
      for (const name of readdirSync(path)) this.remove(join(path, name));
      rmdirSync(path);
      this.#undo.push(() => mkdirSync(path, { mode: stats.mode }));
    } else {
      const content = stats.isSymbolicLink() ? readlinkSync(path) : readFileSync(path);
      rmSync(path);
      this.#undo.push(() =>
        typeof content === "string" ? symlinkSync(content, path, "junction") : replaceFile(path, content, stats.mode),
      );
    }
    return true;
  }

  removeIfEmpty(folder: string): void {
    if (lstatSync(folder, { throwIfNoEntry: false })?.isDirectory() && namesIn(folder).length === 0)
      this.remove(folder);
  }

  #makeFolder(folder: string): void {
    if (existsSync(folder)) return;
    this.#makeFolder(dirname(folder));
    mkdirSync(folder);
    this.#undo.push(() => rmdirSync(folder));
  }
}
