import * as v from "valibot";
import { type LoadBalancer, loadBalancers } from "../../api/load-balancer.ts";
import { ports, securityGroups } from "../../api/network.ts";
import { unlessHidden } from "../../cloud/cloud.ts";
import { ApiError, CloudError } from "../../cloud/errors.ts";
import { part } from "../../kit/part.ts";
import { ref } from "../../schema/field.ts";
import { memo } from "../../schema/memory.ts";
import type { Op } from "../../schema/operations.ts";
import { isBlank, UNKNOWN, UNSEEN } from "../../schema/values.ts";
import { inTurn } from "./queue.ts";

/** Octavia holds the groups, as opposed to the VIP port alone. Only then can they all be taken off again. */
const heldByOctavia = memo("vip_sg_ids", v.boolean());

/** The OVN driver stores `vip_sg_ids` and applies it to nothing. */
const offersGroups = (row: LoadBalancer): boolean => row.vip_sg_ids !== undefined && row.provider !== "ovn";

export async function setGroups({ cloud, memory }: Op, id: string, groups: string[]): Promise<void> {
  const row = await cloud.require(loadBalancers, id);
  if (offersGroups(row)) {
    try {
      await inTurn(cloud, id, () => cloud.update(loadBalancers, id, { vip_sg_ids: groups }));
      return heldByOctavia.set(memory, true);
    } catch (error) {
      // The argument has a policy of its own, by which an operator withdraws the offer.
      if (!(error instanceof ApiError && error.status === 403) || heldByOctavia.get(memory)) throw error;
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
      .clearable(),
  },
  plan(draft) {
    if (!isBlank(draft.config.security_group_ids)) return;
    // Without groups of ours the value shows Octavia's own, which must stay.
    if (!draft.prior) draft.set("security_group_ids", UNKNOWN);
    else if (!heldByOctavia.get(draft.memory)) draft.keep("security_group_ids");
  },
  async afterCreate(op) {
    const { vip_port_id } = await op.cloud.require(loadBalancers, op.id);
    if (vip_port_id) op.cloud.expect(vip_port_id);
    if (op.want.security_group_ids.length > 0) await setGroups(op, op.id, op.want.security_group_ids);
  },
  async read(row, { cloud, memory }) {
    if (offersGroups(row) && row.vip_sg_ids?.length) heldByOctavia.set(memory, true);
    if (heldByOctavia.get(memory)) return { security_group_ids: row.vip_sg_ids };
    const port = row.vip_port_id ? await unlessHidden(cloud.get(ports, row.vip_port_id)) : undefined;
    return { security_group_ids: port?.security_groups ?? UNSEEN };
  },
});
