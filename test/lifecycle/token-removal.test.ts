import { expect, test } from "vitest";
import { uniqueName } from "../support/cloud.ts";
import { driver } from "../support/driver.ts";

test.each([
  ["networking_address_group_v2", { addresses: ["10.0.0.0/24"] }],
  ["networking_qos_policy_v2", {}],
  ["networking_subnetpool_v2", { prefixes: ["10.0.0.0/16"] }],
])("a new %s on the sandbox does not keep its token", async (type, rest) => {
  const config = { name: uniqueName(), ...rest };
  const it = await (await driver({ user: "admin" })).create(type, config);
  expect(it.state.description).toBe("");
  await it.settles(config);
});
