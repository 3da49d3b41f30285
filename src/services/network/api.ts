import * as v from "valibot";
import { tokenIn } from "../../cloud/recovery/token.ts";
import type { RestClient } from "../../cloud/rest/client.ts";
import {
  type Body,
  type Bulk,
  type ChildCollection,
  type Collection,
  childOf,
  parseReply,
  type Row,
  type StatusRules,
} from "../../cloud/rest/collection.ts";
import type { Recovery } from "../../cloud/rest/recovery-rules.ts";
import { anyObject, maybeFlag, maybeNumber, maybeText, row, texts } from "../../cloud/rest/shapes.ts";
import type { Feature } from "../../schema/feature.ts";
import { servers } from "../compute/api.ts";

/** Neutron takes no tags in a create, so the token goes in the description. */
export const described = { token: tokenIn("description"), key: ["name", "description"] };

const status: StatusRules = { key: "status", pending: /^(PENDING_.*|BUILD)$/, failed: /^ERROR$/i };

export function neutron<R extends Row, Name extends string>(
  name: Name,
  envelope: string,
  shape: v.GenericSchema<unknown, R>,
  refusedFilters: readonly string[] = [],
  recovery: Recovery = described,
  bulk: Bulk = {},
): Collection<R, Name> {
  const listEnvelope = `${envelope}s`;
  const path = [listEnvelope.replaceAll("_", "-")];
  return {
    name,
    service: "network",
    path,
    envelope,
    listEnvelope,
    shape,
    status,
    sharedKeys: ["shared", "router:external"],
    refusedFilters,
    recovery: { narrowBy: ["name", "network_id", "security_group_id"], narrowByProject: true, ...recovery },
    synchronous: true,
    bulk: { byId: true, projectFilter: "project_id", ...bulk },
  };
}

const tags = v.optional(texts);
const fixedIps = v.array(v.object({ subnet_id: v.string(), ip_address: v.string() }));
const routes = v.array(v.object({ destination: v.string(), nexthop: v.string() }));
export type Route = v.InferOutput<typeof routes>[number];

const segment = {
  "provider:network_type": maybeText,
  "provider:physical_network": maybeText,
  "provider:segmentation_id": maybeNumber,
};

export const networks = neutron(
  "network",
  "network",
  row({
    name: maybeText,
    tags,
    "router:external": maybeFlag,
    segments: v.nullish(v.array(v.object(segment))),
    ...segment,
  }),
  ["vlan_transparent"],
);

export const subnets = neutron(
  "subnet",
  "subnet",
  row({
    name: maybeText,
    tags,
    network_id: v.string(),
    cidr: v.string(),
    gateway_ip: maybeText,
    allocation_pools: v.array(v.object({ start: v.string(), end: v.string() })),
    host_routes: routes,
  }),
  ["dns_publish_fixed_ip"],
  { ...described, parents: ["network_id"], key: [...described.key, "network_id"] },
);

const portShape = row({
  name: maybeText,
  description: maybeText,
  tags,
  network_id: v.string(),
  mac_address: v.string(),
  device_id: maybeText,
  device_owner: maybeText,
  fixed_ips: fixedIps,
  security_groups: v.nullish(texts, []),
  allowed_address_pairs: v.nullish(v.array(v.object({ ip_address: v.string(), mac_address: maybeText })), []),
  extra_dhcp_opts: v.nullish(
    v.array(v.object({ opt_name: v.string(), opt_value: maybeText, ip_version: v.nullish(v.number(), 4) })),
    [],
  ),
  "binding:host_id": maybeText,
  "binding:profile": v.nullish(anyObject),
  "binding:vif_details": v.nullish(anyObject),
  "binding:vif_type": maybeText,
  "binding:vnic_type": maybeText,
});
export type Port = v.InferOutput<typeof portShape>;
export const ports = neutron(
  "port",
  "port",
  portShape,
  ["dns_name"],
  {
    ...described,
    parents: ["network_id"],
    // With the device in the key, ports that Nova, Octavia, routers and DHCP make on the same network do not match.
    key: [...described.key, "network_id", "device_id", "device_owner"],
  },
  { owner: { key: "device_id", collection: servers } },
);

/** Not `network:router_ha_interface`, which is the port over which an HA router's instances watch each other. */
export const isRouterInterface = ({ device_owner }: Port): boolean =>
  /^network:(router_interface|ha_router_replicated_interface)/.test(device_owner ?? "");

const gateway = v.object({
  network_id: maybeText,
  enable_snat: maybeFlag,
  qos_policy_id: maybeText,
  external_fixed_ips: v.nullish(fixedIps, []),
});
export type Gateway = v.InferOutput<typeof gateway>;

export const routers = neutron(
  "router",
  "router",
  row({ tags, external_gateway_info: v.nullish(gateway), routes: v.nullish(routes, []) }),
  // Only older releases, such as Victoria, refuse `flavor_id`.
  ["status", "distributed", "flavor_id"],
);

