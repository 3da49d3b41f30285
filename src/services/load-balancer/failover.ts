import { CloudError } from "../../cloud/errors.ts";
import { atMostOnce } from "../../cloud/recovery/at-most-once.ts";
import { untilCarriedOut } from "../../cloud/rest/background.ts";
import { failureOf, pendingStatus } from "../../cloud/rest/status.ts";
import { action } from "../../schema/definition.ts";
import { ref } from "../../schema/field.ts";
import type { ActionOp } from "../../schema/operations.ts";
import { type LoadBalancer, loadBalancers } from "./api.ts";
import { atRest, isBusy, queues } from "./queue.ts";

/** The step of `updated_at`. After this long, any change shows in it. */
const CLOCK_STEP_MS = 1000;

const fields = { loadbalancer_id: ref(loadBalancers, "The load balancer.").required() };

const differs = (now: LoadBalancer, before: LoadBalancer | undefined): boolean =>
  now.updated_at !== before?.updated_at || now.provisioning_status !== before?.provisioning_status;

/** Gives the load balancer as it was before. Octavia keeps no record of a failover, so any change may be ours. */
async function start({ cloud, want: { loadbalancer_id: id }, warn }: ActionOp<typeof fields>): Promise<LoadBalancer> {
  const before = (await atRest(cloud, id)) ?? (await cloud.require(loadBalancers, id));
  await cloud.deadline.sleep(cloud.connection.scaled(CLOCK_STEP_MS));
  await atMostOnce(cloud, {
    send: () => cloud.call(loadBalancers, [id, "failover"], { method: "PUT", repeatable: false }),
    async trace() {
      const now = await cloud.show(loadBalancers, id);
      return differs(now, before)
        ? `The load balancer ${id} has since changed, and is ${now.provisioning_status}.`
        : undefined;
    },
    warn,
  });
  return before;
}

async function failOver(op: ActionOp<typeof fields>): Promise<void> {
  const { cloud, want, progress } = op;
  const id = want.loadbalancer_id;
  let before: LoadBalancer | undefined;
  await untilCarriedOut(cloud, {
    async send() {
      before = await cloud.deadline.retry(isBusy, () => start(op));
      progress(`Started the failover of the load balancer ${id}.`);
    },
    wait: (judge) =>
      cloud.watch(loadBalancers, id, `the load balancer ${id} to finish its failover`, (now) => {
        if (!now) throw new CloudError(`The load balancer ${id} disappeared during its failover.`);
        if (pendingStatus(loadBalancers, now)) return judge("working");
        if (!differs(now, before)) return judge("idle");
        const failure = failureOf(loadBalancers, now);
        if (failure) throw new CloudError(`The failover failed. ${failure}`);
        return judge("done");
      }),
    failure: async () => `The failover was accepted twice, but the load balancer ${id} did not change.`,
  });
  progress(`The load balancer ${id} is ACTIVE.`);
}

export const failoverAction = action("openstack_lb_loadbalancer_failover_v2", {
  doc:
    "Has Octavia rebuild a load balancer's amphorae, which also repairs one in status `ERROR`. By default only an " +
    "administrator may do this. Traffic can be interrupted, and the `ovn` provider has no failover.\n\n" +
    "If the reply is lost and the load balancer changes meanwhile, the action fails and does not repeat it.",
  fields,
  timeout: "30m",
  invoke: (op) => op.cloud.lock(queues, op.want.loadbalancer_id, () => failOver(op)),
});
