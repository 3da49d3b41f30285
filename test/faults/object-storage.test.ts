import { expect, test } from "vitest";
import { decode } from "../../src/provider/codec.ts";
import { resources } from "../../src/resources/index.ts";
import { readMetadata } from "../../src/resources/object-storage/metadata.ts";
import { driver } from "../support/driver.ts";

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
