// from-1x.json holds state that upstream v1.54.1 wrote on a real cloud, each with today's form of its configuration.
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { conform } from "../../src/lifecycle/conform.ts";
import { decode, encode } from "../../src/provider/codec.ts";
import { Provider } from "../../src/provider/service.ts";
import { resources } from "../../src/services/index.ts";
import { removedTypes } from "../../src/services/removed-types.ts";
import { testCloud } from "../support/cloud.ts";
import { driver } from "../support/driver.ts";
import { Workspace } from "../support/workspace.ts";

const GROUP = "openstack_compute_secgroup_v2";
const NEW_GROUP = "openstack_networking_secgroup_v2";
const VOLUME = "openstack_blockstorage_volume_v2";
const NEW_VOLUME = "openstack_blockstorage_volume_v3";
const NETWORK = "openstack_networking_network_v2";
const NOTHING = new Uint8Array();

const recorded = JSON.parse(readFileSync(new URL("from-1x.json", import.meta.url), "utf8"));
const recordOf = (type) => recorded.find((each) => each.type === type);
const raw = (attributes) => ({ json: Buffer.from(JSON.stringify(attributes)), flatmap: {} });
const details = ({ diagnostics }) => diagnostics.map(({ detail }) => detail);

// It is never configured, so whatever succeeds here has not touched a cloud.
const provider = new Provider({ env: {} });
const upgrade = (typeName, attributes, version = 0) =>
  provider.upgradeResourceState({ typeName, version, rawState: raw(attributes) });
const move = (sourceTypeName, targetTypeName, attributes, more = {}) =>
  provider.moveResourceState({
    sourceTypeName,
    targetTypeName,
    sourceState: raw(attributes),
    sourceSchemaVersion: 0,
    sourcePrivate: NOTHING,
    ...more,
  });

async function plan(typeName, values, priorState, priorPrivate = NOTHING, warnings = []) {
  const { fields } = resources.get(typeName);
  const config = encode(fields, conform(fields, values));
  const reply = await provider.planResourceChange({
    typeName,
    config,
    proposedNewState: config,
    priorState,
    priorPrivate,
  });
  expect(details(reply)).toEqual(warnings);
  return {
    replace: reply.requiresReplace,
    prior: decode(fields, priorState),
    planned: decode(fields, reply.plannedState),
  };
}

describe("even without a refresh", () => {
  test.each(recorded.filter(({ movedTo }) => !movedTo))("$type.$name is not replaced", async (record) => {
    const opened = await upgrade(record.type, record.attributes);
    expect(details(opened)).toEqual([]);
    const { replace, planned } = await plan(record.type, record.config, opened.upgradedState);
    expect([replace, planned.id]).toEqual([[], record.attributes.id]);
  });

  test.each(recorded.filter(({ movedTo }) => movedTo))("$type moves and plans nothing", async (record) => {
    const { targetState, targetPrivate } = await move(record.type, record.movedTo, record.attributes);
    const { prior, planned } = await plan(record.movedTo, record.config, targetState, targetPrivate);
    expect(planned).toEqual(prior);
    expect(planned).toMatchObject({ ...record.config, id: record.attributes.id });
  });
});

test("a moved group is not replaced for delete_default_rules, which only the new type has", async () => {
  const { attributes, config } = recordOf(GROUP);
  const { targetState, targetPrivate } = await move(GROUP, NEW_GROUP, attributes);
  const { replace } = await plan(NEW_GROUP, { ...config, delete_default_rules: true }, targetState, targetPrivate, [
    expect.stringMatching(/^delete_default_rules is only recorded/),
  ]);
  expect(replace).toEqual([]);
});

test("moving a group names each of its rules by import id, and says nothing if there is none", async () => {
  const { attributes } = recordOf(GROUP);
  const idOf = (protocol) => attributes.rule.find(({ ip_protocol }) => ip_protocol === protocol).id;
  const [warning] = details(await move(GROUP, NEW_GROUP, attributes));
  expect(warning).toContain(`${idOf("tcp")}  tcp 22 to 22 from 0.0.0.0/0`);
  expect(warning).toContain(`${idOf("ipv6-icmp")}  ipv6-icmp from ::/0`);
  expect(warning).toContain(`${idOf("udp")}  udp 1 to 65535 from this group`);
  const failed = { ...attributes, rule: [{ id: "", ip_protocol: "icmp", from_port: -1, from_group_id: "g" }] };
  expect(details(await move(GROUP, NEW_GROUP, failed))[0]).toContain("(no id)  icmp from g");
  expect(details(await move(GROUP, NEW_GROUP, { ...attributes, rule: [] }))).toEqual([]);
});

