// Octavia's quotas. It tells the limits and not what is in use, so that is counted from its lists.
import type { Cloud } from "../../cloud/cloud.ts";
import { type Collection, type Row, unwrap } from "../../cloud/rest/collection.ts";
import { allowancesIn, amountOf, one, sizeOf } from "../../kit/usage.ts";
import { elementsOf } from "../../schema/meaning.ts";
import type { Quota, QuotaSource, Usage, UsageOp, Use } from "../../schema/usage.ts";
import { textOf } from "../../schema/values.ts";
import { ports } from "../network/api.ts";
import { quotas as networkQuotas } from "../network/usage.ts";
import { loadBalancerQuotas, withNewerNames } from "./admin/api.ts";
import { l7Policies, listeners, loadBalancers, monitors, pools } from "./api.ts";

const source: QuotaSource = {
  service: "load-balancer",
  async read(cloud, project) {
    const { body } = await cloud.call(loadBalancerQuotas, [project]);
    return allowancesIn(withNewerNames(unwrap(loadBalancerQuotas, body)));
  },
};

async function ownRows(cloud: Cloud, collection: Collection, project_id: string): Promise<Row[]> {
  const rows = await cloud.once(`${collection.name} of ${project_id}`, () => cloud.list(collection, { project_id }));
  return rows.filter((row) => row.provisioning_status !== "DELETED");
}

/** With `children`, it counts what the rows list under that key. */
function quota(key: string, unit: string, collection: Collection, children?: string): Quota {
  async function count(cloud: Cloud, project: string): Promise<number> {
    const rows = await ownRows(cloud, collection, project);
    return (children ? rows.flatMap((row) => elementsOf(row[children])) : rows).length;
  }
  return { source, key, unit, count };
}

const quotas = {
  loadBalancer: quota("loadbalancer", "load balancers", loadBalancers),
  listener: quota("listener", "listeners", listeners),
  pool: quota("pool", "pools", pools),
  member: quota("member", "pool members", pools, "members"),
  monitor: quota("healthmonitor", "health monitors", monitors),
  l7Policy: quota("l7policy", "L7 policies", l7Policies),
  l7Rule: quota("l7rule", "L7 rules", l7Policies, "rules"),
};

export const octaviaUsage = (kind: keyof typeof quotas): Usage[] => [one(quotas[kind])];

/** The ports behind the VIP belong to Octavia's own project. */
async function vipPort({ cloud, values: { id, vip_port_id }, event }: UsageOp): Promise<Use[]> {
  const port = textOf(vip_port_id);
  const isOctavias =
    event === "delete" && port
      ? (await cloud.fetch(ports, port))?.name === `octavia-lb-${id}`
      : vip_port_id === undefined;
  return isOctavias ? [{ quota: networkQuotas.port, amount: 1, id: port }] : [];
}

export const loadBalancerUsage: Usage[] = [one(quotas.loadBalancer), { count: vipPort }];

async function countMembers({ cloud, values: { pool_id, member }, event }: UsageOp): Promise<Use[]> {
  const use = amountOf(quotas.member, sizeOf(member), "the number of its members");
  // The first write takes the place of the members that the pool has.
  const pool = event === "create" && textOf(pool_id) ? await cloud.fetch(pools, String(pool_id)) : undefined;
  return [use.doubt ? use : { ...use, amount: use.amount - elementsOf(pool?.members).length }];
}

export const membersUsage: Usage[] = [{ dependsOn: ["member"], count: countMembers }];
