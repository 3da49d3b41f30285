import { lookup } from "../../kit/lookup.ts";
import { part } from "../../kit/part.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { bool, ref } from "../../schema/field.ts";
import { NOT_READ } from "../../schema/values.ts";
import { extension, securityGroupRules, securityGroups } from "./api.ts";
import { blockingPorts, description, name, tenantId } from "./common.ts";
import { neutronTags } from "./tags.ts";
import { securityGroupUsage } from "./usage.ts";

const defaultRules = part(securityGroups, {
  fields: {
    delete_default_rules: bool(
      "Deletes the rules that Neutron puts in a new group, which allow all egress.",
    ).forceNew(),
  },
  async afterCreate({ cloud, id, want }) {
    if (!want.delete_default_rules) return;
    const { security_group_rules } = await cloud.require(securityGroups, id);
    await Promise.all(security_group_rules.map((rule) => cloud.delete(securityGroupRules, rule.id)));
  },
  read: () => ({ delete_default_rules: NOT_READ }),
});

export const securityGroup = restResource("openstack_networking_secgroup_v2", securityGroups, {
  doc: "A set of firewall rules for ports.",
  usage: securityGroupUsage,
  fields: {
    name: name.required(),
    description: description.auto(),
    tenant_id: tenantId,
    stateful: bool("Whether replies to allowed traffic are allowed too.")
      .auto()
      .needs(extension("stateful-security-group"), () => true),
  },
  timeouts: { delete: "10m" },
  blockers: ({ cloud, id }) =>
    blockingPorts(cloud, { security_groups: id }, (port) => port.security_groups.includes(id)),
})
  .with(defaultRules)
  .with(neutronTags(securityGroups));

export const securityGroupLookup = lookup(securityGroup, {
  doc: "Finds one security group.",
  filters: ["name", "description", "tenant_id", "stateful", "tags"],
  outputs: ["tenant_id", "stateful", "all_tags"],
  fields: { secgroup_id: ref(securityGroups, "Its id.").api("id") },
});
