import { addressNumber } from "../../kit/addresses.ts";
import { elementsOf, membersOf } from "../../schema/meaning.ts";
import { adminRules, type Lookup, quotaRule, type Rule, ruleFor } from "../adopt-relations.ts";
import { isRouterInterface, networks, type Port, ports, routers, subnets } from "./api.ts";
import * as neutron from "./index.ts";
import { network, networkLookup } from "./network.ts";
import { router, routerLookup } from "./router/index.ts";
import { routerInterface } from "./router-interface.ts";
import { routerRoute, subnetRoute } from "./routes.ts";
import { subnet, subnetLookup } from "./subnet.ts";

const file = "networks";

const networkRule = ruleFor(network, {
  file,
  // The MTUs are Ethernet's, and Ethernet's less the headers of GRE, VXLAN or Geneve.
  cloudDefaults: { admin_state_up: [true], port_security_enabled: [true], mtu: [1500, 1458, 1450, 1442, 0] },
  overrideArguments: (_row, { segments }) =>
    elementsOf(segments).some((each) => membersOf(each).physical_network) ? {} : { segments: undefined },
});

const subnetRule = ruleFor(subnet, {
  file,
  describe: (row) => ({ parent: row.network_id, label: row.cidr }),
  overrideArguments({ cidr, gateway_ip, allocation_pools }) {
    const [base = "", length] = cidr.split("/");
    const v6 = base.includes(":");
    const gateway = gateway_ip ? addressNumber(gateway_ip) - addressNumber(base) : undefined;
    const hosts = 2n ** BigInt((v6 ? 128 : 32) - Number(length)) - (v6 ? 1n : 2n);
    const free = gateway !== undefined && gateway > 0n && gateway <= hosts ? hosts - 1n : hosts;
    const pooled = allocation_pools.reduce(
      (sum, { start, end }) => sum + addressNumber(end) - addressNumber(start) + 1n,
      0n,
    );
    return {
      ...((gateway === 1n || (v6 && gateway === 0n)) && { gateway_ip: undefined }),
      ...(pooled === free && { allocation_pool: undefined }),
    };
  },
});

const routerRule = ruleFor(router, {
  file,
  omit: ["distributed", "external_fixed_ip"],
  cloudDefaults: { admin_state_up: [true] },
  overrideArguments: (row) => ({ enable_snat: row.external_gateway_info?.enable_snat === false ? false : undefined }),
});

const interfaceRule: Rule<Port> = {
  definition: routerInterface.definition,
  name: "router interface",
  file,
  ignores: (port) => !isRouterInterface(port),
  describe: ({ id, device_id, fixed_ips: [first] }, relations) => ({
    row: { id },
    parent: device_id,
    label: relations.get(subnets, first?.subnet_id)?.name || first?.ip_address,
  }),
  overrideArguments: ({ id }, _state, relations) =>
    relations.isUserMade(id) ? { subnet_id: undefined } : { port_id: undefined },
};

const routerRouteRule: Rule = {
  definition: routerRoute.definition,
  name: "router route",
  file,
  describe: (_row, _relations, route) => ({ parent: route.router_id, label: `to ${route.destination_cidr}` }),
  dependsOn: (_row, state, relations) => relations.interfacesOf(state.router_id),
};

const subnetRouteRule: Rule = {
  definition: subnetRoute.definition,
  name: "subnet route",
  file,
  describe: (_row, _relations, route) => ({ parent: route.subnet_id, label: `to ${route.destination_cidr}` }),
};

const segmentRule = ruleFor(neutron.segment, {
  file,
  scope: "admin",
  ignores: (row, relations) => !relations.get(networks, row.network_id),
  describe: (row) => ({
    parent: row.network_id,
    skip: !row.name && !row.description && "Neutron makes it with its network",
  }),
});

const sharingRule = ruleFor(neutron.rbacPolicy, {
  file,
  describe: ({ object_id, action, target_tenant }) => ({
    parent: object_id,
    label: String(action),
    skip: target_tenant === "*" && "its object's own shared or external argument holds it",
  }),
});

export const networkAdminRules: Rule[] = [
  ruleFor(neutron.bgpPeer, {
    file: "bgp",
    scope: "admin",
    requiredSecrets: ({ auth_type }) => (auth_type === "none" ? [] : ["password"]),
  }),
  ...adminRules("bgp", neutron.bgpSpeaker),
  quotaRule(neutron.networkQuota),
];

/** These refer to ports or floating IPs, which come after the servers. */
export const networkServiceRules: Rule[] = [
  ruleFor(neutron.trunk, { file: "ports", describe: (row) => ({ parent: row.port_id }) }),
  ruleFor(neutron.portForwarding, {
    file: "floating_ips",
    describe: (row) => ({ label: `${row.protocol} ${row.external_port}` }),
    dependsOn: (row, _state, relations) =>
      relations
        .get(ports, row.internal_port_id)
        ?.fixed_ips.flatMap(({ subnet_id }) => relations.interfacesOf(subnet_id)) ?? [],
  }),
  ruleFor(neutron.tapMirror, { file: "ports" }),
  ...[neutron.firewallRule, neutron.firewallPolicy, neutron.firewallGroup].map(({ definition }) =>
    ruleFor({ definition }, { file: "firewalls" }),
  ),
  ...[neutron.ikePolicy, neutron.ipsecPolicy, neutron.endpointGroup].map(({ definition }) =>
    ruleFor({ definition }, { file: "vpns" }),
  ),
  ruleFor(neutron.vpnService, {
    file: "vpns",
    dependsOn: (row, _state, relations) => relations.interfacesOf(row.router_id),
  }),
  ruleFor(neutron.siteConnection, { file: "vpns", requiredSecrets: () => ["psk"] }),
  ...[neutron.bgpVpn, ...neutron.bgpVpnAssociations].map(({ definition }) => ruleFor({ definition }, { file: "bgp" })),
];

export const networkRules: Rule[] = [
  ...[neutron.qosPolicy, ...neutron.qosRuleResources].map(({ definition }) => ruleFor({ definition }, { file: "qos" })),
  ruleFor(neutron.addressScope, { file }),
  ruleFor(neutron.subnetPool, {
    file,
    describe: ({ name }) => ({
      skip: /^stackwright( records|-stack:\S+ lock)$/.test(String(name)) && "converge owns it",
    }),
  }),
  ruleFor(neutron.addressGroup, { file: "security_groups" }),
  networkRule,
  segmentRule,
  sharingRule,
  subnetRule,
  routerRule,
  interfaceRule,
  routerRouteRule,
  subnetRouteRule,
];

export const networkLookups: Lookup[] = [
  { collection: networks, dataSource: networkLookup },
  { collection: subnets, dataSource: subnetLookup },
  { collection: routers, dataSource: routerLookup },
];
