// Neutron's quotas, and what its objects take from them besides themselves.
import type { Cloud } from "../../cloud/cloud.ts";
import { unlessFailed } from "../../cloud/errors.ts";
import { unwrap } from "../../cloud/rest/collection.ts";
import { allowancesIn, one } from "../../kit/usage.ts";
import type { Quota, QuotaSource, Usage, UsageOp, Use } from "../../schema/usage.ts";
import { mapValues, textOf } from "../../schema/values.ts";
import { networkQuotas, projectless, securityGroups } from "./api.ts";

const defaultRules = projectless("default rule", "default_security_group_rule");
/** Before an operator could choose the default rules, a group got these many. */
export const FIXED_DEFAULTS = { used_in_default_sg: 4, used_in_non_default_sg: 2 };
const MOST_SERVICE_PORTS = 3;

async function defaultRuleCount(cloud: Cloud, flag: keyof typeof FIXED_DEFAULTS): Promise<number> {
  const rules = await cloud.once("default rules", () => unlessFailed(cloud.list(defaultRules)));
  return rules?.filter((rule) => rule[flag]).length ?? FIXED_DEFAULTS[flag];
}

const source: QuotaSource = {
  service: "network",
  async read(cloud, project) {
    const all = allowancesIn(unwrap(networkQuotas, (await cloud.call(networkQuotas, [project, "details"])).body));
    const { security_group: groups, security_group_rule: rules } = all;
    if (groups?.used !== 0 || !rules || (groups.limit < 0 && rules.limit < 0)) return all;
    // Neutron makes a project's default group with its first network, port or group.
    const used = await defaultRuleCount(cloud, "used_in_default_sg");
    return { ...all, security_group: { ...groups, used: 1 }, security_group_rule: { ...rules, used } };
  },
};

const UNITS = {
  network: "networks",
  subnet: "subnets",
  subnetpool: "subnet pools",
  port: "ports",
  router: "routers",
  floatingip: "floating IPs",
  security_group: "security groups",
  security_group_rule: "security group rules",
  rbac_policy: "RBAC policies",
  trunk: "trunks",
  firewall_group: "firewall groups",
  firewall_policy: "firewall policies",
  firewall_rule: "firewall rules",
  vpnservice: "VPN services",
  endpoint_group: "endpoint groups",
  ipsec_site_connection: "site connections",
  ikepolicy: "IKE policies",
  ipsecpolicy: "IPsec policies",
  bgpvpn: "BGP VPNs",
};

export const quotas = mapValues(UNITS, (unit, key) => ({ source, key, unit })) as Record<keyof typeof UNITS, Quota>;

/** For a type that takes one of its own quota, and nothing else. */
export const neutronUsage = (key: keyof typeof UNITS): Usage[] => [one(quotas[key])];

const servicePorts: Use = {
  quota: quotas.port,
  amount: 0,
  doubt: { reason: "the cloud may add ports for DHCP and metadata", most: MOST_SERVICE_PORTS },
};

export const networkUsage: Usage[] = [one(quotas.network), { count: () => [servicePorts] }];

async function groupRules({ cloud, values, event }: UsageOp): Promise<Use[]> {
  const quota = quotas.security_group_rule;
  if (event === "delete") {
    const group = await cloud.fetch(securityGroups, String(values.id));
    return group?.security_group_rules.map(({ id }) => ({ quota, amount: 1, id })) ?? [];
  }
  const made = await defaultRuleCount(cloud, "used_in_non_default_sg");
  return [{ quota, amount: values.delete_default_rules ? 0 : made, peak: made }];
}

export const securityGroupUsage: Usage[] = [one(quotas.security_group), { count: groupRules }];

/** Neutron deletes an interface's port with it, also one that it was given. A gateway's port belongs to no project. */
export const routerInterfaceUsage: Usage[] = [
  {
    count: ({ values, event }) =>
      event === "create" && values.subnet_id === undefined
        ? []
        : [{ quota: quotas.port, amount: 1, id: textOf(values.id), isUnenforced: true }],
  },
];
