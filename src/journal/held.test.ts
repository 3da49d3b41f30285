import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { importedIds, typeInAddress } from "./held.ts";

test.each([
  "openstack_networking_port_v2.web",
  'openstack_networking_port_v2.web["a"]',
  "module.openstack_network.openstack_networking_port_v2.web[0]",
])("%s is a port, also as the target of an import", (address) => {
  const root = mkdtempSync(join(inject("runFolder"), "held-"));
  writeFileSync(join(root, "imports.tf"), `import {\n  to = ${address}\n  id = "abc"\n}\n`);
  expect(typeInAddress(address)).toBe("openstack_networking_port_v2");
  expect([...importedIds(root)]).toEqual(["openstack_networking_port_v2 abc"]);
});
