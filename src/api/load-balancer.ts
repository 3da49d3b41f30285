import * as v from "valibot";
import type { Cloud } from "../cloud/cloud.ts";
import type { Collection, Row } from "../cloud/collection.ts";
import { unlessFailed } from "../cloud/errors.ts";
import { hurried } from "../cloud/shortcut.ts";
import { maybeText, row, texts } from "./shapes.ts";

export function octavia<R extends Row, Name extends string>(
  name: Name,
  below: readonly string[],
  envelope: string,
  shape: v.GenericSchema<unknown, R>,
): Collection<R, Name> {
  const listEnvelope = below.at(-1) ?? envelope;
  // A provider has aliases, and an L7 policy's position shifts with its neighbours.
  const recovery = { rewritten: ["provider", "position"], inheritsProject: envelope !== "loadbalancer" };
  const bulk = { newestFirst: { sort: "created_at:desc" }, needsProject: below.length === 1 };
  const path = ["lbaas", ...below];
  return { name, service: "load-balancer", path, envelope, listEnvelope, shape, recovery, bulk };
}

const ids = v.nullish(v.array(v.object({ id: v.string() })), []);
const common = { provisioning_status: v.string(), tags: v.nullish(texts, []) };

const loadBalancerShape = row({
  ...common,
  vip_port_id: maybeText,
  /** Absent before API 2.29. */
  vip_sg_ids: v.nullish(texts),
  additional_vips: v.nullish(v.array(v.object({ ip_address: maybeText })), []),
  listeners: ids,
  pools: ids,
});
export type LoadBalancer = v.InferOutput<typeof loadBalancerShape>;
export const loadBalancers = octavia("load balancer", ["loadbalancers"], "loadbalancer", loadBalancerShape);

export const listeners = octavia(
  "listener",
  ["listeners"],
  "listener",
  row({ ...common, loadbalancers: ids, default_pool_id: maybeText, l7policies: ids }),
);

const poolShape = row({
  ...common,
  loadbalancers: ids,
  listeners: ids,
  alpn_protocols: v.nullish(texts),
  session_persistence: v.nullish(v.object({ type: maybeText, cookie_name: maybeText })),
});
export type Pool = v.InferOutput<typeof poolShape>;
export const pools = octavia("pool", ["pools"], "pool", poolShape);

const memberShape = row({ ...common, address: v.string(), protocol_port: v.number(), monitor_address: maybeText });
type Member = v.InferOutput<typeof memberShape>;
export const members = (poolId: string): Collection<Member, "member"> =>
  octavia("member", ["pools", poolId, "members"], "member", memberShape);

export const monitors = octavia("health monitor", ["healthmonitors"], "healthmonitor", row({ ...common, pools: ids }));

export const l7Policies = octavia(
  "L7 policy",
  ["l7policies"],
  "l7policy",
  row({ ...common, listener_id: v.string(), rules: ids }),
);

const l7RuleShape = row(common);
export const l7Rules = (policyId: string): Collection<v.InferOutput<typeof l7RuleShape>, "L7 rule"> =>
  octavia("L7 rule", ["l7policies", policyId, "rules"], "rule", l7RuleShape);

const versionList = v.object({ versions: v.array(v.object({ id: v.string() })) });

/** False too where the service does not tell. */
export async function hasOctaviaVersion(cloud: Cloud, version: string): Promise<boolean> {
  const root = await cloud.once("load balancer versions", () =>
    unlessFailed(hurried(cloud).request({ service: "load-balancer", method: "GET", path: [], unversioned: true })),
  );
  return v.is(versionList, root?.body) && root.body.versions.some(({ id }) => id === version);
}
