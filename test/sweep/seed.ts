import { createHash } from "node:crypto";
import { inject, type TestContext } from "vitest";
import { Tally } from "./tally.ts";

declare module "vitest" {
  interface ProvidedContext {
    wholeSweep?: true;
  }
}

const SEED = process.env.STACKWRIGHT_SWEEP_SEED ?? "1";

export const isWholeSweep = (): boolean => inject("wholeSweep") === true;

/** A number in [0, 1) that depends on the seed and the label alone, and so not on the order of events. */
export function draw(label: string): number {
  return createHash("sha256").update(`${SEED} ${label}`).digest().readUInt32BE() / 2 ** 32;
}

/** A tally that goes into the totals, and fails the test if it holds a problem. */
export function tallyOf({ task, onTestFinished }: TestContext): Tally {
  const tally = new Tally();
  task.meta.sweep = tally.counts;
  onTestFinished(() => {
    if (tally.problems.length > 0) throw new Error(`With seed ${SEED}:\n${tally.problems.join("\n")}`);
  });
  return tally;
}
