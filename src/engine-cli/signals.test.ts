import { expect, onTestFinished, test, vi } from "vitest";
import { onFirstSignal, REPEAT_MS } from "./signals.ts";

test("a signal that is delivered twice stops once, and a later one meets no handler", () => {
  vi.useFakeTimers({ toFake: ["setTimeout"] });
  onTestFinished(() => vi.useRealTimers());
  const before = process.listeners("SIGINT");
  const added = () => process.listeners("SIGINT").filter((listener) => !before.includes(listener));
  const stop = vi.fn();
  onTestFinished(onFirstSignal(stop));

  for (const pause of [REPEAT_MS - 1, 1]) {
    expect(added()).toHaveLength(1);
    added()[0]("SIGINT");
    vi.advanceTimersByTime(pause);
  }
  expect(stop.mock.calls).toEqual([["SIGINT"]]);
  expect(added()).toEqual([]);
});
