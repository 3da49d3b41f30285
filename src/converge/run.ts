// A run that may write plans twice. The first plan takes no lock, so that a run with nothing to do writes nothing at
// all. Only the second, which is made under the lock, is carried out.
import { Connection } from "../cloud/connection.ts";
import { ApiError } from "../cloud/errors.ts";
import { store } from "../services/converge.ts";
import { checkRunOptions } from "./check-options.ts";
import type { DeclaredObject } from "./declaration.ts";
import { isLocked, StackLock } from "./lock.ts";
import { UNNAMED } from "./marks.ts";
import type { RunOptions, StackOptions } from "./options.ts";
import type { ProgressEvent, Report } from "./report.ts";
import { type RunSettings, StackRun } from "./stack-run.ts";

const PARALLELISM = 16;

async function planAndWrite(objects: readonly DeclaredObject[], settings: RunSettings): Promise<Report> {
  const stackRun = new StackRun(objects, settings);
  await stackRun.plan();
  if (!settings.operation.startsWith("plan") && !stackRun.isRefused) await stackRun.write();
  return stackRun.report();
}

/** The status is kept, so that `warn-if-insufficient-access` can turn a 403 into a warning. */
function explainLockFailure(error: unknown): unknown {
  if (!(error instanceof ApiError)) return error;
  const advice = `The lock is a ${store.entryName}. If this login cannot have one, run with --no-lock, one run at a time.`;
  return new ApiError(`Cannot lock the stack: ${error.message}\n${advice}`, error);
}

async function writeUnderLock(
  objects: readonly DeclaredObject[],
  settings: RunSettings,
  acquire: () => Promise<void>,
): Promise<Report> {
  const { connection, stack, signal, onEvent } = settings;
  const events: ProgressEvent[] = [];
  const first = new StackRun(objects, { ...settings, onEvent: onEvent && ((event) => void events.push(event)) });
  const withoutWriting = async (error?: unknown): Promise<Report> => {
    if (!first.isRefused) await first.abandon(error);
    for (const event of events) onEvent?.(event);
    return first.report();
  };
  await first.plan();
  // If another run holds the lock, an empty plan may be out of date, so this run waits and plans again.
  if (first.isRefused || !(first.hasWork || (await isLocked(connection, stack, signal)))) return withoutWriting();
  try {
    await acquire();
  } catch (error) {
    return withoutWriting(explainLockFailure(error));
  }
  return planAndWrite(objects, settings);
}

export async function run(
  operation: Report["operation"],
  objects: readonly DeclaredObject[],
  { name: stack = UNNAMED, provider = {}, env, cwd, backoffMs, parallelism = PARALLELISM }: StackOptions,
  options: RunOptions,
): Promise<Report> {
  checkRunOptions(options, operation.endsWith("destroy"));
  const { signal, onLockWait = (): void => {}, adopt, adoptFrom, lock = true } = options;
  const locks: StackLock[] = [];
  const beforeWrite = async (stop: AbortSignal): Promise<void> => {
    await Promise.all(locks.map((each) => each.confirm(stop)));
  };
  const connection = await Connection.open(provider, { env, cwd, backoffMs, beforeWrite });
  try {
    const { projectId, userId } = await connection.identity(signal);
    const ownership = { stack, userId, adopts: adopt === true || adoptFrom !== undefined, adoptsFrom: adoptFrom };
    const settings = { ...options, ...ownership, operation, connection, projectId, parallelism };
    if (operation.startsWith("plan") || !lock) return await planAndWrite(objects, settings);
    return await writeUnderLock(objects, settings, async () => {
      // Locks are taken in sorted order, so that two runs never wait for each other.
      for (const name of new Set([stack, adoptFrom ?? stack].sort())) {
        const next = new StackLock(connection, name);
        locks.push(next);
        await next.acquire(signal, onLockWait);
      }
    });
  } finally {
    await Promise.all(locks.map((each) => each.release()));
    await connection.close();
  }
}
