import type { Cloud } from "../../../cloud/cloud.ts";
import { ApiError, unlessGone } from "../../../cloud/errors.ts";
import { deleteAndWait } from "../../../cloud/rest/background.ts";
import { HANDOVER_MS } from "../../../cloud/rest/deadline.ts";
import { waitFor } from "../../../cloud/rest/status.ts";
import { lookup } from "../../../kit/lookup.ts";
import { intersect } from "../../../kit/members.ts";
import { restResource } from "../../../kit/rest-resource.ts";
import { bool, ref, string } from "../../../schema/field.ts";
import { ports } from "../api.ts";
import { neutronTimeouts } from "../common.ts";
import { neutronUsage } from "../usage.ts";
import { firewallGroups, firewallPolicies } from "./api.ts";
import { commonDeclaration, commonFields, commonFilters, commonOutputs } from "./common.ts";

const AT_REST = ["ACTIVE", "INACTIVE", "DOWN"];

const isPortTaken = (error: unknown): boolean => error instanceof ApiError && error.type === "FirewallGroupPortInUse";

/** A port is in one group at most, and another group of the same run may be about to let go of it. */
function onceFree<T>(cloud: Cloud, write: () => Promise<T>): Promise<T> {
  return cloud.deadline.retry(isPortTaken, write, cloud.connection.scaled(HANDOVER_MS));
}

const settings = {
  ...commonFields,
  ingress_firewall_policy_id: ref(firewallPolicies, "The policy for packets that come in."),
  egress_firewall_policy_id: ref(firewallPolicies, "The policy for packets that go out."),
  admin_state_up: bool("Whether it lets any packet through.").default(true),
  ports: ref(ports, "The ports that it guards.").set(),
};

export const firewallGroup = restResource("openstack_fw_group_v2", firewallGroups, {
  ...commonDeclaration,
  doc: "Applies firewall policies to ports of routers or servers.",
  usage: neutronUsage("firewall_group"),
  fields: {
    ...settings,
    status: string("`ACTIVE` once it has a port and a policy.")
      .computed()
      .follows(...Object.keys(settings)),
  },
  timeouts: { ...neutronTimeouts, update: "10m" },
}).override((base) => ({
  create: (op) => onceFree(op.cloud, () => base.create(op)),
  async finish({ cloud, id }) {
    // The removal is an update, which makes the group pending again.
    await cloud.creates.removeTokenEarly();
    await waitFor(cloud, firewallGroups, id, AT_REST);
  },
  async update(op) {
    const { cloud, id, want, prior } = op;
    await base.update(op).catch(async (error: unknown) => {
      if (!isPortTaken(error)) throw error;
      // Two groups that swap ports would wait for each other.
      await cloud.update(firewallGroups, id, { ports: intersect(prior.ports, want.ports) });
      await onceFree(cloud, () => base.update(op));
    });
    await waitFor(cloud, firewallGroups, id, AT_REST);
  },
  async delete(op) {
    const { cloud, id } = op;
    const group = await cloud.fetch(firewallGroups, id);
    if (group?.ports.length) await unlessGone(cloud.update(firewallGroups, id, { ports: [] }));
    await deleteAndWait(cloud, firewallGroups, id);
  },
}));

export const firewallGroupLookup = lookup(firewallGroup, {
  doc: "Finds one firewall group.",
  filters: [...commonFilters, "admin_state_up", "ingress_firewall_policy_id", "egress_firewall_policy_id", "status"],
  outputs: [...commonOutputs, "admin_state_up", "status"],
  fields: {
    group_id: ref(firewallGroups, "Its id.").api("id"),
    ports: ref(ports, "The ports that it guards.").list().computed(),
  },
});
