import { createHash, createHmac } from "node:crypto";
import { expect, onTestFinished, test } from "vitest";
import { testCloud, uniqueName } from "../support/cloud.ts";
import { type Env, logIn } from "../support/http.ts";
import { headersOf, removeContainer } from "../support/objects/object-store.ts";

const cloud = await testCloud();
const swift = cloud.http("object-store");
// Ceph differs from Swift in statuses, limits and versions.
const onSwift = test.skipIf(cloud.hasCeph || (await cloud.lacks(["object-store"])));

const md5 = (text: string) => createHash("md5").update(text).digest("hex");
const status = async (method, path, headers?: Env, body?) => (await swift.request(method, path, body, headers)).status;
/** The client sends JSON, so a number is stored as its digits. */
const upload = (path, digits: number, headers: Env = {}) =>
  swift.request("PUT", path, digits, { "content-type": "text/plain", ...headers });
const names = async (path) => (await swift.request("GET", path)).body.map((each) => each.name ?? each.subdir);
const urlOf = async (path) => `${(await logIn(cloud.env())).endpoint("object-store")}/${path}`;

async function container(headers: Env = {}) {
  const name = uniqueName();
  expect(await status("PUT", name, headers)).toBe(201);
  onTestFinished(() => removeContainer(swift, name));
  return name;
}

onSwift("a container merges its metadata, and lists its objects by prefix, folder and page", async () => {
  const box = await container({ "x-container-meta-a": "1", "x-container-meta-b": "2" });
  expect(await status("PUT", box, { "x-container-meta-c": "3", "x-remove-container-meta-a": "x" })).toBe(202);
  expect(await status("POST", box, { "x-container-meta-long": "x".repeat(257) })).toBe(400);
  expect(await status("PUT", `${box}-other`, { "x-storage-policy": "none" })).toBe(400);
  expect(await status("GET", box, { accept: "text/plain" })).toBe(204);
  for (const name of ["b", "a/2", "a/1", "C"]) await upload(`${box}/${name}`, 12);

  const headers = await headersOf(swift, box);
  expect(headers).toMatchObject({ "x-container-meta-b": "2", "x-container-meta-c": "3" });
  expect(headers).toMatchObject({ "x-container-object-count": "4", "x-container-bytes-used": "8" });
  expect(headers).not.toHaveProperty("x-container-meta-a");
  expect(await names(`?prefix=${box}`)).toEqual([box]);
  expect(await names(`${box}?delimiter=/`)).toEqual(["C", "a/", "b"]);
  expect(await names(`${box}?marker=C&limit=2`)).toEqual(["a/1", "a/2"]);
  expect(await names(`${box}?prefix=a/&reverse=true`)).toEqual(["a/2", "a/1"]);
  expect(await status("GET", `${box}?limit=10001`)).toBe(412);
  expect(await status("DELETE", box)).toBe(409);
});

onSwift("an object is checked against its ETag, copied with its metadata, and loses it in a POST", async () => {
  const box = await container();
  const [path, copy] = [`${box}/a`, `${box}/b.json`];
  expect((await upload(`${box}-none/a`, 1)).status).toBe(404);
  expect((await upload(path, 1, { etag: md5("2") })).status).toBe(422);
  expect((await upload(path, 1, { "x-delete-at": "1000000000" })).status).toBe(400);
  const kept = { "x-object-meta-a": "1", "content-disposition": "inline", "x-delete-at": "4070908800" };
  expect(await upload(path, 1, kept)).toMatchObject({ status: 201, headers: { etag: md5("1") } });
  expect((await upload(path, 2, { "if-none-match": "*" })).status).toBe(412);

  await swift.put(copy, undefined, { "x-copy-from": path, "x-object-meta-b": "2" });
  const copied = { ...kept, "x-object-meta-b": "2", "content-type": "text/plain", "content-length": "1" };
  expect(await headersOf(swift, copy)).toMatchObject(copied);
  expect(await status("POST", copy, { "x-object-meta-c": "3" })).toBe(202);
  const after = await headersOf(swift, copy);
  expect(Object.keys({ ...copied, "x-object-meta-c": "" }).filter((name) => name in after)).toEqual([
    "content-type",
    "content-length",
    "x-object-meta-c",
  ]);
  await upload(copy, 1, { "x-detect-content-type": "true" });
  expect((await headersOf(swift, copy))["content-type"]).toBe("application/json");

  await upload(path, 1, { "x-delete-after": "2" });
  await expect.poll(() => status("GET", path), { interval: 250 }).toBe(404);
  // A real Swift lists it until it is deleted.
  await swift.delete(path);
});

