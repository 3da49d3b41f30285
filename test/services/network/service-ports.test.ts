import { describe, expect, test } from "vitest";
import { uniqueName } from "../../support/cloud.ts";
import { driver, UNKNOWN } from "../../support/driver.ts";
import { cloud, lan, neutron, newGroup, newPolicy, operator, PORT, refusal, show } from "./networking.ts";

const MANAGE = "networking_port_manage_v2";
const PORTS = "networking_ports_v2";
const device_owner = "manila:share";

/** Two ports of a service, in the order of their ids, and a group that neither has. */
async function start(extra = {}) {
  const d = await driver();
  const { network_id } = await lan(d);
  const add = async (more = {}, http = neutron) =>
    (await http.post("ports", { port: { network_id, device_owner, security_groups: [], ...extra, ...more } })).port.id;
  const ids = [await add(), await add()].sort();
  return { d, network_id, add, ids, group: await newGroup(d), filter: [{ network_id, device_owner }] };
}

const put = (id, port, http = neutron) => http.put(`ports/${id}`, { port });
const tag = (id, ...tags) => neutron.put(`ports/${id}/tags`, { tags });
const groupsOf = async (id) => (await show("ports", id)).security_groups.toSorted();
const listed = (it) => it.state.ports.map(({ id }) => id);

async function settingsOf(id) {
  const { security_groups, allowed_address_pairs, tags, description, qos_policy_id, admin_state_up } = await show(
    "ports",
    id,
  );
  return { security_groups, allowed_address_pairs, tags: tags.toSorted(), description, qos_policy_id, admin_state_up };
}

describe("finding ports", () => {
  test("patterns narrow all three data sources", async () => {
    const { d, network_id, add } = await start();
    const id = await add({ name: "share-7", description: "NFS head" });
    await add({ name: "share-x", description: "NFS head" });
    await add({ name: "share-8" });
    const filter = { network_id, name_regex: "^share-\\d$", description_regex: "(?i)nfs" };
    expect((await d.data(PORT, filter)).id).toBe(id);
    expect((await d.data("networking_port_ids_v2", filter)).ids).toEqual([id]);
    expect((await d.data(PORTS, filter)).ids).toEqual([id]);
  });

  test("the list has each match's attributes, by id or as sorted", async () => {
    const { d, network_id, add, ids, group } = await start();
    const id = await add({
      name: "z",
      security_groups: [group],
      allowed_address_pairs: [{ ip_address: "10.9.0.0/24" }],
    });
    await tag(id, "t");
    const { fixed_ips, mac_address } = await show("ports", id);
    expect((await d.data(PORTS, { network_id, device_owner })).ids).toEqual([...ids, id].sort());
    expect((await d.data(PORTS, { network_id, sort_key: "name", sort_direction: "desc" })).ids[0]).toBe(id);
    expect((await d.data(PORTS, { network_id, name: "none" })).ports).toEqual([]);
    expect((await d.data(PORTS, { security_group_ids: [group, await newGroup(d)] })).ports).toMatchObject([
      {
        id,
        name: "z",
        status: "DOWN",
        device_owner,
        mac_address,
        fixed_ip: fixed_ips,
        all_fixed_ips: [fixed_ips[0].ip_address],
        all_security_group_ids: [group],
        all_tags: ["t"],
        allowed_address_pairs: [{ ip_address: "10.9.0.0/24" }],
        binding: [{ vnic_type: "normal" }],
      },
    ]);
  });

  test.each([
    ["(", /must be a regular expression/],
    ["(?=a)", /must be a regular expression/],
    ["a".repeat(1_000_000), /1000 characters long at most/],
    ["(a?){1000}".repeat(5), /10000 steps at most/],
  ])("bad pattern %# is refused", async (name_regex, message) => {
    await expect((await driver()).data(PORTS, { name_regex })).rejects.toThrow(message);
  });

  test("a pattern that would backtrack for ever is answered", async () => {
    const { d, network_id } = await start({ name: `${"a".repeat(254)}!` });
    expect((await d.data(PORTS, { network_id, name_regex: "^(a+)+$" })).ids).toEqual([]);
  });
});

