import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startSandbox } from "../../src/sandbox/index.ts";
import { formatSeed, readSeedFile } from "../../src/seed/file.ts";
import { readCloud } from "../../src/seed/read-cloud.ts";
import { testCloud } from "../support/cloud.ts";
import { workspace } from "../tools/workspace.ts";

test("a sandbox with a cloud's seed shows what that cloud does", async () => {
  const first = await readCloud({}, { env: (await testCloud()).env() });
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

test("limits are read, and a section that the cloud refuses is left out with a note", async () => {
  const quotas = {
    compute: { cores: 40 },
    volume: { gigabytes_fast: 9 },
    network: { port: 5 },
    load_balancer: { pool: 2 },
    share: { shares: 3, per_share_gigabytes: 7 },
    dns: { zones: 1 },
  };
  const sandbox = await startSandbox({ seed: { quotas, volume_types: [{ name: "fast" }] } });
  onTestFinished(() => sandbox.close());
  sandbox.inject({ path: /os-keypairs/, respond: { status: 403, body: { forbidden: { message: "No." } } } });
  const { contents, notes } = await readCloud({}, { env: sandbox.env() });
  expect(contents).toMatchObject({ quotas, key_pairs: undefined });
  expect(notes).toContainEqual(expect.stringContaining("Left out the key pairs"));
});
