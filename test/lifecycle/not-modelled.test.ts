import { expect, test } from "vitest";
import { driver } from "../support/driver.ts";

const id = "5b1c6d1e-0000-4000-8000-000000000001";

test.each([
  ["networking_addressscope_v2", { name: "scope" }],
  ["compute_aggregate_v2", { name: "rack" }],
  ["compute_flavor_access_v2", { flavor_id: "1", tenant_id: id }],
  ["blockstorage_qos_v3", { name: "slow" }],
  ["images_image_access_v2", { image_id: id, member_id: id }],
])("the sandbox says at once that it does not model %s", async (type, config) => {
  const d = await driver({ user: "admin" });
  const resource = d.resource(type);
  // A reply to HEAD has no body, so there the URL says it.
  expect((await resource.tryApply(config)).errors.join()).toMatch(/not.modelled.by.the.(Stackwright )?sandbox/i);
  expect(resource.state).toBeUndefined();
  const refused = d.requests().flatMap(({ status, method, path }) => (status === 501 ? `${method} ${path}` : []));
  expect(refused).toEqual([...new Set(refused)]);
});
