import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { setTimeout as delay } from "node:timers/promises";
import { IS_WINDOWS } from "./platform.ts";
import { REPEAT_MS, SIGNALS } from "./signals.ts";

/** How long to wait for the probe to exit after a signal. */
const PROBE_EXIT_MS = 250;

/** Starts an idle process in our group. Any signal to the group kills it, and it ends when we do. */
function startProbe(): ChildProcess {
  return spawn("cat", { stdio: ["pipe", "ignore", "ignore"] }).on("error", () => {});
}

/**
 * Lets each signal reach the child exactly once, since an engine that is interrupted twice quits without saving state.
 * Ctrl-C signals the whole process group, child included, while `kill` signals us alone. Node cannot tell which
 * happened, so a probe process does: if it is still alive, the child was not signalled either.
 * Returns a function that stops the relay.
 */
function relaySignals(send: (signal: NodeJS.Signals) => void): () => void {
  let probe = startProbe();
  let busy = false;
  let stopped = false;
  const relay = async (signal: NodeJS.Signals): Promise<void> => {
    if (busy) return;
    busy = true;
    await delay(PROBE_EXIT_MS, undefined, { ref: false });
    await new Promise(setImmediate); // after a stall, timers fire before the probe's exit is noticed
    if (probe.signalCode === null) send(signal);
    await delay(REPEAT_MS, undefined, { ref: false });
    if (probe.signalCode !== null && !stopped) probe = startProbe();
    busy = false;
  };
  for (const signal of SIGNALS) process.on(signal, relay);
  return () => {
    stopped = true;
    for (const signal of SIGNALS) process.off(signal, relay);
    probe.stdin?.end();
  };
}

/** On Windows, Ctrl-C reaches every program of the console, and a signal from us would kill the child outright. */
function outlastSignals(): () => void {
  const ignore = (): void => {};
  const signals = [...SIGNALS, "SIGBREAK"];
  for (const signal of signals) process.on(signal, ignore);
  return () => {
    for (const signal of signals) process.off(signal, ignore);
  };
}

/** Runs a program on our terminal, and returns its exit status as a shell would report it. */
export async function runInForeground(command: string, args: string[], env: NodeJS.ProcessEnv): Promise<number> {
  let child: ChildProcess | undefined;
  // The relay comes first, or a signal in between would end us and leave the child running.
  const stopRelay = IS_WINDOWS ? outlastSignals() : relaySignals((signal) => child?.kill(signal));
  try {
    child = spawn(command, args, { env, stdio: "inherit" });
    await once(child, "exit");
  } catch (cause) {
    const missing = (cause as NodeJS.ErrnoException).code === "ENOENT";
    throw new Error(`Cannot run ${command}: ${missing ? "no such program" : (cause as Error).message}.`, { cause });
  } finally {
    stopRelay();
  }
  return child.signalCode ? 128 + constants.signals[child.signalCode] : (child.exitCode ?? 1);
}
