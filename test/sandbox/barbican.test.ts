import { expect, onTestFinished, test } from "vitest";
import { testCloud, uniqueName } from "../support/cloud.ts";

const cloud = await testCloud();
const barbican = cloud.http("key-manager");
const onBarbican = test.skipIf(await cloud.lacks(["key-manager"]));

const pathOf = (ref: string) => ref.split("/").slice(-2).join("/");
const status = async (method, path, body?, headers?) => (await barbican.request(method, path, body, headers)).status;
const text = { payload: "words", payload_content_type: "text/plain" };

function own(ref: string) {
  onTestFinished(() => barbican.delete(pathOf(ref)));
  return { ref, path: pathOf(ref) };
}

const create = async (kind, body) => own((await barbican.post(`${kind}s`, body))[`${kind}_ref`]);

onBarbican("a secret takes one payload, and keeps metadata under lower-case keys", async () => {
  for (const wrong of [
    { payload: "words" },
    { ...text, payload: "" },
    { ...text, payload_content_type: "application/octet-stream" },
    { expiration: "2001-01-01T00:00:00Z" },
    { secret_type: "other" },
  ])
    expect([wrong, await status("POST", "secrets", wrong)]).toEqual([wrong, 400]);
  // Victoria takes a payload of this size.
  if (!cloud.isOld) expect(await status("POST", "secrets", { ...text, payload: "x".repeat(20_001) })).toBe(413);

  const { path } = await create("secret", { expiration: "2090-01-31T14:00:00+02:00" });
  expect(await barbican.get(path)).toMatchObject({ secret_type: "opaque", expiration: "2090-01-31T12:00:00" });
  const read = (accept) => barbican.request("GET", `${path}/payload`, undefined, { accept });
  expect((await read("text/plain")).status).toBe(404);
  const put = () => status("PUT", path, 12, { "content-type": "text/plain" });
  expect([await put(), await put()]).toEqual([204, 409]);
  expect([(await read("text/plain")).body, (await read("application/json")).status]).toEqual(["12", 406]);

  await barbican.put(`${path}/metadata`, { metadata: { One: "1", two: "2" } });
  expect(await status("POST", `${path}/metadata`, { key: "one", value: "again" })).toBe(409);
  expect(await status("PUT", `${path}/metadata/none`, { key: "none", value: "0" })).toBe(404);
  await barbican.put(`${path}/metadata/two`, { key: "two", value: "3" });
  expect(await barbican.get(`${path}/metadata`)).toEqual({ metadata: { one: "1", two: "3" } });
});

onBarbican("secrets are filtered, sorted and paged", async () => {
  const name = uniqueName();
  await create("secret", { name: `${name}-a`, algorithm: "aes", bit_length: 128 });
  await create("secret", { name: `${name}-b`, expiration: "2090-01-01T00:00:00Z" });
  const list = async (query) => (await barbican.request("GET", `secrets?name=${name}%25&${query}`)).body;
  const found = async (query) => (await list(query)).secrets.map((each) => each.name.at(-1));
  expect(await found("alg=AES&bits=128")).toEqual(["a"]);
  expect(await found("expiration=gt:2089-01-01T00:00:00,lte:2090-01-01T00:00:00")).toEqual(["b"]);
  expect(await found("sort=name:desc")).toEqual(["b", "a"]);
  expect(await found("sort=name&offset=1")).toEqual(["b"]);
  expect(await list("limit=1")).toMatchObject({ total: 2, next: expect.stringContaining("offset=1") });
});

onBarbican("another project reads a payload only through its access list", async (context) => {
  if (cloud.isOld || (await cloud.lacks(["admin"]))) context.skip();
  const { path } = await create("secret", text);
  const other = async (below, accept = "application/json") =>
    (await cloud.http("key-manager", "admin").request("GET", path + below, undefined, { accept })).status;
  expect(await barbican.get(`${path}/acl`)).toEqual({ read: { "project-access": true } });
  expect([await other(""), await other("/payload", "text/plain")]).toEqual([200, 403]);
  const users = [(await cloud.http("identity", "admin").ownToken()).token.user.id];
  await barbican.put(`${path}/acl`, { read: { users } });
  await barbican.request("PATCH", `${path}/acl`, { read: { "project-access": false } });
  expect((await barbican.get(`${path}/acl`)).read).toMatchObject({ users, "project-access": false });
  expect([await other("/payload", "text/plain"), await other("/acl")]).toEqual([200, 403]);
});

onBarbican("a container holds secrets by name, and loses one that is deleted", async () => {
  const secret = await create("secret", text);
  const member = { name: "one", secret_ref: secret.ref };
  expect(await status("POST", "containers", { type: "certificate", secret_refs: [member] })).toBe(400);
  const { path } = await create("container", { type: "generic", secret_refs: [member] });
  expect(await status("POST", `${path}/secrets`, member)).toBe(409);
  expect(await status("POST", `${path}/secrets`, { ...member, name: "two" })).toBe(201);
  expect(await status("DELETE", `${path}/secrets`, member)).toBe(204);
  expect((await barbican.get(path)).secret_refs).toEqual([{ ...member, name: "two" }]);
  expect(await status("POST", `${path}/secrets`, member)).toBe(500);
  await barbican.delete(secret.path);
  expect((await barbican.get(path)).secret_refs).toEqual([]);
});

onBarbican("an order makes a key or a pair, which outlives it", async () => {
  expect(await status("POST", "orders", { type: "key", meta: { algorithm: "aes" } })).toBe(400);
  const order = await create("order", { type: "key", meta: { algorithm: "aes", bit_length: 256 } });
  const key = own((await barbican.get(order.path)).secret_ref);
  await barbican.delete(order.path);
  expect(await barbican.get(key.path)).toMatchObject({ secret_type: "symmetric", bit_length: 256 });

  const pair = await create("order", { type: "asymmetric", meta: { algorithm: "rsa", bit_length: 1024 } });
  const { secret_refs } = await barbican.get(own((await barbican.get(pair.path)).container_ref).path);
  const paths = Object.fromEntries(secret_refs.map(({ name, secret_ref }) => [name, own(secret_ref).path]));
  const pem = await barbican.get(`${paths.public_key}/payload`, { accept: "application/octet-stream" });
  expect([Object.keys(paths).sort(), pem]).toEqual([
    ["private_key", "public_key"],
    expect.stringContaining("PUBLIC KEY"),
  ]);
});
