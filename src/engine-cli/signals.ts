// The signals that ask a command to stop.

export const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
/** How long repeats count as the same signal: `npx` and `timeout` each deliver one twice. */
export const REPEAT_MS = 750;

/**
 * Calls `stop` at the first signal, so that the command can end cleanly. Once its repeats have passed, the handlers
 * are gone and another signal ends the process. Returns a function that removes them sooner.
 */
export function onFirstSignal(stop: (signal: NodeJS.Signals) => void): () => void {
  let stopping = false;
  const remove = (): void => {
    for (const signal of SIGNALS) process.off(signal, handle);
  };
  const handle = (signal: NodeJS.Signals): void => {
    if (stopping) return;
    stopping = true;
    setTimeout(remove, REPEAT_MS).unref();
    stop(signal);
  };
  for (const signal of SIGNALS) process.on(signal, handle);
  return remove;
}
