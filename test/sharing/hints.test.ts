// A run reads ahead what the last one read. A wrong, old or missing hint changes only the time.
import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, inject, test, vi } from "vitest";
import { HintFile } from "../../src/journal/hint-file.ts";
import { GROUP, lan, PORT, RULE } from "../services/network/networking.ts";
import { driver } from "../support/driver.ts";
import { callsOf, createMany, emptyProject } from "./crowd.ts";

afterEach(() => vi.restoreAllMocks());

/** A chain of objects, in the order in which an engine refreshes them. */
async function setUp() {
  const d = await emptyProject();
  const group = await d.create(GROUP, { name: "web" });
  const rule = await d.create(RULE, { security_group_id: group.id, direction: "ingress", ethertype: "IPv4" });
  const { network_id } = await lan(d);
  const ports = await createMany(d, 2, PORT, (n) => ({ network_id, name: `port-${n}` }));
  const config = { name: "web", flavor_name: "m1.tiny", image_name: "cirros", network: [{ port: ports[0].id }] };
  const server = await d.create("compute_instance_v2", config);
  const volumes = await createMany(d, 7, "blockstorage_volume_v3", () => ({ size: 1 }));
  const attachment = await d.create("compute_volume_attach_v2", { instance_id: server.id, volume_id: volumes[0].id });
  const chain = [group, rule, ...ports, server, ...volumes, attachment];
  const root = mkdtempSync(join(inject("runFolder"), "hints-"));

  /** `meanwhile` runs once the first object is refreshed and all that was read ahead has arrived. */
  async function run(meanwhile?, instances = chain) {
    const hints = new HintFile(root, {});
    const next = await driver({ sandbox: d.sandbox, launch: { hints } });
    const [first, ...others] = instances.map((each) => each.in(next));
    await first.refresh();
    await meanwhile?.(next);
    for (const each of others) await each.refresh();
    hints.save();
    return { calls: callsOf(next).sort(), states: [first, ...others].map(({ state }) => state) };
  }
  const folder = join(root, ".terraform/stackwright-hints");
  const file = () => join(folder, String(readdirSync(folder).find((name) => name.endsWith(".json"))));
  const hinted = () => JSON.parse(readFileSync(file(), "utf8"));
  const allArrived = (next) => expect.poll(() => callsOf(next)).toHaveLength(hinted().length);
  return { d, run, chain, ports, file, hinted, allArrived };
}

test("every request of the second run is sent before the engine asks for its second object", async () => {
  const { run, allArrived } = await setUp();
  const first = await run();
  const later = await run(allArrived);
  expect(later.states).toEqual(first.states);
  expect(later.calls).toEqual([
    "GET networks?id",
    "GET ports?device_id",
    "GET ports?id",
    "GET security-groups?id",
    "GET servers/ID",
    "GET servers/ID/os-volume_attachments/ID",
    "GET volumes/detail?limit",
  ]);
});

test("a service that was down for the reads ahead is asked again", async () => {
  const { d, run } = await setUp();
  const first = await run();
  const restore = d.sandbox.inject({ service: "compute", reset: true });
  const later = await run(async (next) => {
    const tries = () => next.requests().filter(({ path }) => /servers\/[^/]+$/.test(path)).length;
    await expect.poll(tries, { timeout: 10_000 }).toBeGreaterThanOrEqual(6);
    restore();
  });
  expect(later.states).toEqual(first.states);
});

test("drift and deletions since the last run show", async () => {
  const { d, run, ports } = await setUp();
  await run();
  d.sandbox.patch("ports", ports[0].id, { name: "drifted" });
  await ports[1].in(d).destroy();
  expect((await run()).states.slice(2, 4)).toEqual([expect.objectContaining({ name: "drifted" }), undefined]);
});

test.each([
  ["is torn", (text) => text.slice(0, 50)],
  ["asks for only some keys", (text) => text.replaceAll('"query":{', '"query":{"fields":"id",')],
  ["names another version", (text) => text.replaceAll('"2.26"', '"2.47"')],
  ["names other objects", (text) => text.replace(/"[0-9a-f]{8}-/g, '"00000000-')],
  ["has paths that cannot be sent", (text) => text.replaceAll('"path":[', '"path":["..",')],
])("a file that %s changes no state", async (_, spoil) => {
  const { run, file } = await setUp();
  const { states } = await run();
  const text = readFileSync(file(), "utf8");
  expect(spoil(text)).not.toBe(text);
  writeFileSync(file(), spoil(text));
  expect((await run()).states).toEqual(states);
});

test.each([
  ["a write", (next) => next.create(GROUP, { name: "unrelated" })],
  [
    "30 seconds",
    (_, now = performance.now.bind(performance)) =>
      vi.spyOn(performance, "now").mockImplementation(() => now() + 30_000),
  ],
])("what was read ahead is dropped after %s", async (_, event) => {
  const { d, run, ports, allArrived } = await setUp();
  await run();
  const { states } = await run(async (next) => {
    await allArrived(next);
    d.sandbox.patch("ports", ports[1].id, { name: "drifted" });
    await event(next);
  });
  expect(states[3].name).toBe("drifted");
});

test("it never answers a data source", async () => {
  const { d, run, ports, allArrived } = await setUp();
  await run();
  await run(async (next) => {
    await allArrived(next);
    d.sandbox.patch("ports", ports[1].id, { name: "drifted" });
    expect((await next.data(PORT, { port_id: ports[1].id })).name).toBe("drifted");
  });
});

test("what a run no longer reads leaves the file", async () => {
  const { run, chain, hinted } = await setUp();
  await run();
  await run(undefined, chain.slice(0, 2));
  expect(hinted()).toEqual([
    { region: "RegionOne", service: "network", path: ["security-groups"], query: { id: [chain[0].id] } },
  ]);
});

test.each([
  ["a project", { projectId: "p1" }, 1],
  ["the default domain", { domainId: "default" }, 2],
  ["the system", {}, 2],
])("the hints of %s are shared by two hosts only if its id is random", async (_, identity, files) => {
  const root = mkdtempSync(join(inject("runFolder"), "hints-"));
  for (const authHost of ["one.example", "two.example"]) {
    const hints = new HintFile(root, {});
    const connection = { authHost, identity: async () => identity };
    await hints.open({ connection, begin: () => ({ deadline: {} }), hints: [], readAhead() {} });
    hints.save();
  }
  expect(readdirSync(join(root, ".terraform/stackwright-hints")).filter((name) => name.endsWith(".json"))).toHaveLength(
    files,
  );
});
