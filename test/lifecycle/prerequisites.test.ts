// No plan deletes an object that holds data while its successor cannot be made.
import { describe, expect, test } from "vitest";
import { NEW_ID } from "../../src/schema/values.ts";
import { bare, cirros, newImage, rootVolume, SERVER, small } from "../services/compute/servers.ts";
import { refusal, SHARE, shareConfig } from "../services/share/shares.ts";
import { uniqueName } from "../support/cloud.ts";
import { driver, UNKNOWN } from "../support/driver.ts";

const VOLUME = "blockstorage_volume_v3";
const NOWHERE = "00000000-0000-4000-8000-000000000000";
const named = { name: "web", image_name: "cirros", flavor_name: "m1.tiny", network_mode: "none" };
const anew = { user_data: "another!" };
const share = shareConfig();

/** An object, as the next run meets it. */
async function existing(type, config) {
  const made = await (await driver()).create(type, config);
  const d = await driver();
  return { d, it: made.in(d) };
}

describe.each([
  ["an image", SERVER, named, { image_name: "ciros" }, /image_name.*Did you mean "cirros"/s],
  ["an image id", SERVER, small, { image_id: NOWHERE }, /No image matches/],
  ["a flavor", SERVER, named, { ...anew, flavor_name: "m1.tiyn" }, /Did you mean "m1.tiny"/],
  ["a key pair", SERVER, small, { key_pair: "nobody" }, /No key pair matches/],
  ["a network", SERVER, small, { ...anew, network: [{ name: "pubilc" }] }, /Did you mean "public"/],
  ["a port", SERVER, small, { ...anew, network: [{ port: NOWHERE }] }, /No port matches/],
  ["a group", SERVER, small, { ...anew, security_groups: ["defualt"] }, /Did you mean "default"/],
  ["a server group", SERVER, small, { scheduler_hints: [{ group: NOWHERE }] }, /No server group matches/],
  ["a server's zone", SERVER, small, { availability_zone: "nvoa" }, /Did you mean "nova"/],
  ["a disk's image", SERVER, small, { block_device: [{ ...rootVolume, uuid: NOWHERE }] }, /No image matches/],
  ["a disk's type", SERVER, small, { block_device: [{ ...rootVolume, volume_type: "x" }] }, /No volume type/],
  ["a volume's image", VOLUME, { size: 1 }, { image_id: NOWHERE }, /No image matches/],
  ["a volume's type", VOLUME, { size: 1 }, { image_id: cirros, volume_type: "x" }, /No volume type/],
  ["a volume's zone", VOLUME, { size: 1 }, { availability_zone: "nvoa" }, /Did you mean "nova"/],
  ["a snapshot", VOLUME, { size: 1 }, { snapshot_id: NOWHERE }, /No snapshot matches/],
  ["a share's type", SHARE, share, { share_type: "serverles" }, /Did you mean "serverless"/],
])("%s that does not exist", (_, type, config, edit, message) => {
  test("fails a replacement before any write, and is a warning for a create", async () => {
    const { d, it } = await existing(type, config);
    expect((await it.tryApply({ ...config, ...edit })).errors).toEqual([expect.stringMatching(message)]);
    const { errors, warnings } = await d.resource(type).tryPlan({ ...config, ...edit });
    expect([errors, warnings, d.writes()]).toEqual([[], [expect.stringMatching(message)], []]);
  });
});

test("an unchanged name that is gone fails a replacement too", async () => {
  const key = await (await driver()).create("compute_keypair_v2", { name: uniqueName() });
  const { it } = await existing(SERVER, { ...small, key_pair: key.id });
  await key.destroy();
  await it.settles({ ...small, key_pair: it.state.key_pair });
  expect((await it.tryPlan({ ...small, key_pair: it.state.key_pair, ...anew })).errors.join()).toMatch(/No key pair/);
});

test.for(["before", "just after"])("what the same plan creates %s counts as there", async (when) => {
  const { d, it } = await existing(SERVER, small);
  const name = uniqueName();
  const planKey = () => d.resource("compute_keypair_v2").plan({ name });
  if (when === "before") await planKey();
  else d.inject({ path: /os-keypairs$/, times: 1, after: planKey });
  expect(await it.plan({ ...small, key_pair: name })).toMatchObject({ action: "replace", warnings: [] });
});

test("a look-up that is forbidden warns, and one that fails stops the replacement", async () => {
  const { d, it } = await existing(SERVER, small);
  const lift = d.inject({
    service: "image",
    respond: { status: 403, body: { message: "No.", code: 403, title: "Forbidden" } },
  });
  expect(await it.plan({ ...small, ...anew })).toMatchObject({
    action: "replace",
    warnings: [expect.stringContaining("Cannot check")],
  });
  lift();
  d.inject({ path: /os-keypairs$/, respond: refusal(500, "computeFault", "Broken.") });
  expect((await it.tryPlan({ ...small, key_pair: "k" })).errors.join()).toContain("Cannot check key_pair");
});

test("look-ups are shared, and a plan with no replacement makes none", async () => {
  const { d, it } = await existing(SERVER, named);
  const lookUps = () => d.requests().filter(({ path }) => /\/(images|flavors)/.test(path));
  await it.settles(named);
  await it.plan({ ...named, name: "renamed" });
  expect(lookUps()).toEqual([]);
  await Promise.all([1, 2, 3].map(() => d.resource(SERVER).plan(named)));
  expect(lookUps()).toHaveLength(2);
});

describe.each([
  ["a server's image", SERVER, (image_id) => ({ ...bare, image_id })],
  ["a boot disk's image", SERVER, (uuid) => ({ ...bare, block_device: [{ ...rootVolume, uuid }] })],
  ["a volume's image", VOLUME, (image_id) => ({ size: 1, image_id })],
])("%s", (_, type, config) => {
  test("that is merely unknown plans an update, which does nothing if it is the same", async () => {
    const { d, it } = await existing(type, config(cirros));
    const plan = await it.plan(config(UNKNOWN));
    expect(plan).toMatchObject({ action: "update", warnings: [expect.stringContaining("not known yet")] });
    await it.apply(config(cirros), plan);
    expect(d.writes()).toEqual([]);
    expect((await it.plan(config(await newImage(d)))).action).toBe("replace");
  });

  test("that this plan creates replaces it at once", async () => {
    const { it } = await existing(type, config(cirros));
    expect(await it.plan(config(NEW_ID))).toMatchObject({ action: "replace", warnings: [] });
  });
});

test.for([{ image_name: UNKNOWN }, { personality: [{ file: "/a", content: UNKNOWN }] }])(
  "what else would erase the root disk waits until it is known: %#",
  async (edit) => {
    const config = { ...named, personality: [{ file: "/a", content: "b" }] };
    expect((await (await existing(SERVER, config)).it.plan({ ...config, ...edit })).action).toBe("update");
  },
);
