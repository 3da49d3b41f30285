import { join } from "node:path";
import { expect, test } from "vitest";
import { workspace } from "../../test/tools/workspace.ts";
import { formatSeed, readSeedFile } from "./file.ts";
import { extraSpecs, imageProperties } from "./public-properties.ts";

const read = (text: string) => readSeedFile(join(workspace({ "seed.yaml": text }), "seed.yaml"));

test("names stay as typed, and omitted members get their defaults", async () => {
  const lines = [
    "\uFEFFregions: [GRA11]",
    "flavors: [{ name: 1.10, id: 007, vcpus: 2, ram: 8192 }]",
    "availability_zones: [{ name: no }]",
    "share_types: [{ name: ceph }]",
    "volume_types: [{ name: fast }]",
    "quotas: { volume: { gigabytes_fast: 10, volumes: -1 } }",
  ];
  expect(await read(lines.join("\r\n"))).toEqual({
    regions: ["GRA11"],
    seed: {
      flavors: [{ name: "1.10", id: "007", vcpus: 2, ram: 8192, disk: 0 }],
      availability_zones: [{ name: "no", hosts: 1 }],
      share_types: [{ name: "ceph", share_servers: false }],
      volume_types: [{ name: "fast" }],
      quotas: { volume: { gigabytes_fast: 10, volumes: -1 } },
    },
  });
});

test.each([
  ["\nflavours:\n  - name: a", /flavours \(.*line 2\): Unknown key. Did you mean "flavors"\?/],
  ["flavors:\n  - name: a\n    vcpus: 1\n    ram: 8G", /flavors.0.ram \(.*line 4\): Expected a whole number/],
  ["flavors:\n  - name: a\n    ram: 1", /flavors.0.vcpus \(.*line 2\): It is required/],
  ["images: [Debian]", /images.0 \(.*line 1\): Expected "key: value"/],
  ["images:", /images \(.*line 1\): Expected a list/],
  ["# nothing yet\n", /is empty/],
  ["- a", /the top level .*Expected "key: value"/],
  ["volume_types:\n  - name: a\n  - name: a", /volume_types.1.name \(.*line 3\): "a" is there twice/],
  ["networks:\n  - { name: a, cidr: 10.0.0.0/33 }", /networks.0.cidr \(.*line 2\): Expected a CIDR/],
  ["quotas:\n  compute:\n    core: 4", /quotas.compute.core \(.*line 3\): Unknown key. Did you mean "cores"\?/],
  ["availability_zones: []", /Expected at least one/],
  ["images: []\nimages: []", /line 2: duplicate key/],
])("a mistake is located: %j", async (text, message) => {
  await expect(read(text)).rejects.toThrow(message);
});

test("a file past the limit is refused", async () => {
  await expect(read("#".repeat(3 * 2 ** 20))).rejects.toThrow("larger than the limit of 2 MiB");
});

test("what a seed cannot hold is left out of a written one", async () => {
  const { text, omitted } = await formatSeed({ images: [{ name: "" }, { name: "null" }], volume_types: [] });
  expect((await read(text)).seed).toEqual({ images: [{ name: "null" }] });
  expect(omitted).toEqual([expect.stringContaining('"" of images'), expect.stringContaining("volume_types")]);
});

test("only properties that describe the guest are kept", () => {
  const secret = { direct_url: "x", locations: "x", db: "x", hw_password: "x", hw_source: "https://u:p@host" };
  expect(imageProperties({ ...secret, os_distro: "debian" })).toEqual({ os_distro: "debian" });
  expect(extraSpecs({ ...secret, "hw:cpu_policy": "shared" })).toEqual({ "hw:cpu_policy": "shared" });
});
