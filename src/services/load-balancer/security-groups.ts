import * as v from "valibot";
import type { Cloud } from "../../cloud/cloud.ts";
import { ApiError, CloudError, unlessHidden } from "../../cloud/errors.ts";
import { isAmong } from "../../kit/members.ts";
import { part } from "../../kit/part.ts";
import { ref } from "../../schema/field.ts";
import type { Op } from "../../schema/operations.ts";
import { privateEntry } from "../../schema/private-state.ts";
import { isBlank, NOT_READ, UNKNOWN } from "../../schema/values.ts";
import { ports, securityGroups } from "../network/api.ts";
import { type LoadBalancer, loadBalancers } from "./api.ts";
import { inTurn } from "./queue.ts";

/** Octavia holds the groups, as opposed to the VIP port alone. Only then can they all be taken off again. */
const heldByOctavia = privateEntry("vip_sg_ids", v.boolean());

/** The OVN driver stores `vip_sg_ids` and applies it to nothing. */
const offersGroups = (row: LoadBalancer): boolean => row.vip_sg_ids !== undefined && row.provider !== "ovn";

async function portGroups(cloud: Cloud, { vip_port_id }: LoadBalancer): Promise<string[] | undefined> {
  return vip_port_id ? (await unlessHidden(cloud.get(ports, vip_port_id)))?.security_groups : undefined;
}

/**
 * Where Octavia offers groups, each update of a load balancer gives the VIP port its own group, `vip_sg_ids` and no other.
 * This leaves the port with `groups` instead, as upstream expects. The ports that carry the traffic keep Octavia's group.
 */
async function reclaimPort(cloud: Cloud, row: LoadBalancer, groups: string[]): Promise<void> {
  if (!row.vip_port_id || groups.length === 0) return;
  const present = (await portGroups(cloud, row)) ?? [];
  if (present.length === 0 || (present.length === groups.length && isAmong(groups, present))) return;
  // Neutron refuses a group that the user cannot see. The read that follows tells what the port has.
  await unlessHidden(cloud.update(ports, row.vip_port_id, { security_groups: groups }));
}

/** Runs an update of the load balancer that must leave its groups as they are. */
export async function keepingGroups(cloud: Cloud, id: string, update: () => Promise<void>): Promise<void> {
  const row = await cloud.require(loadBalancers, id);
  const groups = offersGroups(row) ? await portGroups(cloud, row) : undefined;
  await update();
  await reclaimPort(cloud, row, groups ?? []);
}

export async function setGroups({ cloud, privateState }: Op, id: string, groups: string[]): Promise<void> {
  const row = await cloud.require(loadBalancers, id);
  if (offersGroups(row)) {
    try {
      await inTurn(cloud, id, () => cloud.update(loadBalancers, id, { vip_sg_ids: groups }));
      heldByOctavia.set(privateState, true);
      return await reclaimPort(cloud, row, groups);
    } catch (error) {
      // This argument has its own policy, by which an operator can forbid it.
      if (!(error instanceof ApiError && error.status === 403) || heldByOctavia.get(privateState)) throw error;
    }
  }
  if (!row.vip_port_id) throw new CloudError(`The load balancer ${id} has no VIP port to put security groups on.`);
  await cloud.update(ports, row.vip_port_id, { security_groups: groups });
}

export const vipGroups = part(loadBalancers, {
  fields: {
    security_group_ids: ref(
      securityGroups,
      "The groups that guard it. From Octavia API 2.29 they cover the ports behind the VIP too, they alone decide who reaches the listeners, and `[]` takes them off. Elsewhere they replace the VIP port's groups.",
    )
      .set()
      .auto()
      .whenEmpty({ zero: "clears" }),
  },
  plan(draft) {
    if (!isBlank(draft.config.security_group_ids)) return;
    // Without groups of ours the value shows Octavia's own, which must stay.
    if (!draft.prior) draft.set("security_group_ids", UNKNOWN);
    else if (!heldByOctavia.get(draft.privateState)) draft.keep("security_group_ids");
  },
  async afterCreate(op) {
    const { vip_port_id } = await op.cloud.require(loadBalancers, op.id);
    if (vip_port_id) op.cloud.expect(vip_port_id);
    if (op.want.security_group_ids.length > 0) await setGroups(op, op.id, op.want.security_group_ids);
  },
  async read(row, { cloud, privateState }) {
    if (offersGroups(row) && row.vip_sg_ids?.length) heldByOctavia.set(privateState, true);
    if (heldByOctavia.get(privateState)) return { security_group_ids: row.vip_sg_ids };
    return { security_group_ids: (await portGroups(cloud, row)) ?? NOT_READ };
  },
});
