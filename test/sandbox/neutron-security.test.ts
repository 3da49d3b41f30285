import { expect, test } from "vitest";
import { testCloud, uniqueName } from "../support/cloud.ts";
import { NO_SUCH_ID, neutronAs } from "./neutron-client.ts";

const cloud = await testCloud();
const { answers, make, edit, show, list } = await neutronAs("demo");
const RULES = "security-group-rules";
const ports = (port_range_min, port_range_max, protocol = "tcp") => ({ protocol, port_range_min, port_range_max });

test("rules are checked, normalised and never duplicated", async () => {
  const group = await make("security-groups", { name: uniqueName() });
  expect(group.security_group_rules.map(({ direction }) => direction)).toEqual(["egress", "egress"]);
  const rule = (fields) => ({ security_group_id: group.id, direction: "ingress", ...fields });
  const twoRemotes = `400 SecurityGroup${cloud.isOld ? "RemoteGroupAndRemoteIpPrefix" : "MultipleRemoteEntites"}`;
  const normalised = (await cloud.has("extension:security-groups-normalized-cidr")) && {
    normalized_cidr: "10.0.0.0/8",
  };
  for (const [outcome, fields] of [
    ["400 SecurityGroupRuleInvalidProtocol", { protocol: "smoke" }],
    ["400 SecurityGroupProtocolRequiredWithPorts", { port_range_min: 1 }],
    ["400 SecurityGroupInvalidPortRange", ports(9, 1)],
    ["400 SecurityGroupInvalidPortValue", ports(0, 1)],
    ["400 SecurityGroupInvalidIcmpValue", ports(300, null, "icmp")],
    ["400 SecurityGroupMissingIcmpType", ports(null, 1, "icmp")],
    ["400 SecurityGroupInvalidProtocolForPort", ports(1, 2, "gre")],
    ["400 SecurityGroupRuleParameterConflict", { remote_ip_prefix: "::/0" }],
    ["400 SecurityGroupEthertypeConflictWithProtocol", { protocol: "ipv6-icmp" }],
    [twoRemotes, { remote_ip_prefix: "10.0.0.0/8", remote_group_id: group.id }],
    ["400 InvalidCIDR", { remote_ip_prefix: "nonsense" }],
    ["404 SecurityGroupNotFound", { remote_group_id: NO_SUCH_ID }],
    [
      "409 SecurityGroupRuleExists",
      { direction: "egress", protocol: cloud.isOld ? null : "any", remote_ip_prefix: "" },
    ],
    ["409 SecurityGroupRuleExists", { direction: "egress", remote_ip_prefix: "0.0.0.0/0" }],
  ] as const) {
    await make(RULES, rule(fields), outcome);
  }
  for (const [given, stored] of [
    [ports(1, 65535, "TCP"), ports(null, null)],
    [ports("0", 0, "icmp"), ports(0, 0, "icmp")],
    [
      { protocol: 17, remote_ip_prefix: "10.0.0.1" },
      { protocol: "17", remote_ip_prefix: "10.0.0.1/32" },
    ],
    [{ remote_ip_prefix: "10.0.0.1/8" }, { remote_ip_prefix: "10.0.0.1/8", ...normalised }],
    [
      { ethertype: "ipv6", protocol: "icmp" },
      { ethertype: "IPv6", protocol: "ipv6-icmp" },
    ],
  ]) {
    expect.soft(await make(RULES, rule(given))).toMatchObject(stored);
  }
  await make(RULES, rule({ protocol: "6" }), "409 SecurityGroupRuleExists");

  const bulk = (outcome, ...rules) => answers(outcome, "POST", RULES, { security_group_rules: rules.map(rule) });
  const other = await make("security-groups", { name: uniqueName() });
  await bulk("409 DuplicateSecurityGroupRuleInPost", ports(22, 22), ports(22, 22));
  await bulk("400 SecurityGroupNotSingleGroupRules", ports(22, 22), { security_group_id: other.id });
  await bulk("400 SecurityGroupInvalidPortRange", ports(22, 22), ports(9, 1));
  await bulk("201", ports(22, 22), { remote_group_id: other.id });
  await answers("204", "DELETE", `security-groups/${other.id}`);
  expect(await list(`${RULES}?security_group_id=${group.id}`)).toHaveLength(8);
});

test("an address group cannot go while a rule names it", async ({ skip }) => {
  skip(!(await cloud.has("extension:security-groups-remote-address-group")));
  const { id } = await make("address-groups", { name: uniqueName(), addresses: ["10.0.0.0/8"] });
  const security_group_id = (await make("security-groups", { name: uniqueName() })).id;
  await make(RULES, { security_group_id, direction: "ingress", remote_address_group_id: id });
  await answers("409 AddressGroupInUse", "DELETE", `address-groups/${id}`);
});

test("port security ties groups and address pairs to a port", async () => {
  await make("security-groups", { name: "Default" }, "409 SecurityGroupDefaultAlreadyExists");
  const group = await make("security-groups", { name: uniqueName() });
  const network_id = (await make("networks", {})).id;
  const allowed_address_pairs = [{ ip_address: "10.0.0.9" }];
  const port = await make("ports", { network_id, allowed_address_pairs });
  const path = `ports/${port.id}`;
  expect(port.allowed_address_pairs).toEqual([{ ip_address: "10.0.0.9", mac_address: port.mac_address }]);
  expect((await show(`security-groups/${port.security_groups[0]}`)).name).toBe("default");
  expect((await make("ports", { network_id, security_groups: [] })).security_groups).toEqual([]);
  await edit(path, { security_groups: [NO_SUCH_ID] }, "404 SecurityGroupNotFound");
  await edit(path, { security_groups: [group.id, group.id] }, "400 HTTPBadRequest");
  await edit(path, { security_groups: [group.id] });
  await answers("409 SecurityGroupInUse", "DELETE", `security-groups/${group.id}`);
  await edit(`security-groups/${group.id}`, { stateful: false }, "409 SecurityGroupInUse");
  const stateless = await make("security-groups", { name: uniqueName(), stateful: false });
  await edit(path, { security_groups: [group.id, stateless.id] }, "409 SecurityGroupConflict");
  const off = { port_security_enabled: false };
  await edit(path, off, "409 AddressPairAndPortSecurityRequired");
  await edit(path, { ...off, allowed_address_pairs: [] }, "409 PortSecurityPortHasSecurityGroup");
  await edit(path, { ...off, allowed_address_pairs: [], security_groups: [] });
  await edit(path, { security_groups: [group.id] }, "400 PortSecurityAndIPRequiredForSecurityGroups");
});