test("a change of the provider's address alone keeps the state and the private state", async () => {
  const sourcePrivate = Buffer.from('{"timeouts":1,"stackwright":{"unseen":["value_specs"]}}');
  const { attributes } = recordOf(NETWORK);
  const { targetState, targetPrivate } = await move(NETWORK, NETWORK, attributes, { sourcePrivate });
  expect(decode(resources.get(NETWORK).fields, targetState)).toMatchObject(attributes);
  expect(targetPrivate).toEqual(sourcePrivate);
});

test.each([
  [VOLUME, NEW_GROUP, /^Only openstack_compute_secgroup_v2 can become .* Change its type to \w+_volume_v3/],
  ["aws_ebs_volume", NEW_VOLUME, /^Only \w+_volume_v1 or \w+_volume_v2 can become .* import the object/],
  ["openstack_lb_pool_v1", "openstack_lb_pool_v2", /^No other type can become .* removed with its API/],
])("%s cannot become %s", async (source, target, message) => {
  const reply = await move(source, target, { id: "x" });
  expect([reply.targetState, details(reply)]).toEqual([undefined, [expect.stringMatching(message)]]);
});

test("a newer schema version is refused", async () => {
  const refusal = [expect.stringContaining("A newer provider wrote it, with schema version 1")];
  expect(details(await upgrade(NETWORK, { id: "x" }, 1))).toEqual(refusal);
  expect(details(await move(VOLUME, NEW_VOLUME, { id: "x" }, { sourceSchemaVersion: 1 }))).toEqual(refusal);
});

test.each([...removedTypes])("%s names its successor, in a state and in a configuration", async (typeName, former) => {
  const advice = [expect.stringContaining(former.successor.to?.type ?? former.successor)];
  expect(details(await upgrade(typeName, { id: "x" }))).toEqual(advice);
  expect(details(await provider.validateResourceConfig({ typeName, config: undefined }))).toEqual(advice);
});

test("an engine shows the way forward, and then moves the objects without a write", async () => {
  const d = await driver();
  const { id: group } = await d.create("networking_secgroup_v2", { name: "web", description: "Web" });
  const { id: volume } = await d.create("blockstorage_volume_v3", { name: "data", size: 1 });
  const stored = (type, attributes) => ({
    mode: "managed",
    type,
    name: "a",
    provider: 'provider["terraform-provider-openstack/openstack"]',
    instances: [{ index_key: 0, schema_version: 0, attributes: { ...recordOf(type).attributes, ...attributes } }],
  });
  const objects = [stored(GROUP, { id: group, timeouts: null }), stored(VOLUME, { id: volume, image_id: null })];
  const workspace = new Workspace((await testCloud()).env());
  workspace.write("terraform.tfstate", JSON.stringify({ version: 4, serial: 1, lineage: "1.x", resources: objects }));
  d.mark();

  // The group is still in the configuration, and the volume only in the state.
  workspace.write("main.tf", `resource "${GROUP}" "a" {\n name = "web"\n rule { from_port = 22 }\n}`);
  expect((await workspace.plan()).errors).toEqual([expect.stringContaining(`to   = ${NEW_GROUP}.NAME`)]);
  const moved = (from, to) => `moved {\n from = ${from}.a\n to = ${to}.a\n}\n`;
  const current = `resource "${NEW_GROUP}" "a" {\n count = 1\n name = "web"\n description = "Web"\n}\n${moved(GROUP, NEW_GROUP)}`;
  workspace.write("main.tf", current);
  expect((await workspace.plan()).errors).toEqual([expect.stringContaining(`to   = ${NEW_VOLUME}.NAME`)]);

  workspace.write(
    "volume.tf",
    `resource "${NEW_VOLUME}" "a" {\n count = 1\n name = "data"\n size = 1\n}\n${moved(VOLUME, NEW_VOLUME)}`,
  );
  expect(await workspace.apply()).toMatchObject({
    errors: [],
    warnings: [expect.stringContaining("rules stay in the cloud")],
    changes: { [`${NEW_GROUP}.a[0]`]: "move", [`${NEW_VOLUME}.a[0]`]: "move" },
  });
  const ids = workspace.instances().map(({ type, attributes }) => [type, attributes.id]);
  expect(Object.fromEntries(ids)).toEqual({ [NEW_GROUP]: group, [NEW_VOLUME]: volume });
  expect(d.writes()).toEqual([]);
});
