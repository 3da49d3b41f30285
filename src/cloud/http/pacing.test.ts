import { setImmediate as turn } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { InterruptedError } from "../errors.ts";
import { Retries } from "./retries.ts";
import { Throttle } from "./throttle.ts";

function retries(ms = 1_800_000) {
  vi.useFakeTimers({ now: Date.UTC(2030, 0, 1), toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  return new Retries({ backoffMs: 250, maxRetries: 0 }, Date.now() + ms);
}

test.each([
  ["unreachable", 10_000, 10_000, 30_000],
  ["unreachable", 0, 3_000, 30_000],
  ["serverError", 0, 30_000, 61_000],
  ["passing", 0, 1_799_000, 1_800_000],
])("%s with attempts of %i ms ends after %i to %i ms", (failureKind, attempt, least, most) => {
  const plan = retries();
  const started = Date.now();
  for (let delay = 0; delay !== undefined; delay = plan.next(failureKind))
    vi.setSystemTime(Date.now() + delay + attempt);
  expect(Date.now() - started).toBeGreaterThanOrEqual(least);
  expect(Date.now() - started).toBeLessThanOrEqual(most);
});

test.each([
  ["7", 7],
  ["Tue, 01 Jan 2030 00:00:09 GMT", 9],
  ["soon", 0],
])("Retry-After: %s", (header, seconds) => {
  expect(Math.floor(retries().next("passing", header) / 1000)).toBe(seconds);
});

async function peak(throttle, count, pushBack) {
  let active = 0;
  let most = 0;
  const work = async () => {
    most = Math.max(most, ++active);
    await turn();
    active--;
  };
  await Promise.all(Array.from({ length: count }, () => throttle.run(work, () => pushBack)));
  return most;
}

test("concurrency falls under throttling and recovers", async () => {
  const throttle = new Throttle();
  expect(await peak(throttle, 10, true)).toBe(10);
  expect(await peak(throttle, 10, true)).toBe(5);
  await peak(throttle, 200, false);
  expect(await peak(throttle, 50, false)).toBe(32);
});

test("an aborted waiter gives up its place", async () => {
  const throttle = new Throttle();
  await expect(throttle.run(turn, () => false, AbortSignal.abort())).rejects.toBeInstanceOf(InterruptedError);
  expect(await peak(throttle, 50, false)).toBe(32);
});
