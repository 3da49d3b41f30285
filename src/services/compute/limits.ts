import * as v from "valibot";
import { parseReply } from "../../cloud/rest/collection.ts";
import { anyObject } from "../../cloud/rest/shapes.ts";
import { plainValues } from "../../kit/plain.ts";
import { quotaId } from "../../kit/quota.ts";
import { dataSource } from "../../schema/definition.ts";
import { int, string } from "../../schema/field.ts";
import type { AnyField, Fields } from "../../schema/spec.ts";

const limitsReply = v.object({ limits: v.object({ absolute: anyObject }) });

const most = (objects: string, key: string): AnyField =>
  int(`The most ${objects}; -1 for no limit.`).api(key).computed();
const used = (objects: string, key: string): AnyField => int(`The ${objects} in use.`).api(key).computed();

const figures: Fields = {
  max_total_instances: most("servers", "maxTotalInstances"),
  max_total_cores: most("virtual CPUs", "maxTotalCores"),
  max_total_ram_size: most("MiB of memory", "maxTotalRAMSize"),
  max_total_keypairs: most("key pairs of each user", "maxTotalKeypairs"),
  max_server_meta: most("metadata keys of a server", "maxServerMeta"),
  max_image_meta: most("metadata keys of an image", "maxImageMeta"),
  max_personality: most("files injected into a server", "maxPersonality"),
  max_personality_size: most("bytes in an injected file", "maxPersonalitySize"),
  max_server_groups: most("server groups", "maxServerGroups"),
  max_server_group_members: most("servers in a group", "maxServerGroupMembers"),
  max_security_groups: most("nova-network security groups", "maxSecurityGroups"),
  max_security_group_rules: most("nova-network security group rules", "maxSecurityGroupRules"),
  max_total_floating_ips: most("nova-network floating IPs", "maxTotalFloatingIps"),
  total_instances_used: used("servers", "totalInstancesUsed"),
  total_cores_used: used("virtual CPUs", "totalCoresUsed"),
  total_ram_used: used("MiB of memory", "totalRAMUsed"),
  total_server_groups_used: used("server groups", "totalServerGroupsUsed"),
  total_security_groups_used: used("nova-network security groups", "totalSecurityGroupsUsed"),
  total_floating_ips_used: used("nova-network floating IPs", "totalFloatingIpsUsed"),
};

export const limitsLookup = dataSource<Fields>("openstack_compute_limits_v2", {
  doc: "Reads a project's compute limits, and how much of them it uses. Another project's need admin.",
  fields: { project_id: string("The project.").required(), ...figures },
  async read({ cloud, want }) {
    const project = String(want.project_id);
    const { projectId } = await cloud.connection.identity(cloud.deadline.signal);
    // Only an administrator may name a project, even the caller's own.
    const query = { tenant_id: project === projectId ? undefined : project };
    const { body } = await cloud.request({ service: "compute", method: "GET", path: ["limits"], query });
    const { absolute } = parseReply(limitsReply, body, "the compute limits").limits;
    return { ...plainValues(figures, absolute), id: quotaId(cloud, project) };
  },
});
