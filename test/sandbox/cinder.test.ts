import { expect, onTestFinished, test } from "vitest";
import { becomes, make } from "../scenarios/volume/support.ts";
import { testCloud, uniqueName } from "../support/cloud.ts";
import { deleteAndWait } from "../support/objects/volume.ts";

const cinder = (await testCloud()).http("volume");
const at = (version) => ({ "openstack-api-version": `volume ${version}` });

async function answer(method, path, body?, headers?) {
  const reply = await cinder.request(method, path, body, headers);
  return reply.status < 300 ? `${reply.status}` : `${reply.status} ${Object.keys(reply.body)}`;
}

async function made(kind, body) {
  const id = await make(cinder, kind, body);
  onTestFinished(() => deleteAndWait(cinder, `${kind}s/${id}`));
  return id;
}

test("bad requests are refused", async () => {
  const create = (volume) => answer("POST", "volumes", { volume });
  expect(await create({ size: 0 })).toBe("400 badRequest");
  expect(await create({ size: 1, availability_zone: "nowhere" })).toBe("400 badRequest");
  expect(await create({ size: 1, volume_type: "none-such" })).toBe("404 itemNotFound");
  expect(await create({ size: 1, imageRef: crypto.randomUUID() })).toBe("400 badRequest");
  expect(await answer("GET", "volumes/none-such")).toBe("404 itemNotFound");
  expect(await answer("GET", "volumes", undefined, at("3.99"))).toBe("406 computeFault");
  expect(await answer("GET", "volumes?colour=red")).toBe("200");
  expect(await answer("GET", "volumes?colour=red", undefined, at("3.31"))).toBe("400 badRequest");
  expect(await answer("POST", "types", { volume_type: { name: uniqueName() } })).toBe("403 forbidden");
});

test("a volume only grows, merges metadata, and is held by its snapshot", async () => {
  const id = await made("volume", { size: 1, metadata: { a: "1" } });
  const path = `volumes/${id}`;
  expect(await answer("POST", `${path}/action`, { "os-extend": { new_size: 1 } })).toBe("400 badRequest");
  expect(await answer("POST", `${path}/action`, { "os-retype": { new_type: "__DEFAULT__" } })).toBe("400 badRequest");
  expect(await answer("POST", `${path}/action`, { "os-extend": { new_size: 2 } })).toBe("202");
  await becomes(cinder, "volume", id, "available");
  await cinder.post(`${path}/metadata`, { metadata: { b: "2" } });
  expect((await cinder.get(path)).volume).toMatchObject({ size: 2, bootable: "false", metadata: { a: "1", b: "2" } });
  expect(await cinder.put(`${path}/metadata`, { metadata: { c: "3" } })).toEqual({ metadata: { c: "3" } });
  const snapshot_id = await made("snapshot", { volume_id: id });
  expect(await answer("DELETE", path)).toBe("400 badRequest");
  expect(await answer("POST", "volumes", { volume: { size: 1, snapshot_id } })).toBe("400 badRequest");
});

test("lists come in pages", async () => {
  const name = uniqueName();
  const ids = [await made("volume", { name, size: 1 }), await made("volume", { name, size: 1 })];
  const first = await cinder.get(`volumes/detail?name=${name}&limit=1`);
  const marker = new URL(first.volumes_links[0].href).searchParams.get("marker");
  const rest = await cinder.get(`volumes/detail?name=${name}&marker=${marker}`);
  expect([...first.volumes, ...rest.volumes].map(({ id }) => id).sort()).toEqual(ids.sort());
  expect(rest.volumes_links).toBeUndefined();
});