export const securityGroupRules = neutron(
  "security group rule",
  "security_group_rule",
  row({ port_range_min: maybeNumber, port_range_max: maybeNumber }),
  [],
  {
    // Nothing of a rule can change, so it has no place for a token.
    parents: ["security_group_id"],
    key: [
      "security_group_id",
      "direction",
      "ethertype",
      "protocol",
      "port_range_min",
      "port_range_max",
      "remote_ip_prefix",
      "remote_group_id",
      "remote_address_group_id",
    ],
    normal: ({ protocol, ethertype, port_range_min: min, port_range_max: max }): Body => ({
      ...(ethertype === "IPv6" && /^(icmp|icmpv6|1|58)$/i.test(String(protocol)) && { protocol: "ipv6-icmp" }),
      ...(min === 1 && max === 65_535 && { port_range_min: null, port_range_max: null }),
    }),
    unique: true,
  },
  { createsBy: "security_group_id" },
);

export const securityGroups = neutron(
  "security group",
  "security_group",
  row({ name: maybeText, tags, security_group_rules: v.nullish(v.array(row({})), []) }),
  ["stateful"],
  described,
  { embeds: { key: "security_group_rules", collection: securityGroupRules } },
);

export const floatingIps = neutron(
  "floating IP",
  "floatingip",
  row({
    tags,
    description: maybeText,
    floating_ip_address: v.string(),
    floating_network_id: v.string(),
    port_id: maybeText,
    fixed_ip_address: maybeText,
  }),
  [],
  {
    // Every update binds it anew, and Neutron cannot choose among a port's addresses.
    token: { ...described.token, resends: ["port_id", "fixed_ip_address"] },
    parents: ["port_id"],
    key: ["description", "port_id"],
  },
);

export const addressGroups = neutron("address group", "address_group", row({ addresses: texts }));
export const addressScopes = neutron("address scope", "address_scope", row({}), [], { token: tokenIn("name") });
export const subnetPools = neutron("subnet pool", "subnetpool", row({ tags, prefixes: texts }));

const subPort = v.object({ port_id: v.string(), segmentation_type: v.string(), segmentation_id: v.number() });
export type SubPort = v.InferOutput<typeof subPort>;
export const trunks = neutron("trunk", "trunk", row({ tags, sub_ports: v.array(subPort) }), ["status"], {
  ...described,
  parents: ["port_id"],
  key: ["port_id"],
  unique: true,
});

export const rbacPolicies = {
  ...neutron("RBAC policy", "rbac_policy", row({}), [], {
    parents: ["object_id"],
    key: ["object_id", "action", "target_tenant"],
    unique: true,
  }),
  path: ["rbac-policies"],
  listEnvelope: "rbac_policies",
};

export const qosPolicies = {
  ...neutron("QoS policy", "policy", row({ tags })),
  path: ["qos", "policies"],
  recovery: described,
  // Below /qos, Neutron loses the body of a request for tags.
  tagPath: ["policies"],
  listEnvelope: "policies",
};

/** For objects that show no project of their own, and so are not listed by one. */
export function projectless<Name extends string>(
  name: Name,
  envelope: string,
  recovery: Recovery = {},
): Collection<Row, Name> {
  const listEnvelope = `${envelope}s`;
  const facts = { recovery: { inheritsProject: true, ...recovery }, synchronous: true };
  return {
    name,
    service: "network",
    path: [listEnvelope],
    envelope,
    listEnvelope,
    shape: row({}),
    ...facts,
  };
}

export const segments = {
  ...projectless("segment", "segment", {
    ...described,
    parents: ["network_id"],
    key: [...described.key, "network_id", "network_type"],
    narrowBy: ["name", "network_id"],
    listsFirst: true,
  }),
  refusedFilters: ["segmentation_id"],
};
export const networkQuotas = projectless("network quota", "quota");

export const portForwardings = childOf(
  floatingIps,
  "floatingip_id",
  projectless("port forwarding", "port_forwarding", { ...described, key: ["protocol", "external_port"], unique: true }),
);

export function qosRules(kind: string): ChildCollection {
  const rules = projectless(`QoS ${kind.replace("_", " ")} rule`, `${kind}_rule`, { key: ["direction"], unique: true });
  return childOf(qosPolicies, "qos_policy_id", rules);
}

const extensionList = v.object({ extensions: v.array(v.object({ alias: v.string() })) });

export async function hasExtension(cloud: RestClient, alias: string): Promise<boolean> {
  const { extensions } = await cloud.once("network extensions", async () => {
    const { body } = await cloud.request({ service: "network", method: "GET", path: ["extensions"] });
    return parseReply(extensionList, body, "the network extensions");
  });
  return extensions.some((extension) => extension.alias === alias);
}

export const extension = (alias: string): Feature => ({
  name: `Neutron's ${alias} extension`,
  absence: async (cloud) => ((await hasExtension(cloud, alias)) ? undefined : "which this cloud lacks"),
});
