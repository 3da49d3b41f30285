import type { ProgressEvent } from "../converge/report.ts";
import { WRITES } from "./converge-view.ts";
import { oneLine } from "./terminal.ts";

const REMINDER_MS = 10_000;
const READING = "reading the cloud";

const since = (start: number): string => `${Math.round((performance.now() - start) / 1000)}s`;

/** Runs `work`, with a line on standard error as each write starts and ends, and reminders of what is slow. */
export async function withProgress<T>(
  work: (onEvent: (event: ProgressEvent) => void, onLockWait: () => void) => Promise<T>,
): Promise<T> {
  const start = performance.now();
  const running = new Map<string, { doing: string; start: number }>();
  const say = (text: string): void => console.error(oneLine(text));
  let idle = READING;
  const reminders = setInterval(() => {
    if (running.size === 0) say(`Still ${idle} (${since(start)})`);
    for (const [label, write] of running) say(`${label}: still ${write.doing} (${since(write.start)})`);
  }, REMINDER_MS);
  const onLockWait = (): void => {
    idle = "waiting for the stack's lock";
    say("Another run of this stack holds its lock. Waiting for it to end, or for the lock to expire.");
  };
  try {
    return await work(({ type, object: { label, action, status } }) => {
      idle = READING;
      const write = running.get(label);
      if (type === "started" && action !== "none") {
        running.set(label, { doing: WRITES[action].doing, start: performance.now() });
        say(`${label}: ${WRITES[action].doing}`);
      } else if (type === "finished" && write) {
        running.delete(label);
        const written = action === "none" ? "left alone" : WRITES[action].done;
        say(`${label}: ${status === "done" ? written : status} (${since(write.start)})`);
      }
    }, onLockWait);
  } finally {
    clearInterval(reminders);
  }
}
