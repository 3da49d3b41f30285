// How many requests the services other than Neutron and Nova take for many objects, and data sources for many lookups.
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { HintFile } from "../../src/journal/hint-file.ts";
import { GROUP, NETWORK, PORT } from "../services/network/networking.ts";
import { driver } from "../support/driver.ts";
import { callsOf, createMany, emptyProject, refreshed, tenAtATime } from "./crowd.ts";

const OBJECT = "objectstorage_object_v1";
const states = (instances) => instances.map(({ state }) => state);

test("record sets come from their zone's list, with the same states", async () => {
  const d = await emptyProject({ transitionMs: 0 });
  const zone_id = (await d.create("dns_zone_v2", { name: "example.org.", email: "a@example.org" })).id;
  const config = (n) => ({ zone_id, name: `host-${n}.example.org.`, type: "A", records: ["192.0.2.1"] });
  const sets = await createMany(d, 100, "dns_recordset_v2", config);
  const { calls, now } = await refreshed(d, sets);
  expect(calls).toEqual(["GET zones/ID/recordsets?limit&sort_dir&sort_key"]);
  expect(states(now)).toEqual(states(sets));
});

test("images come from the project's list, with the same states", async () => {
  const d = await emptyProject({ transitionMs: 0 });
  const file = { local_file_path: import.meta.filename, container_format: "bare", disk_format: "raw" };
  const images = await createMany(d, 40, "images_image_v2", (n) => ({ ...file, name: `image-${n}` }));
  const { calls, now } = await refreshed(d, images);
  expect(calls).toEqual(["GET images?limit&owner"]);
  expect(states(now)).toEqual(states(images));
});

test("data sources that ask together share a request, and each gets its own object", async () => {
  const d = await emptyProject();
  const network_id = (await d.create(NETWORK, {})).id;
  const ports = await createMany(d, 10, PORT, (n) => ({ network_id, name: `port-${n}` }));
  const next = await driver({ sandbox: d.sandbox });
  const found = await tenAtATime(ports, ({ state }) => next.data(PORT, { name: state.name }));
  expect(found.map(({ id }) => id)).toEqual(ports.map(({ id }) => id));
  expect(callsOf(next)).toEqual(["GET ports?name"]);
});

test("port_manage reads a port once before and once after its write, and their group for all together", async () => {
  const d = await emptyProject();
  const network_id = (await d.create(NETWORK, {})).id;
  const group = await d.create(GROUP, { name: "managed" });
  await createMany(d, 30, PORT, () => ({ network_id }));
  d.mark();
  await d.create("networking_port_manage_v2", { filter: [{ network_id }], security_group_ids: [group.id] });
  const counts = {};
  for (const call of callsOf(d)) counts[call] = (counts[call] ?? 0) + 1;
  expect(counts).toEqual({
    "GET ports?network_id&project_id": 3,
    "GET security-groups/ID": 2,
    "GET ports/ID": 60,
    "PUT ports/ID": 30,
  });
});

test("an object in a container that the run has just made is looked for once", async () => {
  const d = await emptyProject();
  await d.create("objectstorage_container_v1", { name: "new" });
  d.mark();
  await d.create(OBJECT, { container_name: "new", name: "a", content: "text" });
  expect(d.requests().map(({ method }) => method)).toEqual(["HEAD", "PUT", "HEAD"]);
});

test("the next run reads Swift's objects ahead, once each", async () => {
  const d = await emptyProject();
  await d.create("objectstorage_container_v1", { name: "box" });
  const objects = await createMany(d, 5, OBJECT, (n) => ({ container_name: "box", name: `${n}`, content: "text" }));
  const root = mkdtempSync(join(inject("runFolder"), "hints-"));
  for (const sentAtFirstRefresh of [1, 5]) {
    const hints = new HintFile(root, {});
    const next = await driver({ sandbox: d.sandbox, launch: { hints } });
    const now = objects.map((each) => each.in(next));
    await now[0].refresh();
    await expect.poll(() => callsOf(next)).toHaveLength(sentAtFirstRefresh);
    for (const each of now.slice(1)) await each.refresh();
    expect(callsOf(next)).toHaveLength(5);
    expect(states(now)).toEqual(states(objects));
    hints.save();
  }
});
