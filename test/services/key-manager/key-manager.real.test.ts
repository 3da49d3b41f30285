import { expect, onTestFinished, test } from "vitest";
import { setUp } from "../../support/real.ts";

const [SECRET, CONTAINER] = ["keymanager_secret_v1", "keymanager_container_v1"];

async function setUpKeys(context) {
  const made = await setUp(context, ["key-manager"]);
  const http = made.cloud.http("key-manager");
  return { ...made, http, stored: (id, accept = "text/plain") => http.get(`secrets/${id}/payload`, { accept }) };
}

test("a write-only payload stays out of the state, and a new version replaces the secret", async (context) => {
  const { run, create, stored, name } = await setUpKeys(context);
  const base = { name, payload_content_type: "text/plain" };
  const secret = await create(SECRET, { ...base, payload: "first-value" });
  const hidden = { ...base, payload_wo: "first-value", payload_wo_version: 1 };
  expect((await secret.plan({ ...hidden, payload_wo: "other" })).action).toBe("replace");
  for (const each of [secret, await run.import(SECRET, secret.id)]) {
    await each.updates(hidden);
    expect(JSON.stringify(each.state)).not.toContain("first-value");
    await each.settles({ ...hidden, payload_wo: "second-value" });
    expect((await each.plan({ ...hidden, payload_wo_version: 2 })).action).toBe("replace");
  }
  const next = { ...base, payload_wo: "second-value", payload_wo_version: 2 };
  await secret.apply(next);
  await secret.settles(next);
  expect(await stored(secret.id)).toBe("second-value");
  expect(JSON.stringify(secret.state)).not.toContain("second-value");
});

test.for([
  ["text/plain; charset=utf-8", undefined],
  ["application/octet-stream", "binary"],
  ["application/pkcs8", undefined],
] as const)("a payload of the type %s settles", async ([type, encoding], context) => {
  const { run, create, stored, name } = await setUpKeys(context);
  const config = {
    name,
    payload: " some bytes\n",
    payload_content_type: type,
    payload_content_encoding: encoding,
    expiration: "2090-01-31T14:00:00+02:00",
  };
  const secret = await create(SECRET, config);
  expect(await stored(secret.id, type.split(";")[0])).toBe(config.payload);
  const imported = await run.import(SECRET, secret.id);
  expect(imported.state.expiration).toBe("2090-01-31T12:00:00Z");
  expect((await imported.updates(config)).changed).toContain("payload");
});

test("an import reads no payload, and its first apply refuses another", async (context) => {
  const { run, create, stored, name } = await setUpKeys(context);
  const base = { name, payload_content_type: "text/plain" };
  const { id } = await create(SECRET, { ...base, payload: "the-value" });
  const forms = [(payload) => ({ payload }), (payload_wo) => ({ payload_wo, payload_wo_version: 1 })];
  for (const form of forms) {
    const imported = await run.import(SECRET, id);
    await imported.settles(base);
    const { errors } = await imported.tryApply({ ...base, ...form("a-mistake") });
    expect(errors).toEqual([expect.stringMatching(/holds another payload.*-replace/s)]);
    expect(JSON.stringify([imported.state, errors])).not.toMatch(/the-value|a-mistake/);
    await imported.updates({ ...base, ...form("the-value") });
  }
  expect(await stored(id)).toBe("the-value");
});

test("dropping a write-only payload keeps the secret, and does not read it", async (context) => {
  const { create, name } = await setUpKeys(context);
  const base = { name, payload_content_type: "application/octet-stream", payload_content_encoding: "base64" };
  const hidden = { ...base, payload_wo: "AP8BAg==", payload_wo_version: 1 };
  const secret = await create(SECRET, hidden);
  await secret.updates(base);
  expect(secret.state.payload).toBeNull();
  await secret.updates(hidden);
});

test("an empty secret is replaced by one with a payload, also after an import", async (context) => {
  const { run, create, name } = await setUpKeys(context);
  const secret = await create(SECRET, { name });
  for (const each of [secret, await run.import(SECRET, secret.id)]) {
    expect((await each.plan({ name, payload: "value", payload_content_type: "text/plain" })).action).toBe("replace");
  }
});

