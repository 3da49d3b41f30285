// State that upstream wrote mixes null, "", 0, false and [] for what is unset, and has nothing of ours in private.
import { describe, expect, test } from "vitest";
import { isZero, mapValues } from "../../src/schema/values.ts";
import { resources } from "../../src/services/index.ts";
import {
  exists,
  lan,
  NETWORK,
  newGroup,
  PORT,
  publicId,
  ROUTER,
  RULE,
  samples,
} from "../services/network/networking.ts";
import { testCloud } from "../support/cloud.ts";
import { driver } from "../support/driver.ts";

const ZEROS = { string: "", number: 0, bool: false, list: [], set: [], map: {}, object: null };
const spellings = { null: () => null, "a zero value": ({ shape }) => ZEROS[shape.kind] };

describe.each(Object.entries(spellings))("with %s for what is unset", (_, spell) => {
  test.each(samples)("$type plans nothing and can be destroyed", async (sample) => {
    const d = await driver();
    const config = await sample.config(d);
    const { state, id } = await d.create(sample.type, config);
    const { fields } = resources.get(`openstack_${sample.type}`);
    const written = mapValues(fields, ({ spec }, name) => (isZero(state[name]) ? spell(spec) : state[name]));
    const it = d.open(sample.type, { ...written, removed_long_ago: [{ x: 1 }] });
    await it.settles(config);
    await it.destroy();
    expect(await exists(sample, config, id)).toBe(false);
  });
});

test("a router's state without the gateway's former name plans nothing", async () => {
  const d = await driver();
  const config = { external_network_id: publicId };
  const { external_gateway: _, ...state } = (await d.create(ROUTER, config)).state;
  await d.open(ROUTER, state).settles(config);
});

test("a port's blocks, as upstream stores them, plan nothing", async () => {
  const d = await driver();
  const { network_id, subnet_id } = await lan(d);
  const config = { network_id, fixed_ip: [{ subnet_id }], allowed_address_pairs: [{ ip_address: "10.0.0.8" }] };
  const { state } = await d.create(PORT, config);
  const blocks = {
    fixed_ip: [{ subnet_id, ip_address: "" }],
    allowed_address_pairs: [{ ip_address: "10.0.0.8", mac_address: "" }],
    binding: [{ host_id: "", profile: "", vif_details: {}, vif_type: "", vnic_type: "normal" }],
  };
  await d.open(PORT, { ...state, ...blocks }).settles(config);
});

test("a rule whose ICMP code of 0 upstream never sent is not replaced", async () => {
  const d = await driver();
  const base = { security_group_id: await newGroup(d), direction: "ingress", ethertype: "IPv4", protocol: "icmp" };
  const { state } = await d.create(RULE, { ...base, port_range_min: 8 });
  await d.open(RULE, state).settles({ ...base, port_range_min: 8, port_range_max: 0 });
});

test("a state of the wrong shape is an error that names the attribute", async () => {
  const d = await driver();
  await expect(d.open(NETWORK, { id: "x", tags: "a" }).refresh()).rejects.toThrow(/tags is not of the expected type/);
});

test("a port's addresses keep the order of the state, and a new port's take the cloud's", async () => {
  const d = await driver();
  const { network_id, subnet_id } = await lan(d);
  const config = { network_id, fixed_ip: ["10.0.0.20", "10.0.0.10"].map((ip_address) => ({ subnet_id, ip_address })) };
  const { state, id } = await d.create(PORT, config);
  const { port } = await (await testCloud()).http("network").get(`ports/${id}`);
  expect(state.all_fixed_ips).toEqual(port.fixed_ips.map((each) => each.ip_address));
  for (const all_fixed_ips of [state.all_fixed_ips, state.all_fixed_ips.toReversed()]) {
    const it = d.open(PORT, { ...state, all_fixed_ips });
    await it.settles(config);
    expect(it.state.all_fixed_ips).toEqual(all_fixed_ips);
  }
});
