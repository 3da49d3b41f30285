import { randomUUID } from "node:crypto";
import { fetch } from "undici";
import { expect, onTestFinished, test } from "vitest";
import { DISK, md5, PATCH, serve } from "../scenarios/image/support.ts";
import { testCloud, uniqueName } from "../support/cloud.ts";
import { logIn } from "../support/http.ts";

const cloud = await testCloud();
const http = cloud.http("image", "demo");
const status = async (method, path, body?, headers?) => (await http.request(method, path, body, headers)).status;

async function make(fields = {}) {
  const image = await http.post("images", { disk_format: "raw", container_format: "bare", ...fields });
  onTestFinished(() => http.delete(`images/${image.id}`));
  return { ...image, path: `images/${image.id}` };
}

async function upload(path) {
  const { endpoint, token, dispatcher } = await logIn(cloud.env("demo"));
  const headers = { "x-auth-token": token, "content-type": "application/octet-stream" };
  return (await fetch(`${endpoint("image")}/${path}/file`, { method: "PUT", headers, body: DISK, dispatcher })).status;
}

test("Glance takes an image's data once, in the format that it claims", async () => {
  const image = await make();
  expect(image).toMatchObject({ status: "queued", visibility: "shared", size: null, name: null, tags: [] });
  expect([await upload(image.path), await upload(image.path)]).toEqual([204, 409]);
  expect(await http.get(image.path)).toMatchObject({ status: "active", size: DISK.length, checksum: md5(DISK) });
  const { path } = await make({ disk_format: "qcow2" });
  expect([await upload(path), (await http.get(path)).status]).toEqual(cloud.isOld ? [204, "active"] : [415, "queued"]);
});

test("Glance refuses bad images, and an id that was ever used", async () => {
  const id = randomUUID();
  await http.delete((await make({ id })).path);
  const bodies = [{ id }, { visibility: "public" }, { status: "active" }, { disk_format: "zip" }, { count: 1 }];
  expect(await Promise.all(bodies.map((body) => status("POST", "images", body)))).toEqual([409, 403, 403, 400, 400]);
});

test("Glance applies a JSON patch wholly or not at all", async () => {
  const { path } = await make({ a: "1" });
  const patch = (...changes) =>
    status(
      "PATCH",
      path,
      changes.map(([op, key, value]) => ({ op, path: `/${key}`, value })),
      PATCH,
    );
  expect(await patch(["add", "a", "2"], ["add", "b~1c", "3"], ["replace", "protected", true])).toBe(200);
  expect(await status("DELETE", path)).toBe(403);
  expect(await patch(["replace", "protected", false])).toBe(200);
  expect(await patch(["add", "a", "4"], ["remove", "none"])).toBe(409);
  expect([await patch(["remove", "name"]), await patch(["add", "size", 1])]).toEqual([403, 403]);
  expect([await status("PATCH", path, []), await status("PUT", `${path}/tags/t`)]).toEqual([415, 204]);
  expect(await http.get(path)).toMatchObject({ a: "2", "b/c": "3", tags: ["t"] });
});

test("Glance filters, sorts and pages a list", async () => {
  const tag = uniqueName();
  for (const name of ["b", "a:1", "c"]) await make({ name, tags: [tag], os_hidden: name === "c" });
  const names = async (query) => (await http.get(`images?tag=${tag}&${query}`)).images.map(({ name }) => name);
  const queries = ["sort=name:asc", "sort=name", "os_hidden=true", "name=eq:a:1", "name=in:b,z", "unknown=1"];
  expect(await Promise.all(queries.map(names))).toEqual([["a:1", "b"], ["b", "a:1"], ["c"], ["a:1"], ["b"], []]);
  const { next } = await http.get(`images?tag=${tag}&sort=name:asc&limit=1`);
  expect((await http.get(next.replace("/v2/", ""))).images).toMatchObject([{ name: "b" }]);
  for (const query of ["name=a:1", "sort=owner", `marker=${randomUUID()}`]) {
    expect(await status("GET", `images?${query}`), query).toBe(400);
  }
});

test("Glance puts an image back in the queue when its web download fails", async () => {
  const origin = await serve((_, reply) => reply.writeHead(404).end());
  const { path } = await make();
  expect((await http.get("info/import"))["import-methods"].value).toContain("web-download");
  const start = (uri) => status("POST", `${path}/import`, { method: { name: "web-download", uri } });
  expect([await start(origin.replace("http", "ftp")), await start(`${origin}/disk`)]).toEqual([400, 202]);
  const patiently = { timeout: 30_000 };
  await expect
    .poll(() => http.get(path), patiently)
    .toMatchObject({ status: "queued", os_glance_failed_import: cloud.isOld ? "" : "file" });
  if (!(await cloud.has("image:2.12"))) return;
  await expect
    .poll(async () => (await http.get(`${path}/tasks`)).tasks[0].message, patiently)
    .toBe("Task failed due to Internal Error");
});
