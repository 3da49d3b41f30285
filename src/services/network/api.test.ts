import { expect, test } from "vitest";
import { isRouterInterface } from "./api.ts";

test.each([
  ["network:router_interface", true],
  ["network:router_interface_distributed", true],
  ["network:ha_router_replicated_interface", true],
  ["network:router_ha_interface", false],
  ["network:router_gateway", false],
])("whether a port of %s is a router interface: %s", (device_owner, expected) => {
  expect(isRouterInterface({ device_owner })).toBe(expected);
});
