import { expect, test } from "vitest";
import { census, entry, errorsOf, everyKind, freshCloud, isWrite, openCloud, refusal } from "./support.ts";

const SHARDS = 4;

/** The cloud hears nothing from the n-th request on. Tells whether the run came that far. */
async function killAt({ sandbox, stack }, n, operation, counts) {
  const stop = new AbortController();
  let seen = 0;
  const when = (request) => {
    if (request.service === "identity") return false;
    if (counts(request)) seen++;
    return seen > n;
  };
  const lift = sandbox.inject({ when, before: () => stop.abort(), respond: refusal(400) });
  await stack(everyKind)[operation]({ signal: stop.signal });
  lift();
  return stop.signal.aborted;
}

test.concurrent.for([...Array(SHARDS).keys()])(
  "a run killed at any request is finished by the next (%i)",
  { timeout: 600_000 },
  async (shard) => {
    const whole = await openCloud();
    await whole.apply(everyKind);
    const expected = await census(whole).finally(() => whole.sandbox.close());
    for (let n = shard, killed = true; killed; n += SHARDS) {
      const cloud = await openCloud();
      try {
        killed = await killAt(cloud, n, "apply", () => true);
        const report = await cloud.apply(everyKind);
        expect(entry(report, 'port "api-1"').tagMap).toEqual({ role: "master" });
        expect(await census(cloud), `killed at ${n}`).toEqual(expected);
      } finally {
        await cloud.sandbox.close();
      }
    }
  },
);

test("a destroy that is killed after each write still ends with nothing", async () => {
  const cloud = await freshCloud();
  const empty = await census(cloud);
  await cloud.apply(everyKind);
  for (let runs = 0; await killAt(cloud, 1, "destroy", isWrite); runs++) expect(runs).toBeLessThan(50);
  expect(errorsOf(await cloud.stack(everyKind).destroy())).toEqual([]);
  expect(await census(cloud)).toEqual(empty);
});
