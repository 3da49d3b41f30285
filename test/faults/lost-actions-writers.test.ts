import { expect, test } from "vitest";
import { lan, newGroup, newPort, PORT_GROUPS, show } from "../services/network/networking.ts";
import { driver } from "../support/driver.ts";
import { twoWriters } from "./two-writers.ts";

twoWriters();

test.each(["added", "removed"])("a group that was %s is put right when a rival's write undoes that", async (what) => {
  const d = await driver();
  const [port_id, ours, theirs] = [await newPort(d, await lan(d)), await newGroup(d), await newGroup(d)];
  const config = { port_id, security_group_ids: [ours] };
  const link = what === "removed" ? await d.create(PORT_GROUPS, config) : undefined;
  const before = (await show("ports", port_id)).security_groups;
  // As Neutron does when it repeats a deadlocked write without its If-Match.
  const after = () => d.sandbox.patch("ports", port_id, { security_groups: [...before, theirs] });
  d.inject({ method: "PUT", times: 1, after });
  await (link ? link.destroy() : d.create(PORT_GROUPS, config));
  const groups = (await show("ports", port_id)).security_groups;
  expect([groups.includes(ours), groups.includes(theirs)]).toEqual([what === "added", true]);
});
