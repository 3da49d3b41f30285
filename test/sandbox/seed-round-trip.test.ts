import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startSandbox } from "../../src/sandbox/index.ts";
import { formatSeed, readSeedFile } from "../../src/seed/file.ts";
import { readCloud } from "../../src/seed/read-cloud.ts";
import { testCloud } from "../support/cloud.ts";
import { workspace } from "../tools/workspace.ts";

test("a sandbox with a cloud's seed shows what that cloud does", async () => {
  const first = await readCloud({}, { env: (await testCloud()).env() });
  expect(first.notes).toEqual([]);
  const { text } = await formatSeed(first.contents);
  const seeded = await readSeedFile(join(workspace({ "seed.yaml": text }), "seed.yaml"));
  expect(seeded.seed.flavors).toContainEqual(expect.objectContaining({ name: "m1.tiny", vcpus: 1 }));

  const sandbox = await startSandbox(seeded);
  onTestFinished(() => sandbox.close());
  const { contents } = await readCloud({}, { env: sandbox.env() });
  const { regions, ...seed } = contents;
  expect({ regions, seed }).toMatchObject(JSON.parse(JSON.stringify(seeded)));
  expect(sandbox.requests.filter(({ method, service }) => method !== "GET" && service !== "identity")).toEqual([]);
});
