import { addressGroups, securityGroupRules, securityGroups } from "../../api/network.ts";
import { toRow } from "../../cloud/collection.ts";
import { ApiError, CloudError } from "../../cloud/errors.ts";
import { ipPrefix, ipVersionOf } from "../../kit/addresses.ts";
import { listedOnce } from "../../kit/candidates.ts";
import { description, tenantId } from "../../kit/neutron.ts";
import { part } from "../../kit/part.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { between } from "../../kit/text-fields.ts";
import { int, ref, string } from "../../schema/field.ts";
import { namesOf } from "../../schema/inferred.ts";
import type { Draft } from "../../schema/operations.ts";
import { UNSEEN } from "../../schema/values.ts";
import { canonicalProtocol, checkProtocol, isIcmp } from "./ip-protocols.ts";

const LAST_PORT = 65535;

const protocol = string("The IP protocol, by name or number. Omit it for all.")
  .canonical(canonicalProtocol)
  .check(checkProtocol)
  .forceNew();

/** Neutron stores the whole range of ports as no range. */
const coversAllPorts = (min: unknown, max: unknown): boolean => (!min && !max) || (min === 1 && max === LAST_PORT);

const portRange = part(securityGroupRules, {
  fields: {
    port_range_min: int("The first port, or the ICMP type. `0` to `0` means all.")
      .check(between(0, LAST_PORT))
      .forceNew(),
    port_range_max: int("The last port, or the ICMP code.").check(between(0, LAST_PORT)).forceNew(),
  },
  uses: { protocol },
  rules: {
    port_range_min({ port_range_min: min, port_range_max: max, protocol }) {
      if (!min && !max) return undefined;
      if (!protocol) return "needs protocol to be set";
      if (isIcmp(protocol))
        return (
          (min === undefined || Math.max(min, max ?? 0) > 255) &&
          "must be an ICMP type, and port_range_max a code, from 0 to 255"
        );
      return !(min && max && min <= max) && "must be at least 1, and port_range_max at least as high";
    },
  },
  plan(draft) {
    const { prior } = draft;
    const unchanged =
      prior &&
      coversAllPorts(prior.port_range_min, prior.port_range_max) &&
      coversAllPorts(draft.planned("port_range_min"), draft.planned("port_range_max"));
    if (unchanged) draft.keep("port_range_min", "port_range_max");
  },
  createBody: ({ want: { port_range_min, port_range_max } }) =>
    port_range_min || port_range_max ? { port_range_min, port_range_max } : undefined,
  read({ port_range_min, port_range_max }, { known }) {
    const folded = !port_range_min && known.port_range_min === 1 && known.port_range_max === LAST_PORT;
    return folded ? { port_range_min: UNSEEN, port_range_max: UNSEEN } : { port_range_min, port_range_max };
  },
});

const remotes = {
  remote_ip_prefix: ipPrefix("The addresses at the other end.")
    .auto()
    .forceNew()
    .conflicts("remote_group_id", "remote_address_group_id"),
  remote_group_id: ref(securityGroups, "The group of the ports at the other end.")
    .auto()
    .forceNew()
    .conflicts("remote_address_group_id"),
  remote_address_group_id: ref(addressGroups, "The address group at the other end.").auto().forceNew(),
};

const isAnywhere = (prefix: unknown): boolean => typeof prefix === "string" && prefix.endsWith("/0");

/** A rule with no remote, such as Neutron's default ones, admits every address. */
function keepAnywhere(draft: Draft<typeof remotes>): void {
  const { prior, config } = draft;
  const hadNoRemote = prior && !prior.remote_ip_prefix && !prior.remote_group_id && !prior.remote_address_group_id;
  if (hadNoRemote && isAnywhere(config.remote_ip_prefix)) draft.keep("remote_ip_prefix");
}

export const securityGroupRule = restResource("openstack_networking_secgroup_rule_v2", securityGroupRules, {
  doc: "Allows one kind of traffic to or from the ports of a security group.",
  fields: {
    security_group_id: ref(securityGroups, "The group that it belongs to.").required().forceNew(),
    direction: string("The direction, seen from the port.").oneOf("ingress", "egress").required().forceNew(),
    ethertype: string("The IP version.").oneOf("IPv4", "IPv6").required().forceNew(),
    protocol,
    ...remotes,
    description: description.forceNew(),
    tenant_id: tenantId,
  },
  rules: {
    remote_ip_prefix: ({ remote_ip_prefix: prefix, ethertype }) =>
      prefix && ethertype !== `IPv${ipVersionOf(prefix)}` && `must be an ${ethertype} range, as ethertype says`,
  },
  timeouts: { delete: "10m" },
})
  .with(portRange)
  .override((base) => ({
    plan(draft) {
      base.plan(draft);
      keepAnywhere(draft);
    },
    create: (op) =>
      base.create(op).catch((error: unknown) => {
        if (!(error instanceof ApiError && error.type === "SecurityGroupRuleExists")) throw error;
        throw new CloudError(
          `${error.message}\nImport that rule. If Neutron made it with the group, you can instead create the group with delete_default_rules = true.`,
        );
      }),
  }))
  .findBy([["security_group_id", "direction", "ethertype"]], {
    // Neutron lists the groups with their rules far faster than the rules alone.
    rows: async (cloud) =>
      (await listedOnce(cloud, securityGroups))
        .flatMap((group) => group.security_group_rules)
        .map((rule) => toRow(securityGroupRules, rule)),
    also: ["protocol", "port_range_min", "port_range_max", ...namesOf(remotes)],
    normal: (rule) => ({
      ...rule,
      ...(coversAllPorts(rule.port_range_min, rule.port_range_max) && { port_range_min: null, port_range_max: null }),
      ...(isAnywhere(rule.remote_ip_prefix) && { remote_ip_prefix: null }),
      ...(rule.remote_address_group_id === UNSEEN && { remote_address_group_id: null }),
    }),
  });