onSwift("access lists and signed URLs let others in", async () => {
  const box = await container({ "x-container-meta-temp-url-key": "key" });
  await upload(`${box}/a`, 1);
  const [listUrl, url] = [await urlOf(box), await urlOf(`${box}/a`)];
  const anonymous = async (at) => (await swift.anonymous(at)).status;
  const signed = (key, expires) => {
    const text = `GET\n${expires}\n${url.slice(url.indexOf("/v1/"))}`;
    return `${url}?temp_url_sig=${createHmac("sha256", key).update(text).digest("hex")}&temp_url_expires=${expires}`;
  };
  const tries = [url, signed("key", 4070908800), signed("other", 4070908800), signed("key", 1000)];
  expect(await Promise.all(tries.map(anonymous))).toEqual([401, 200, 401, 401]);

  expect(await status("POST", box, { "x-container-write": ".r:*" })).toBe(400);
  await swift.post(box, undefined, { "x-container-read": " .referrer : * , a:b" });
  expect((await headersOf(swift, box))["x-container-read"]).toBe(".r:*,a:b");
  expect([await anonymous(url), await anonymous(listUrl)]).toEqual([200, 401]);
  await swift.post(box, undefined, { "x-container-read": ".r:*,.rlistings" });
  const listed = await swift.anonymous(listUrl);
  expect(listed.body).toMatchObject([{ name: "a" }]);
  expect(listed.headers).not.toHaveProperty("x-container-meta-temp-url-key");
});

onSwift("versions stay behind a delete marker, or in another container", async (context) => {
  if (await cloud.lacks(["swift:object_versioning"])) context.skip();
  const [box, archive] = [await container({ "x-versions-enabled": "true" }), await container()];
  const first = (await upload(`${box}/a`, 1)).headers["x-object-version-id"];
  await upload(`${box}/a`, 22);
  await swift.delete(`${box}/a`);
  expect((await swift.get(`${box}?versions`)).map(({ bytes, is_latest }) => [bytes, is_latest])).toEqual([
    [0, true],
    [2, false],
    [1, false],
  ]);
  expect(await swift.get(`${box}/a?version-id=${first}`)).toBe("1");
  expect([await status("GET", `${box}/a`), await status("DELETE", box)]).toEqual([404, 409]);

  const legacy = await container({ "x-versions-location": archive });
  expect(await status("POST", legacy, { "x-versions-enabled": "true" })).toBe(400);
  for (const digits of [1, 2]) await upload(`${legacy}/a`, digits);
  expect(await names(archive)).toEqual([expect.stringMatching(/^001a\/\d+\.\d{5}$/)]);
  await swift.delete(`${legacy}/a`);
  expect([await swift.get(`${legacy}/a`), await names(archive)]).toEqual(["1", []]);
});

onSwift("a large object joins its segments", async () => {
  const box = await container();
  for (const digits of [1, 23]) await upload(`${box}/part/${digits}`, digits);
  const text = { "content-type": "text/plain" };
  const manifest = (etag) => [{ path: `/${box}/part/1`, etag }, { path: `/${box}/part/23` }];
  expect(await status("PUT", `${box}/static?multipart-manifest=put`, text, manifest(md5("2")))).toBe(400);
  await swift.put(`${box}/static?multipart-manifest=put`, manifest(md5("1")), text);
  await swift.put(`${box}/dynamic`, undefined, { ...text, "x-object-manifest": `${box}/part/` });
  const whole = { body: "123", headers: { etag: `"${md5(md5("1") + md5("23"))}"` } };
  for (const name of ["static", "dynamic"]) expect(await swift.request("GET", `${box}/${name}`)).toMatchObject(whole);
  await swift.delete(`${box}/part/1`);
  expect(await status("GET", `${box}/static`)).toBe(409);
});

test.runIf(cloud.sandbox)("the sandbox refuses an object above the size that /info states", async () => {
  const box = await container();
  const { body } = await swift.anonymous((await urlOf("")).replace(/\/v1\/.*/, "/info"));
  // JSON adds two quotes.
  const ofSize = (size) => status("PUT", `${box}/a`, {}, "x".repeat(size - 2));
  expect([await ofSize(body.swift.max_file_size + 1), await ofSize(2 ** 21)]).toEqual([413, 201]);
});