describe("the selection", () => {
  test.each([
    [{}, /or port_ids must be given/],
    [{ filter: [{}] }, /must not be empty/],
    [{ filter: [{ name: "", tags: [], name_regex: "" }] }, /must not be empty/],
    [{ filter: [{ name: "a" }], port_ids: ["a"] }, /together with port_ids/],
    [{ port_ids: ["mistyped"] }, /no port with the id "mistyped"/],
  ])("%j is refused", async (config, message) => {
    const it = (await driver()).resource(MANAGE);
    expect((await it.tryApply({ ...config, tags: ["a"] })).errors.join()).toMatch(message);
    expect(it.state).toBeUndefined();
  });

  test("a filter that turns out empty is refused at apply", async () => {
    const d = await driver();
    const it = d.resource(MANAGE);
    const saved = await it.plan({ filter: [{ device_id: UNKNOWN }], tags: ["a"] });
    expect((await it.tryApply({ filter: [{ device_id: "" }], tags: ["a"] }, saved)).errors.join()).toMatch(
      /not be empty/,
    );
    expect(d.writes()).toEqual([]);
  });

  test("no match warns; a later one is planned, and a vanished one is dropped", async () => {
    const { d, network_id, add, group } = await start();
    const config = { filter: [{ network_id, name: "late" }], security_group_ids: [group] };
    const it = d.resource(MANAGE);
    expect((await it.tryApply(config)).warnings.join()).toMatch(/No port matches/);
    await it.settles(config);
    const id = await add({ name: "late" });
    await it.updates(config);
    expect(await groupsOf(id)).toEqual([group]);
    await neutron.delete(`ports/${id}`);
    await it.settles(config);
    expect(it.state).toMatchObject({ ports: [], undo_record: "{}" });
  });

  test("a port that appears between plan and apply is covered", async () => {
    const { d, add, filter, group } = await start();
    const it = await d.create(MANAGE, { filter });
    const config = { filter, security_group_ids: [group] };
    const saved = await it.plan(config);
    const id = await add();
    await it.apply(config, saved);
    expect(await groupsOf(id)).toEqual([group]);
    await it.settles(config);
    expect(listed(it)).toContain(id);
  });

  test("an administrator stays in the current project unless the filter names another", async () => {
    const { ids, filter } = await start();
    const admin = await driver({ user: "admin" });
    expect(listed(await admin.create(MANAGE, { filter }))).toEqual([]);
    await expect(admin.create(MANAGE, { port_ids: ids })).rejects.toThrow(/another project/);
    const project_id = await cloud.projectId();
    expect(listed(await admin.create(MANAGE, { filter: [{ ...filter[0], project_id }] }))).toEqual(ids);
  });

  test("a filter on the fields that it changes does not flap", async () => {
    const { d, network_id, ids, group } = await start({ description: "old" });
    const theirs = await newGroup(d);
    for (const id of ids) await Promise.all([put(id, { security_groups: [theirs] }), tag(id, "old")]);
    const before = await settingsOf(ids[0]);
    const config = {
      filter: [{ network_id, description: "old", tags: ["old"], security_group_ids: [theirs], admin_state_up: true }],
      description: "new",
      tags: ["new"],
      security_group_ids: [group],
      admin_state_up: false,
      enforce: true,
    };
    const it = await d.create(MANAGE, config);
    await it.settles(config);
    expect(listed(it)).toEqual(ids);
    expect(await settingsOf(ids[0])).toMatchObject({ description: "new", tags: ["new"], security_groups: [group] });
    await it.destroy();
    expect(await settingsOf(ids[0])).toEqual(before);
  });

  test("leaving it undoes the changes", async () => {
    const { d, network_id, ids, group } = await start({ name: "in" });
    const config = { filter: [{ network_id, name: "in" }], security_group_ids: [group] };
    const it = await d.create(MANAGE, config);
    await put(ids[0], { name: "out" });
    await it.updates(config);
    expect([await groupsOf(ids[0]), await groupsOf(ids[1])]).toEqual([[], [group]]);
    await it.updates({ port_ids: [], security_group_ids: [group] });
    expect(await groupsOf(ids[1])).toEqual([]);
  });
});

