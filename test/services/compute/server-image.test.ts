import { expect, test } from "vitest";
import { uniqueName } from "../../support/cloud.ts";
import { driver, UNKNOWN } from "../../support/driver.ts";
import {
  actions,
  bare,
  bootRequest,
  cirros,
  glance,
  newImage,
  rootVolume,
  SERVER,
  showServer,
  small,
} from "./servers.ts";

test.each(["renamed", "deleted"])(
  "an image that is %s, and whose name goes to another, plans nothing",
  async (fate) => {
    const d = await driver();
    const config = { ...bare, image_name: uniqueName() };
    const old = await newImage(d, config.image_name);
    const server = await d.create(SERVER, config);
    if (fate === "renamed") d.sandbox.patch("images", old, { name: "retired" });
    else await glance.delete(`images/${old}`);
    await newImage(d, config.image_name);
    const later = server.in(await driver());
    await later.settles(config);
    await later.updates({ ...config, name: "renamed" });
    expect(later.state.image_id).toBe(old);
    expect(actions(d)).toEqual([]);
  },
);

test("another image, or other files, plan a replacement", async () => {
  const d = await driver();
  const server = await d.create(SERVER, small);
  const personality = [{ file: "/etc/motd", content: "hi" }];
  for (const change of [
    { image_id: await newImage(d, "other") },
    { image_id: "", image_name: "other" },
    { personality },
  ]) {
    expect((await server.plan({ ...small, ...change })).action).toBe("replace");
  }
});

test("switching between the name and the id of one image plans nothing", async () => {
  const d = await driver();
  await (await d.create(SERVER, small)).settles({ ...bare, image_name: "cirros" });
  await (await d.create(SERVER, { ...bare, image_id: "", image_name: "cirros" })).settles(small);
});

test("a rebuild is opt-in, warns, and keeps the server", async () => {
  const d = await driver();
  const config = { ...bare, image_name: "cirros", rebuild_on_image_change: true };
  const server = await d.create(SERVER, config);
  const image_name = uniqueName();
  const id = await newImage(d, image_name);
  const { warnings } = await server.updates({ ...config, image_name });
  expect(warnings.join()).toMatch(/root disk will be erased/);
  expect((await showServer(server.id)).image.id).toBe(id);
  await server.updates({ ...config, image_name, personality: [{ file: "/etc/motd", content: "hi" }] });
  expect(d.writes().at(-1)?.body).toEqual({
    rebuild: { imageRef: id, personality: [{ path: "/etc/motd", contents: "aGk=" }] },
  });
});

test("an imported server is rebuilt too, and not replaced", async () => {
  const d = await driver();
  const imported = await d.import(SERVER, (await d.create(SERVER, small)).id);
  const config = { ...small, rebuild_on_image_change: true };
  await d.records(imported.in(d), config, "rebuild_on_image_change");
  const next = { ...config, image_id: await newImage(d) };
  const plan = await imported.plan({ ...config, image_id: UNKNOWN });
  expect([plan.action, (await imported.plan(next)).action]).toEqual(["update", "update"]);
  await imported.apply(next, plan);
  await imported.settles(next);
  expect(actions(d)).toEqual(["rebuild"]);
});

test.each([{ admin_pass: "kept" }, { admin_pass_wo: "kept", admin_pass_wo_version: 1 }])(
  "a rebuild keeps the administrator's password: %o",
  async (password) => {
    const d = await driver();
    const config = { ...small, ...password, rebuild_on_image_change: true };
    const server = await d.create(SERVER, config);
    const imageRef = await newImage(d);
    await server.updates({ ...config, image_id: imageRef });
    expect(d.writes().at(-1)?.body).toEqual({ rebuild: { imageRef, adminPass: "kept" } });
  },
);

test("opting in rebuilds nothing, nor does an image that turns out to be the same", async () => {
  const d = await driver();
  const image_id = await newImage(d);
  const server = await d.create(SERVER, { ...bare, image_id });
  const config = { ...bare, image_id, rebuild_on_image_change: true };
  await server.updates(config);
  await server.apply(config, await server.plan({ ...config, image_id: UNKNOWN }));
  const image_name = uniqueName();
  d.sandbox.patch("images", image_id, { name: image_name });
  await server.updates({ ...config, image_id: null, image_name });
  expect(actions(d)).toEqual([]);
});

test.each([{ image_id: cirros }, { image_name: "cirros" }])("an outside rebuild costs no disk: %o", async (image) => {
  const d = await driver();
  const server = await d.create(SERVER, { ...bare, ...image });
  const image_id = await newImage(d);
  d.sandbox.patch("servers", server.id, { image_id });
  await server.settles({ ...bare, ...image });
  expect(server.state.image_id).toBe(image_id);
  expect((await server.plan({ ...bare, ...image })).warnings.join()).toMatch(/someone has rebuilt/);
  await server.updates({ ...bare, ...image, name: "renamed", rebuild_on_image_change: true });
  await server.settles({ ...bare, image_id, name: "renamed", rebuild_on_image_change: true });
  expect(actions(d)).toEqual([]);
});

test("an image beside a boot volume is ignored", async () => {
  const d = await driver();
  const config = { ...small, block_device: [rootVolume], rebuild_on_image_change: true };
  const server = await d.create(SERVER, config);
  expect(bootRequest(d).body.server.imageRef).toBe("");
  await server.settles(config);
  await server.settles({ ...config, image_id: await newImage(d) });
});

test("the environment names the image and the flavor only where the configuration does not", async () => {
  const other = await newImage(await driver());
  const d = await driver({ env: { OS_IMAGE_ID: other, OS_FLAVOR_ID: "2" } });
  const plain = { ...bare, flavor_id: null };
  const named = await d.create(SERVER, { ...plain, image_name: "cirros", flavor_name: "m1.tiny" });
  expect(named.state).toMatchObject({ image_id: cirros, flavor_id: "1" });
  const server = await d.create(SERVER, plain);
  expect(server.state).toMatchObject({ image_id: other, flavor_id: "2" });
  const byName = await driver({ env: { OS_IMAGE_NAME: "cirros", OS_FLAVOR_NAME: "m1.tiny" } });
  await server.in(byName).settles(plain);
  expect((await byName.create(SERVER, plain)).state).toMatchObject({ image_id: cirros, flavor_id: "1" });
  const { errors } = await (await driver()).resource(SERVER).tryPlan(plain);
  expect(errors).toEqual([expect.stringContaining("OS_FLAVOR_ID"), expect.stringContaining("OS_IMAGE_ID")]);
});

test("two images of one name are an error that lists both", async () => {
  const d = await driver();
  const image_name = uniqueName();
  const ids = [await newImage(d, image_name), await newImage(d, image_name)];
  const { errors } = await d.resource(SERVER).tryApply({ ...bare, image_name });
  for (const id of ids) expect(errors.join()).toContain(id);
});

test("an image whose name holds a colon is found", async () => {
  const d = await driver();
  const config = { ...bare, image_name: `${uniqueName()}:24.04` };
  const id = await newImage(d, config.image_name);
  expect((await d.create(SERVER, config)).state.image_id).toBe(id);
});

test("a data source sees an image's new name within the run that made the server", async () => {
  const d = await driver();
  const image_id = await newImage(d, uniqueName());
  const { id } = await d.create(SERVER, { ...bare, image_name: undefined, image_id });
  d.sandbox.patch("images", image_id, { name: "renamed since" });
  expect((await d.data(SERVER, { id })).image_name).toBe("renamed since");
});
