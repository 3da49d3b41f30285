import { expect, onTestFinished, test } from "vitest";
import { becomes, make } from "../scenarios/volume/support.ts";
import { testCloud, uniqueName } from "../support/cloud.ts";
import { deleteAndWait } from "../support/objects/volume.ts";

const cloud = await testCloud();
const cinder = cloud.http("volume");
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

test("a snapshot is shown, filtered and renamed", async () => {
  const volume_id = await made("volume", { size: 1 });
  const name = uniqueName();
  const id = await make(cinder, "snapshot", { volume_id, name, description: " d ", metadata: { a: "1" }, force: true });
  const path = `snapshots/${id}`;
  onTestFinished(() => deleteAndWait(cinder, path));
  const plain = {
    id,
    name,
    description: "d",
    volume_id,
    status: "available",
    size: 1,
    metadata: { a: "1" },
    created_at: expect.any(String),
    updated_at: expect.any(String),
  };
  const detailed = {
    ...plain,
    "os-extended-snapshot-attributes:project_id": await cloud.projectId(),
    "os-extended-snapshot-attributes:progress": "100%",
  };
  expect(await cinder.get(path)).toEqual({ snapshot: detailed });
  expect(await cinder.get(`snapshots?name=${name}`)).toEqual({ snapshots: [plain] });
  expect(await cinder.get(`snapshots/detail?volume_id=${volume_id}&status=available`)).toEqual({
    snapshots: [detailed],
  });
  const count = async (query, version) =>
    (await cinder.request("GET", `snapshots?volume_id=${volume_id}&${query}`, undefined, at(version))).body.snapshots
      .length;
  expect(await count("status=error", "3.0")).toBe(0);
  expect(await count("metadata={'a':'2'}", "3.21")).toBe(1);
  expect(await count("metadata={'a':'2'}", "3.22")).toBe(0);
  expect(await count("metadata={'a':'1'}", "3.22")).toBe(1);

  expect(await cinder.put(path, { snapshot: { name: " new " } })).toEqual({ snapshot: { ...plain, name: "new" } });
  await cinder.put(path, { snapshot: { description: null } });
  expect((await cinder.get(path)).snapshot).toMatchObject({ name: "new", description: null });
  expect(await answer("PUT", path, { snapshot: {} })).toBe("400 badRequest");
  expect(await answer("PUT", path, { snapshot: { name, metadata: {} } })).toBe("400 badRequest");
  expect(await answer("POST", "snapshots", { snapshot: { volume_id, force: false } }, at("3.66"))).toBe(
    (await cloud.has("volume:3.66")) ? "400 badRequest" : "406 computeFault",
  );
  expect(await answer("POST", "snapshots", { snapshot: { volume_id: crypto.randomUUID() } })).toBe("404 itemNotFound");
});

test("a snapshot's metadata is merged, replaced and changed by key", async () => {
  const volume_id = await made("volume", { size: 1 });
  const path = `snapshots/${await made("snapshot", { volume_id, metadata: { a: "1" } })}/metadata`;
  expect(await cinder.post(path, { metadata: { "b!": "2" } })).toEqual({ metadata: { a: "1", "b!": "2" } });
  expect(await cinder.put(path, { metadata: { c: "3" } })).toEqual({ metadata: { c: "3" } });
  expect(await cinder.put(`${path}/d`, { meta: { d: "4" } })).toEqual({ meta: { d: "4" } });
  expect(await cinder.get(`${path}/d`)).toEqual({ meta: { d: "4" } });
  expect(await answer("PUT", `${path}/d`, { meta: { e: "5" } })).toBe("400 badRequest");
  expect(await answer("POST", path, { metadata: { e: "x".repeat(256) } })).toBe("413 overLimit");
  expect(await answer("DELETE", `${path}/c`)).toBe("200");
  expect(await answer("DELETE", `${path}/c`)).toBe("404 itemNotFound");
  expect(await cinder.get(path)).toEqual({ metadata: { d: "4" } });
  await cinder.put(path, { metadata: {} });
  expect(await cinder.get(path)).toEqual({ metadata: {} });
});

test.skipIf(await cloud.lacks(["admin"]))("only an admin sees private types, all extra specs and QoS", async () => {
  const admin = cloud.http("volume", "admin");
  const extra_specs = { multiattach: "<is> True", volume_backend_name: "fast" };
  const makeType = async (isPublic) => {
    const volume_type = { name: uniqueName(), extra_specs, "os-volume-type-access:is_public": isPublic };
    const { id } = (await admin.post("types", { volume_type })).volume_type;
    onTestFinished(async () => void (await admin.request("DELETE", `types/${id}`)));
    return { id, description: null, is_public: isPublic, ...volume_type };
  };
  const [open, hidden] = [await makeType(true), await makeType(false)];
  const listed = async (http, query) =>
    (await http.get(`types${query}`)).volume_types
      .map(({ id }) => id)
      .filter((id) => id === open.id || id === hidden.id)
      .sort();
  expect(await listed(admin, "")).toEqual([open.id]);
  expect(await listed(admin, "?is_public=false")).toEqual([hidden.id]);
  expect(await listed(admin, "?is_public=None")).toEqual([open.id, hidden.id].sort());
  expect(await listed(admin, `?is_public=None&name=${hidden.name}`)).toEqual([hidden.id]);
  expect(await listed(cinder, `?is_public=false&name=${hidden.name}`)).toEqual([open.id]);
  expect((await admin.request("GET", "types?is_public=maybe")).status).toBe(400);
  expect(await admin.get(`types/${hidden.id}`)).toEqual({ volume_type: { ...hidden, qos_specs_id: null } });
  expect(await cinder.get(`types/${open.id}`)).toEqual({
    volume_type: { ...open, extra_specs: cloud.isOld ? undefined : { multiattach: "<is> True" } },
  });
  expect(await answer("GET", `types/${hidden.id}`)).toBe("404 itemNotFound");
  expect(await answer("POST", "volumes", { volume: { size: 1, volume_type: hidden.name } })).toBe("404 itemNotFound");
});

test.skipIf(await cloud.lacks(["admin"]))("all_tenants is a flag that can be off", async () => {
  const name = uniqueName();
  const id = await made("volume", { size: 1, name });
  const listed = async (flag) =>
    (await cloud.http("volume", "admin").get(`volumes?name=${name}&all_tenants=${flag}`)).volumes.map(
      (each) => each.id,
    );
  expect([await listed("true"), await listed("false")]).toEqual([[id], []]);
});
