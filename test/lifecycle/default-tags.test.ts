import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { glance, SERVER, showServer, small } from "../services/compute/servers.ts";
import { cloud, lan, NETWORK, neutron, newGroup, RULE } from "../services/network/networking.ts";
import { driver, UNKNOWN } from "../support/driver.ts";

const folder = mkdtempSync(join(tmpdir(), "default-tags-"));
afterAll(() => rmSync(folder, { recursive: true }));
const local_file_path = join(folder, "disk");
writeFileSync(local_file_path, "data");

const under = (...default_tags) => driver({ provider: { default_tags } });

const kinds = [
  { type: NETWORK, base: async () => ({}), show: async (id) => (await neutron.get(`networks/${id}`)).network },
  { type: SERVER, base: async () => small, show: showServer },
  {
    type: "lb_loadbalancer_v2",
    base: async () => ({ vip_subnet_id: (await lan(await driver())).subnet_id }),
    show: async (id) => (await cloud.http("load-balancer").get(`lbaas/loadbalancers/${id}`)).loadbalancer,
  },
  {
    type: "images_image_v2",
    base: async () => ({ name: "i", container_format: "bare", disk_format: "raw", local_file_path }),
    show: (id) => glance.get(`images/${id}`),
  },
];

describe.each(kinds)("$type", ({ type, base, show }) => {
  async function holds(it, tags, all) {
    expect((it.state.tags ?? []).toSorted()).toEqual(tags);
    expect(it.state.all_tags.toSorted()).toEqual(all);
    expect((await show(it.id)).tags.toSorted()).toEqual(all);
  }

  test("gets, swaps and loses default tags, which stay out of tags", async () => {
    const config = { ...(await base()), tags: ["own"] };
    let it = await (await under("a", "b")).create(type, config);
    await holds(it, ["own"], ["a", "b", "own"]);
    await it.settles(config);
    it = it.in(await under("b", "c"));
    expect((await it.updates(config)).changed).not.toContain("tags");
    await holds(it, ["own"], ["b", "c", "own"]);
    it = it.in(await under());
    await it.updates(config);
    await holds(it, ["own"], ["own"]);
  });

  test("keeps a tag that is both its own and a default until it is neither", async () => {
    const config = await base();
    let it = await (await under("a", "b")).create(type, { ...config, tags: ["a", "b"] });
    await it.updates({ ...config, tags: ["b"] });
    await holds(it, ["b"], ["a", "b"]);
    it = it.in(await under());
    await it.updates({ ...config, tags: ["b"] });
    await holds(it, ["b"], ["b"]);
  });

  test("is imported without a change, and then loses only a dropped default", async () => {
    const config = { ...(await base()), tags: ["own"] };
    const { id } = await (await under("a")).create(type, config);
    const d = await under("a");
    let it = await d.import(type, id);
    if (config.local_file_path) await d.records(it, config, "local_file_path");
    await it.settles(config);
    it = it.in(await under());
    await it.updates(config);
    await holds(it, ["own"], ["own"]);
  });
});

test("a default tag that somebody took off is put back", async () => {
  const it = await (await under("a")).create(NETWORK, {});
  await neutron.put(`networks/${it.id}/tags`, { tags: ["theirs"] });
  await it.updates({});
  expect(it.state.all_tags.toSorted()).toEqual(["a", "theirs"]);
});

test("types without tags are made as ever", async () => {
  const d = await under("a");
  const config = { security_group_id: await newGroup(d), direction: "ingress", ethertype: "IPv4" };
  await (await d.create(RULE, config)).settles(config);
});

test("unknown default tags plan an update, and objects are still refreshed", async () => {
  const it = (await (await under("a")).create(NETWORK, {})).in(await under("a", UNKNOWN));
  expect(await it.plan({})).toMatchObject({ action: "update", changed: ["all_tags"], warnings: [] });
});

test.each([[["a,b"]], [[""]], [["Team", "team"]]])("%j is refused", async (tags) => {
  await expect(under(...tags)).rejects.toThrow(/default_tags/);
});
