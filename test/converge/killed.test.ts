import { expect, test } from "vitest";
import { draw, isWholeSweep } from "../sweep/seed.ts";
import {
  entry,
  errorsOf,
  everyKind,
  freshCloud,
  isOnPool,
  isWrite,
  killRun,
  listObjects,
  openCloud,
} from "./support.ts";

const SHARDS = 6;
/** `npm test` plays one share of the writes, and the sweep all. */
const shards = isWholeSweep() ? [...Array(SHARDS).keys()] : [Math.floor(draw("killed runs") * SHARDS)];
/** Any write but those that take the lock. */
const isOwnWork = (request) => isWrite(request) && (!isOnPool(request) || request.path.includes("/tags"));

const killAt = (cloud, n, operation, counts) =>
  killRun(cloud, n, counts, (signal) => cloud.stack(everyKind)[operation]({ signal }));

test.concurrent.for(shards)(
  "a run killed at any write is finished by the next (%i)",
  { timeout: 600_000 },
  async (shard) => {
    const whole = await openCloud();
    await whole.apply(everyKind);
    const expected = await listObjects(whole).finally(() => whole.sandbox.close());
    for (let n = shard, killed = true; killed; n += SHARDS) {
      const cloud = await openCloud();
      try {
        // Reads leave the cloud as it is, so only the writes tell the points apart.
        killed = await killAt(cloud, n, "apply", isWrite);
        let report = await cloud.apply(everyKind);
        const unmarked = report.objects.filter(({ mark, lifecycle }) => mark !== "own" && lifecycle === "sync");
        // These can be cut off from their records. The rule is a default one, which came with its group.
        const recorded = ["key pair", "server group", "security group rule"];
        for (const { kind } of unmarked) expect(recorded, `killed at ${n}`).toContain(kind);
        if (unmarked.length > 0) report = await cloud.stack(everyKind).apply({ adopt: true });
        const tokens = JSON.stringify(cloud.sandbox.snapshot().rows).match(/.{80}unnamed-[0-9a-f]{32}/g);
        expect(tokens, `killed at ${n}`).toBeNull();
        expect(entry(report, 'port "api-1"').tagMap).toEqual({ role: "master" });
        expect(await listObjects(cloud), `killed at ${n}`).toEqual(expected);
      } finally {
        await cloud.sandbox.close();
      }
    }
  },
);

test("a destroy that is killed after each write still ends with nothing", async () => {
  const cloud = await freshCloud();
  const empty = await listObjects(cloud);
  await cloud.apply(everyKind);
  for (let runs = 0; await killAt(cloud, 1, "destroy", isOwnWork); runs++) expect(runs).toBeLessThan(50);
  expect(errorsOf(await cloud.stack(everyKind).destroy())).toEqual([]);
  expect(await listObjects(cloud)).toEqual(empty);
});