test("an access list settles in each of its forms, and shares a secret with its users", async (context) => {
  const { run, create, http, name } = await setUpKeys(context);
  const { user_id } = await run.data("identity_auth_scope_v3", { name });
  const secret = await create(SECRET, { name, acl: [{}] });
  await expect(run.data(SECRET, { name, acl_only: true })).rejects.toThrow(/no secret/i);
  const acl = [{ read: [{ project_access: false, users: [user_id] }] }];
  await secret.updates({ name, acl });
  for (const open of [[], [{}]]) await secret.settles({ name, acl: open });
  expect((await run.data(SECRET, { name, acl_only: true })).id).toBe(secret.id);
  const container = await create(CONTAINER, { type: "generic", acl });
  expect((await http.get(`containers/${container.id}/acl`)).read["project-access"]).toBe(false);
  await container.updates({ type: "generic", acl: [{ read: [{}] }] });
  expect((await http.get(`containers/${container.id}/acl`)).read).toMatchObject({ "project-access": true, users: [] });
});

test("an asymmetric order gives a container with a key pair", async (context) => {
  const { run, create, http, name } = await setUpKeys(context);
  const config = { type: "asymmetric", meta: [{ name, algorithm: "rsa", bit_length: 2048 }] };
  const order = await create("keymanager_order_v1", config);
  const { id, container_ref, secret_refs } = await run.data(CONTAINER, { name });
  onTestFinished(async () => {
    await http.delete(`containers/${id}`);
    for (const { secret_ref } of secret_refs) await http.delete(`secrets/${secret_ref.split("/").at(-1)}`);
  });
  expect(order.state).toMatchObject({ container_ref, secret_ref: "" });
  expect(secret_refs.map((each) => each.name).sort()).toEqual(["private_key", "public_key"]);
  await (await run.import("keymanager_order_v1", order.id)).settles(config);
});

test("an empty secret with capitals in its metadata, in a container that cannot change", async (context) => {
  const { create } = await setUpKeys(context);
  const secret = await create(SECRET, { metadata: { Team: "a" } });
  await secret.updates({ metadata: { TEAM: "b" } });
  expect(secret.state.all_metadata).toEqual({ team: "b" });
  const holding = (...names) => ({
    type: "certificate",
    secret_refs: names.map((name) => ({ name, secret_ref: secret.state.secret_ref })),
  });
  const container = await create(CONTAINER, holding("certificate"));
  expect((await container.plan(holding("certificate", "intermediates"))).action).toBe("replace");
});

test.for(["index", "secret", "on_put"])("the metadata key %s can change and go", async (key, context) => {
  const { create } = await setUp(context, ["key-manager"]);
  const secret = await create(SECRET, { metadata: { [key]: "a", other: "stays" } });
  await secret.updates({ metadata: { [key]: "b", other: "stays" } });
  expect(secret.state.all_metadata).toEqual({ [key]: "b", other: "stays" });
  await secret.updates({ metadata: { other: "stays" } });
  expect(secret.state.all_metadata).toEqual({ other: "stays" });
  await secret.updates({ metadata: { [key]: "c" } });
  await secret.updates({ metadata: {} });
  expect(secret.state.all_metadata).toEqual({});
});

test("blanks around a name or a value settle, and a refused member leaves the old one", async (context) => {
  const { create, http, name } = await setUpKeys(context);
  const secret = () =>
    create(SECRET, { name, payload: "x", payload_content_type: "text/plain", metadata: { k: "v\n" } });
  const [first, second] = [(await secret()).state.secret_ref, (await secret()).state.secret_ref];
  const holding = (secret_ref) => ({ name: ` ${name} `, type: "generic", secret_refs: [{ name: " a ", secret_ref }] });
  const container = await create(CONTAINER, holding(first));
  await container.updates(holding(second));
  expect((await container.tryApply(holding(first))).errors.join()).toContain("Apply with -replace");
  expect((await http.get(`containers/${container.id}`)).secret_refs).toMatchObject([{ secret_ref: second }]);
});
