import { ApiError, ConflictError } from "../../cloud/errors.ts";
import { release } from "../../cloud/recovery/takeover.ts";
import { toRow } from "../../cloud/rest/collection.ts";
import { part } from "../../kit/part.ts";
import { listedOnce } from "../../kit/rest-listing.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { ref } from "../../schema/field.ts";
import { namesOf } from "../../schema/inferred.ts";
import type { Draft } from "../../schema/operations.ts";
import { NOT_READ } from "../../schema/values.ts";
import { securityGroupRules, securityGroups } from "./api.ts";
import { description, tenantId } from "./common.ts";
import {
  coversAllPorts,
  isAnywhere,
  isIcmpTypeZero,
  LAST_PORT,
  normalTraffic,
  portsBody,
  portsProblem,
  prefixProblem,
  rulesOfGroup,
  traffic,
  withoutZeroCode,
} from "./security-group-traffic.ts";
import { neutronUsage } from "./usage.ts";

const protocol = traffic.protocol.forceNew();

// A state has the same zeros for both, and planning a replacement would open the group further.
const TYPE_ZERO =
  "This rule allows only ICMP type 0, which a configuration cannot say. It stays as it is, but a replacement would allow every ICMP type.";

const portRange = part(securityGroupRules, {
  fields: { port_range_min: traffic.port_range_min.forceNew(), port_range_max: traffic.port_range_max.forceNew() },
  uses: { protocol },
  rules: { port_range_min: portsProblem },
  plan(draft) {
    const { prior } = draft;
    const unchanged =
      prior &&
      coversAllPorts(prior.port_range_min, prior.port_range_max) &&
      coversAllPorts(draft.planned("port_range_min"), draft.planned("port_range_max"));
    if (unchanged) draft.keep("port_range_min", "port_range_max");
  },
  createBody: ({ want }) => portsBody(want),
  read(row, { known, importing, warn }) {
    const { port_range_min, port_range_max } = row;
    if (importing && isIcmpTypeZero(row)) warn(TYPE_ZERO);
    const folded = !port_range_min && known.port_range_min === 1 && known.port_range_max === LAST_PORT;
    return folded ? { port_range_min: NOT_READ, port_range_max: NOT_READ } : { port_range_min, port_range_max };
  },
});

const remotes = {
  remote_ip_prefix: traffic.remote_ip_prefix.auto().forceNew(),
  remote_group_id: traffic.remote_group_id.auto().forceNew(),
  remote_address_group_id: traffic.remote_address_group_id.auto().forceNew(),
};

function keepAnywhere(draft: Draft<typeof remotes>): void {
  const { prior, config } = draft;
  const hadNoRemote = prior && !prior.remote_ip_prefix && !prior.remote_group_id && !prior.remote_address_group_id;
  if (hadNoRemote && isAnywhere(config.remote_ip_prefix)) draft.keep("remote_ip_prefix");
}

export const securityGroupRule = restResource("openstack_networking_secgroup_rule_v2", securityGroupRules, {
  doc: "Allows one kind of traffic to or from the ports of a security group.",
  usage: neutronUsage("security_group_rule"),
  fields: {
    security_group_id: ref(securityGroups, "The group that it belongs to.").required().forceNew(),
    direction: traffic.direction.forceNew(),
    ethertype: traffic.ethertype.forceNew(),
    protocol,
    ...remotes,
    description: description.forceNew(),
    tenant_id: tenantId,
  },
  rules: { remote_ip_prefix: prefixProblem },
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
        throw new ConflictError(
          `${error.message}\nImport that rule. If Neutron made it with the group, you can instead create the group with delete_default_rules = true.`,
        );
      }),
    delete: (op) =>
      release(op, rulesOfGroup(op.prior.security_group_id), async (taken) => taken.has(op.id) || base.delete(op)),
  }))
  .findBy([["security_group_id", "direction", "ethertype"]], {
    // Neutron lists the groups with their rules far faster than the rules alone.
    rows: async (op) =>
      (await listedOnce(op, securityGroups))
        .flatMap((group) => group.security_group_rules)
        .map((rule) => toRow(securityGroupRules, withoutZeroCode(rule))),
    also: ["protocol", "port_range_min", "port_range_max", ...namesOf(remotes)],
    normal: (rule) => ({
      ...normalTraffic(rule),
      ...(rule.remote_address_group_id === NOT_READ && { remote_address_group_id: null }),
    }),
  });
