import { expect, test } from "vitest";
import { decode } from "../../../src/provider/codec.ts";
import { resources } from "../../../src/services/index.ts";
import { readMetadata } from "../../../src/services/object-store/metadata.ts";
import { driver } from "../../support/driver.ts";
import { reply, serve } from "../../support/scripted-cloud.ts";

test("a container's state of version 0 opens, and one of version 2 does not", async () => {
  const { provider } = await driver();
  const typeName = "openstack_objectstorage_container_v1";
  const versioning = [{ type: "history", location: "old" }];
  const rawState = { json: Buffer.from(JSON.stringify({ id: "site", name: "site", versioning })), flatmap: {} };
  const { upgradedState } = await provider.upgradeResourceState({ typeName, version: 0, rawState });
  expect(decode(resources.get(typeName)?.fields ?? {}, upgradedState)).toMatchObject({
    versioning: false,
    versioning_legacy: versioning,
  });
  const { diagnostics } = await provider.upgradeResourceState({ typeName, version: 2, rawState });
  expect(diagnostics[0].detail).toMatch(/version 2, and this one knows only 1/);
});

test.each([
  [{ name: ".." }, /name must be more than/],
  [{ container_name: "a/b" }, /must not hold a slash/],
  [{ metadata: { "a b": "1" } }, /not valid in an HTTP header's name/],
  [{ metadata: { a_b: "1", "A-B": "2" } }, /twice/],
  [{ metadata: { note: "one\r\nX-Delete-After: 1" } }, /one line without control characters under "note"/],
  [{ content_type: "a\nb" }, /must be one line/],
  [{ delete_at: "2030-01-31" }, /must be a time/],
  [{ copy_from: "alone" }, /container\/name/],
])("an object with %j is refused in the plan", async (values, message) => {
  const object = (await driver()).resource("objectstorage_object_v1");
  await expect(object.plan({ container_name: "site", name: "page", ...values })).rejects.toThrow(message);
});

test("an import leaves out the keys for temporary URLs", () => {
  const headers = {
    "x-account-meta-temp-url-key": "a",
    "x-account-meta-temp-url-key-2": "b",
    "x-account-meta-cost-centre": "7",
  };
  expect(readMetadata("account", headers, {}, true)).toEqual({ "Cost-Centre": "7" });
});

/** A Swift that shows nothing until it is scripted. */
async function emptySwift() {
  const swift = await serve();
  swift.script(reply(204));
  const run = await driver({ provider: { endpoint_overrides: { "object-store": `${swift.url}/v1/AUTH_own/` } } });
  return { swift, run, writes: () => swift.seen.filter(({ method }) => method !== "HEAD") };
}

test("a storage class is sent and read under Ceph's two names", async () => {
  const { swift, run, writes } = await emptySwift();
  const config = { name: "site", storage_class: "COLD" };
  await run.records(await run.import("objectstorage_container_v1", "site"), config, "storage_class");
  await (await run.create("objectstorage_container_v1", config)).settles(config);
  expect(writes()).toMatchObject([{ method: "PUT", headers: { "x-object-storage-class": "COLD" } }]);
  swift.script(reply(204, "", { "x-storage-class": "STANDARD" }));
  expect((await (await run.import("objectstorage_container_v1", "site")).plan(config)).action).toBe("replace");
});

test("an operator's quota on another account is set, read in both forms, and outlives a destroy", async () => {
  const { swift, run, writes } = await emptySwift();
  const legacy = { "x-account-meta-quota-bytes": "100" };
  swift.script(reply(204), reply(204, "", legacy));
  const account = await run.create("objectstorage_account_v1", {
    project_id: "theirs",
    metadata: { "Quota-Bytes": "100" },
  });
  for (const [headers, bytes] of [
    [legacy, 100],
    [{ ...legacy, "x-account-quota-bytes": "200" }, 200],
  ] as const) {
    swift.script(reply(204, "", headers));
    await account.refresh();
    expect(account.state.quota_bytes).toBe(bytes);
  }
  await account.destroy();
  expect(writes()).toMatchObject([{ method: "POST", url: "/v1/AUTH_theirs", headers: legacy }]);
});

test("a malformed sync key is not quoted", async () => {
  const container = (await driver()).resource("objectstorage_container_v1");
  const plan = container.plan({ name: "site", container_sync_key: "hunter2\nmore" });
  await expect(plan).rejects.toThrow(/must be one line, without control characters\.$/);
});
