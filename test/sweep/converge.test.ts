// A stack of every kind is made and destroyed while one request in seven meets a seeded fault.
import { expect, test } from "vitest";
import { errorsOf, everyKind, freshCloud } from "../converge/support.ts";
import { Likeness } from "./compare-objects.ts";
import { FAULTS, faultsFor, placeNamer } from "./faults.ts";
import { draw, isWholeSweep, tallyOf } from "./seed.ts";
import type { Finding } from "./tally.ts";

const ROUNDS = isWholeSweep() ? 20 : 1;
const KINDS = Object.keys(FAULTS).filter((kind) => !FAULTS[kind].stall);
/** Fewer than any bounded number of tries. A second 401 in a row is final, so that one strikes once. */
const MOST_IN_A_ROW = 3;

/** Only these kinds have no proof after a lost reply. The error tells the user to adopt the object. */
const namesLookAlike = ({ kind, error }): boolean =>
  ["key pair", "server group"].includes(kind) && /Nothing proves.*--adopt/s.test(error);

/** Returns what struck, and a function that ends the storm. */
function storm(sandbox, label: string) {
  const name = placeNamer();
  const fates = new WeakMap<object, string>();
  const streaks = new Map<string, string[]>();
  const struck: string[] = [];
  const decide = (request): boolean => {
    // The lock's renewals come by the clock, and would shift the faults that a seed stands for.
    if (request.method === "PUT" && request.body?.subnetpool) return false;
    const target = `${request.method} ${request.path}?${request.query}`;
    const streak = streaks.get(target) ?? [];
    const place = name(request);
    const kind = KINDS[Math.floor(draw(`${label} ${place} ${streak.length}`) * 7 * KINDS.length)];
    const fits = faultsFor(request).some(([each]) => each === kind) && !streak.includes(kind);
    const strikes = fits && streak.length < MOST_IN_A_ROW;
    streaks.set(target, strikes ? [...streak, kind] : []);
    if (strikes) {
      fates.set(request, kind);
      struck.push(`${kind} at ${place}`);
    }
    return false;
  };
  const lifts = [
    sandbox.inject({ when: decide }),
    ...KINDS.map((kind) => sandbox.inject({ ...FAULTS[kind], when: (request) => fates.get(request) === kind })),
  ];
  return { struck, end: () => lifts.map((lift) => lift()) };
}

test("converge ends with the same cloud in a storm of faults", async (context) => {
  const tally = tallyOf(context);
  const { sandbox, stack, watch } = await freshCloud({ transitionMs: 5 });
  // One object at a time, so that a seed means the same run each time.
  const run = (operation: string, options = {}) => stack(everyKind, "demo", { parallelism: 1 })[operation](options);
  for (const operation of ["apply", "destroy"]) {
    const before = sandbox.snapshot();
    expect(errorsOf(await run(operation))).toEqual([]);
    const clean = sandbox.snapshot();
    const likeness = new Likeness(before.rows, undefined);
    tally.counts.operations++;
    for (let round = 0; round < ROUNDS; round++) {
      before.restore();
      const { struck, end } = storm(sandbox, `${operation} ${round}`);
      let result = await run(operation).finally(end);
      const failed = result.objects.filter(({ status }) => status === "failed");
      if (failed.length > 0 && failed.every(namesLookAlike)) {
        tally.counts["look-alikes named"]++;
        result = await run(operation, { adopt: true });
      }
      const errors = errorsOf(result);
      expect(struck).not.toEqual([]);
      const findings: Finding[] = errors.length
        ? [{ flaw: "failed runs", detail: errors.join(" ") }]
        : likeness.compare(clean.rows, sandbox.snapshot().rows);
      const { report, writes } = await watch(() => run(operation));
      if (report.changed || writes.length > 0)
        findings.push({ flaw: "wrong states", detail: `still to do: ${writes}` });
      tally.addRun(`${operation} ${round}, with ${struck.join(", ")}`, findings);
    }
    clean.restore();
  }
});
