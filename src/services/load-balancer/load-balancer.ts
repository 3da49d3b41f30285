import type { Cloud } from "../../cloud/cloud.ts";
import { ApiError } from "../../cloud/errors.ts";
import { deleteAndWait } from "../../cloud/rest/background.ts";
import { waitFor } from "../../cloud/rest/status.ts";
import { ipAddress } from "../../kit/addresses.ts";
import { blockedError } from "../../kit/blockers.ts";
import { allTags } from "../../kit/default-tags.ts";
import { apiVersion } from "../../kit/features.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { abridge, describeRow } from "../../kit/search.ts";
import { ref, string } from "../../schema/field.ts";
import { namesOf } from "../../schema/inferred.ts";
import { networks, ports, qosPolicies, subnets } from "../network/api.ts";
import { description, name } from "../network/common.ts";
import { listeners, loadBalancers, pools } from "./api.ts";
import { adminStateUp, tags, tenantId } from "./fields.ts";
import { atRest, inTurn, isBusy, removeTokenInTurn } from "./queue.ts";
import { keepingGroups, setGroups, vipGroups } from "./security-groups.ts";
import { loadBalancerUsage } from "./usage.ts";

const fields = {
  name,
  description,
  admin_state_up: adminStateUp,
  tenant_id: tenantId,
  tags,
  all_tags: allTags,
  vip_subnet_id: ref(subnets, "The subnet of its address, the VIP.").auto().forceNew(),
  vip_network_id: ref(networks, "The network of the VIP.").auto().forceNew(),
  vip_port_id: ref(ports, "The port of the VIP. By default Octavia makes one.").auto().forceNew(),
  vip_address: ipAddress("The VIP.").auto().forceNew(),
  vip_qos_policy_id: ref(qosPolicies, "The QoS policy of the VIP."),
  flavor_id: string("The load balancer flavor.").auto().forceNew(),
  loadbalancer_provider: string("The driver, such as `amphora` or `ovn`.").api("provider").auto().forceNew(),
  availability_zone: string("The Octavia availability zone.").needs(apiVersion("load-balancer", "2.14")).forceNew(),
};

async function childrenOf(cloud: Cloud, id: string): Promise<string[]> {
  const query = { loadbalancer_id: id };
  const kinds = { listener: await cloud.list(listeners, query), pool: await cloud.list(pools, query) };
  return abridge(
    Object.entries(kinds).flatMap(([kind, rows]) =>
      rows.flatMap((row) => (row.loadbalancers.some((each) => each.id === id) ? `${kind} ${describeRow(row)}` : [])),
    ),
  );
}

export const loadBalancer = restResource("openstack_lb_loadbalancer_v2", loadBalancers, {
  doc: "A load balancer. One in status ERROR is deleted together with all its listeners and pools, as Octavia allows nothing else.",
  usage: loadBalancerUsage,
  fields,
  ready: ["ACTIVE"],
  timeouts: { create: "10m", update: "10m", delete: "5m" },
})
  .with(vipGroups)
  .override((base) => ({
    plan(draft) {
      base.plan(draft);
      const { vip_subnet_id, vip_network_id, vip_port_id } = draft.config;
      // One that exists keeps its VIP when all three are omitted.
      if (draft.prior || vip_subnet_id || vip_network_id || vip_port_id) return;
      draft.refuse("vip_subnet_id", "is required, unless vip_network_id or vip_port_id is set");
    },
    async finish(op) {
      const { cloud, id } = op;
      await base.finish(op);
      if (!cloud.creates.token) return;
      await keepingGroups(cloud, id, () => removeTokenInTurn(cloud, id));
      await waitFor(cloud, loadBalancers, id, ["ACTIVE"]);
    },
    async update(op) {
      const { cloud, id } = op;
      if (op.changed(...namesOf(fields)))
        await keepingGroups(cloud, id, () => inTurn(cloud, id, () => base.update(op)));
      if (op.changed("security_group_ids")) await setGroups(op, id, op.want.security_group_ids);
    },
    async delete({ cloud, id }) {
      const send = (): Promise<void> =>
        cloud.deadline
          .retry(isBusy, async () => {
            // A healthy one never cascades: it may have children that others manage.
            const cascade = (await atRest(cloud, id))?.provisioning_status === "ERROR";
            await cloud.delete(loadBalancers, id, cascade ? { query: { cascade: "true" } } : {});
          })
          .catch(async (error: unknown) => {
            const hasChildren = error instanceof ApiError && error.status === 400;
            throw hasChildren ? await blockedError(error.message, () => childrenOf(cloud, id)) : error;
          });
      await deleteAndWait(cloud, loadBalancers, id, { send });
    },
  }));