describe("changing and undoing", () => {
  test.each([false, true])("every field is set and restored (enforce = %s)", async (enforce) => {
    const { d, ids, group, filter } = await start({
      description: "theirs",
      allowed_address_pairs: [{ ip_address: "10.8.0.1" }],
    });
    const theirs = await newGroup(d);
    await put(ids[0], { security_groups: [group, theirs], qos_policy_id: await newPolicy() });
    await tag(ids[0], "theirs");
    const before = await Promise.all(ids.map(settingsOf));
    const scalars = { description: "ours", qos_policy_id: await newPolicy(), admin_state_up: false };
    const config = {
      filter,
      enforce,
      ...scalars,
      security_group_ids: [group],
      tags: ["ours"],
      allowed_address_pairs: [{ ip_address: "10.9.0.1" }],
    };
    const it = await d.create(MANAGE, config);
    await it.settles(config);
    const now = await settingsOf(ids[0]);
    expect(now).toMatchObject({ ...scalars, tags: enforce ? ["ours"] : ["ours", "theirs"] });
    expect([now.security_groups.length, now.allowed_address_pairs.length]).toEqual(enforce ? [1, 1] : [2, 2]);
    await it.destroy();
    expect(await Promise.all(ids.map(settingsOf))).toEqual(before);
  });

  test("drift on one port is planned with its addresses still known, and only that port is written", async () => {
    const { d, ids, group, filter } = await start({ description: "first" });
    const config = { filter, security_group_ids: [group], description: "ours" };
    const it = await d.create(MANAGE, config);
    await put(ids[1], { security_groups: [], description: "meddled" });
    await it.refresh();
    expect(it.state.drift).toEqual([
      `port ${ids[1]}: add ${group} to security_groups`,
      `port ${ids[1]}: change description from "meddled" to "ours"`,
    ]);
    d.mark();
    const { planned } = await it.updates(config);
    expect(planned.ports[1].all_fixed_ips).toEqual(it.state.ports[1].all_fixed_ips);
    expect(d.writes().map(({ path }) => path.split("/").at(-1))).toEqual([ids[1]]);
    await it.destroy();
    expect(await settingsOf(ids[1])).toMatchObject({ security_groups: [], description: "first" });
  });

  test("dropping an argument undoes it, but not what others have set since", async () => {
    const { d, ids, group, filter } = await start({ description: "first" });
    const it = await d.create(MANAGE, { filter, security_group_ids: [group], description: "ours", tags: ["kept"] });
    const theirs = await newGroup(d);
    await put(ids[0], { description: "theirs", security_groups: [group, theirs] });
    await it.updates({ filter, tags: ["kept"] });
    expect(await Promise.all(ids.map(settingsOf))).toMatchObject([
      { description: "theirs", security_groups: [theirs], tags: ["kept"] },
      { description: "first", security_groups: [], tags: ["kept"] },
    ]);
  });

  test("false, empty text and an enforced empty list are requests", async () => {
    const { d, ids, group, filter } = await start({ description: "first" });
    await put(ids[0], { security_groups: [group] });
    const before = await settingsOf(ids[0]);
    const it = await d.create(MANAGE, { filter, enforce: true });
    expect(await settingsOf(ids[0])).toEqual(before);
    await it.updates({ filter, enforce: true, admin_state_up: false, description: "", security_group_ids: [] });
    expect(await settingsOf(ids[0])).toMatchObject({ admin_state_up: false, description: "", security_groups: [] });
    await it.updates({ filter, enforce: true });
    expect(await settingsOf(ids[0])).toEqual(before);
  });

  test("a displaced group or policy that was deleted does not block the destroy", async () => {
    const { d, ids, group, filter } = await start();
    const [theirs, policy] = [await newGroup(d), await newPolicy()];
    await put(ids[0], { security_groups: [theirs], qos_policy_id: policy });
    const it = await d.create(MANAGE, {
      filter,
      enforce: true,
      security_group_ids: [group],
      qos_policy_id: await newPolicy(),
    });
    await neutron.delete(`security-groups/${theirs}`);
    await operator.delete(`qos/policies/${policy}`);
    await it.destroy();
    expect(await settingsOf(ids[0])).toMatchObject({ security_groups: [], qos_policy_id: null });
  });

  test("a create that fails halfway can be undone", async () => {
    const { d, ids, group, filter } = await start();
    const heal = d.inject({ method: "PUT", path: new RegExp(ids[1]), respond: refusal(403, "PolicyNotAuthorized") });
    const it = d.resource(MANAGE);
    expect((await it.tryApply({ filter, security_group_ids: [group] })).errors).toHaveLength(1);
    expect([it.tainted, await groupsOf(ids[0])]).toEqual([true, [group]]);
    heal();
    await it.destroy();
    expect(await groupsOf(ids[0])).toEqual([]);
  });

  test("a write whose reply is lost is still undone", async () => {
    const { d, ids, group, filter } = await start({ description: "first" });
    d.inject({ method: "PUT", path: /ports/, loseReply: "reset", times: 1 });
    const it = await d.create(MANAGE, { filter, security_group_ids: [group], description: "ours" });
    await it.destroy();
    expect(await settingsOf(ids[0])).toMatchObject({ security_groups: [], description: "first" });
  });

  test("groups that Neutron accepts and ignores are an error", async () => {
    const { d, group, filter } = await start();
    d.inject({ method: "PUT", path: /ports/, rewrite: (reply) => ({ port: { ...reply.port, security_groups: [] } }) });
    await expect(d.create(MANAGE, { filter, security_group_ids: [group] })).rejects.toThrow(/did not set them/);
  });

  test("a failed update forgets nothing", async () => {
    const { d, ids, group, filter } = await start();
    const it = await d.create(MANAGE, { filter, security_group_ids: [group] });
    expect((await it.tryApply({ filter, security_group_ids: [crypto.randomUUID()] })).errors).toHaveLength(1);
    await it.destroy();
    expect(await Promise.all(ids.map(groupsOf))).toEqual([[], []]);
  });

  test("a hidden group on the last port stops the write to the first", async () => {
    const { d, ids, group, filter } = await start();
    const hidden = (await operator.post("security-groups", { security_group: { name: uniqueName() } })).security_group
      .id;
    await put(ids[1], { security_groups: [hidden] }, operator);
    d.mark();
    const it = d.resource(MANAGE);
    expect((await it.tryApply({ filter, security_group_ids: [group], tags: ["a"] })).errors.join()).toMatch(
      /cannot see/,
    );
    expect([it.state, d.writes()]).toEqual([undefined, []]);
    await it.apply({ filter, description: "no group changes" });
    expect(await groupsOf(ids[1])).toEqual([hidden]);
  });

  test.each(["port_ids", "filter"])("an import, then %s, claims only what it goes on to change", async (selector) => {
    const { d, ids, group, filter } = await start();
    await put(ids[0], { security_groups: [group] });
    await expect(d.import(MANAGE, `${ids[0]},missing`)).rejects.toThrow(/no such object/);
    const it = await d.import(MANAGE, ids.join(", "));
    expect(listed(it)).toEqual(ids);
    await it.updates({ ...(selector === "filter" ? { filter } : { port_ids: ids }), security_group_ids: [group] });
    expect(await groupsOf(ids[1])).toEqual([group]);
    await it.destroy();
    expect(await Promise.all(ids.map(groupsOf))).toEqual([[group], []]);
  });
});

describe("a port that passes to another resource in one run", () => {
  async function handOver() {
    const { d, ids, group } = await start();
    const config = { port_ids: [ids[0]], security_group_ids: [group], tags: ["kept"], description: "kept" };
    const old = await d.create(MANAGE, { ...config, tags: ["kept", "old"] });
    await old.refresh();
    return { d, id: ids[0], config, old, kept: { security_groups: [group], tags: ["kept"], description: "kept" } };
  }

  test("keeps what the new one states, although the old one's undo comes later", async () => {
    const { d, id, config, old, kept } = await handOver();
    const next = await d.create(MANAGE, config);
    expect((await old.tryDestroy({ refresh: false })).errors).toEqual([]);
    expect(await settingsOf(id)).toMatchObject(kept);
    await next.settles(config);
  });

  test("keeps it when both run at once", async () => {
    const { d, id, config, old, kept } = await handOver();
    const [next] = await Promise.all([d.create(MANAGE, config), old.tryDestroy({ refresh: false })]);
    expect(await settingsOf(id)).toMatchObject(kept);
    await next.settles(config);
  });
});
