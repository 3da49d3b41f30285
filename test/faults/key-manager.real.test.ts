import { expect, onTestFinished, test } from "vitest";
import { testCloud, uniqueName } from "../support/cloud.ts";
import { driver } from "../support/driver.ts";

const [SECRET, CONTAINER] = ["keymanager_secret_v1", "keymanager_container_v1"];

async function setUp({ skip }) {
  const cloud = await testCloud();
  const lacking = await cloud.lacks(["key-manager"]);
  if (lacking) skip(`needs ${lacking}`);
  const run = await driver();
  const create = async (type, config) => {
    const made = run.resource(type);
    onTestFinished(() => made.destroy());
    await made.apply(config);
    await made.settles(config);
    return made;
  };
  const stored = (id, accept = "text/plain") => cloud.http("key-manager").get(`secrets/${id}/payload`, { accept });
  return { run, create, stored, name: uniqueName() };
}

test("a write-only payload stays out of the state, and a new version replaces the secret", async (context) => {
  const { run, create, stored, name } = await setUp(context);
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
  const { run, create, stored, name } = await setUp(context);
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
  await imported.settles(config);
});

test("an empty secret with capitals in its metadata, in a container that cannot change", async (context) => {
  const { create } = await setUp(context);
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
