import { addressNumber } from "../../kit/addresses.ts";
import { elementsOf, membersOf } from "../../schema/meaning.ts";
import { isRouterInterface, type Lookup, type Rule, restRule } from "../adopt-relations.ts";
import { networks, type Port, routers, subnets } from "./api.ts";
import { network, networkLookup } from "./network.ts";
import { router, routerLookup } from "./router/index.ts";
import { routerInterface } from "./router-interface.ts";
import { routerRoute, subnetRoute } from "./routes.ts";
import { subnet, subnetLookup } from "./subnet.ts";

const file = "networks";

const networkRule = restRule(network, {
  file,
  // The MTUs are Ethernet's, and Ethernet's less the headers of GRE, VXLAN or Geneve.
  cloudDefaults: { admin_state_up: [true], port_security_enabled: [true], mtu: [1500, 1458, 1450, 1442, 0] },
  overrideArguments: (_row, { segments }) =>
    elementsOf(segments).some((each) => membersOf(each).physical_network) ? {} : { segments: undefined },
});

const subnetRule = restRule(subnet, {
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

const routerRule = restRule(router, {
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

export const networkRules: Rule[] = [
  networkRule,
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
