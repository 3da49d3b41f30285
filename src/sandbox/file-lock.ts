import { linkSync, readFileSync, rmSync, writeFileSync } from "node:fs";

/** A lock with our own process id may be a leftover, since a restarted container repeats its ids. */
const heldHere = new Set<string>();

const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException).code;

function runningHolder(lock: string): number | undefined {
  let pid: number | undefined;
  try {
    pid = Number(readFileSync(lock, "utf8"));
    if (pid === process.pid) return heldHere.has(lock) ? pid : undefined;
    return pid > 0 && process.kill(pid, 0) ? pid : undefined;
  } catch (error) {
    return codeOf(error) === "EPERM" ? pid : undefined;
  }
}

/** The link is atomic, so nobody sees a lock without its process id. */
function create(lock: string): boolean {
  const draft = `${lock}.${process.pid}`;
  writeFileSync(draft, String(process.pid));
  try {
    linkSync(draft, lock);
    return true;
  } catch (error) {
    if (codeOf(error) === "EEXIST") return false;
    throw error;
  } finally {
    rmSync(draft);
  }
}

/** Takes `path`.lock, also from a process that has ended. Returns a function that releases it. */
export function lockFile(path: string): () => void {
  const lock = `${path}.lock`;
  while (!create(lock)) {
    const holder = runningHolder(lock);
    if (holder) throw new Error(`another sandbox, process ${holder}, is using it. If none is, delete ${lock}`);
    rmSync(lock, { force: true });
  }
  heldHere.add(lock);
  return (): void => {
    if (heldHere.delete(lock)) rmSync(lock, { force: true });
  };
}
