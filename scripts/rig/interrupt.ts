/** Aborted by Ctrl-C or SIGTERM. The script goes on, so that it can clean up, and then ends as a failure. */
export function onInterrupt(): AbortSignal {
  const interrupt = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.on(signal, () => {
      process.exitCode = 1;
      interrupt.abort("Interrupted.");
    });
  }
  return interrupt.signal;
}
