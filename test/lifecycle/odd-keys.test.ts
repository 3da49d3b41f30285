// Keys that mean something to JavaScript or in a URL.
import { expect, test } from "vitest";
import { setUp } from "../support/real.ts";

const pairs = (keys: string[]) => Object.fromEntries([...keys, "kept"].map((key) => [key, "x"]));
const SPECIAL = ["prototype", "constructor", "__proto__"];
const IN_URL = [".", "..", "a.json"];

test.for([
  ["compute_instance_v2", "metadata", [], { image_name: "cirros", flavor_name: "m1.tiny", network_mode: "none" }],
  ["blockstorage_volume_v3", "metadata", [], { size: 1 }],
  ["sharedfilesystem_share_v2", "metadata", ["share"], { size: 1, share_proto: "NFS", share_type: "serverless" }],
  ["keymanager_secret_v1", "metadata", ["key-manager"], {}],
] as const)("%s keeps and removes any key of its %s", async ([type, field, needs, rest], context) => {
  const { create, name } = await setUp(context, [...needs]);
  const config = (keys: string[]) => ({ name, ...rest, [field]: pairs(keys) });
  // Barbican refuses a dot in a key.
  const odd = type === "keymanager_secret_v1" ? SPECIAL : [...SPECIAL, ...IN_URL];
  const made = await create(type, config(odd));
  const keys = () => Object.keys(made.state.all_metadata ?? made.state[field]).sort();
  expect(keys()).toEqual([...odd, "kept"].sort());
  await made.updates(config(["constructor"]));
  await made.updates(config([]));
  expect(keys()).toEqual(["kept"]);
  if (type !== "compute_instance_v2") return;
  await made.updates({ ...config([]), tags: IN_URL });
  await made.updates({ ...config([]), tags: ["kept"] });
  expect(made.state.all_tags).toEqual(["kept"]);
});

test("a flavor's specs keep any key, but one that could not be removed is refused", async (context) => {
  const { run, create, name } = await setUp(context, ["admin"]);
  const config = (keys: string[]) => ({ name, ram: 64, vcpus: 1, disk: 1, extra_specs: pairs(keys) });
  await (await create("compute_flavor_v2", config(SPECIAL))).updates(config([]));
  const { errors } = await run.resource("compute_flavor_v2").tryPlan(config(["."]));
  expect(errors.join()).toMatch(/must not have the key "\."/);
});

test("an image's properties keep any key", async (context) => {
  const { create, name } = await setUp(context, []);
  const base = { name, container_format: "bare", disk_format: "raw", local_file_path: import.meta.filename };
  const image = await create("images_image_v2", { ...base, properties: pairs(SPECIAL) });
  expect(Object.keys(image.state.properties)).toEqual(expect.arrayContaining(SPECIAL));
});
