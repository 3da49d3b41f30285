import * as v from "valibot";
import type { Cloud } from "../../cloud/cloud.ts";
import { unlessFailed } from "../../cloud/errors.ts";
import type { Recovery } from "../../cloud/recovery/rules.ts";
import { tokenAmong, tokenIn } from "../../cloud/recovery/token.ts";
import type { Body, Collection, Row } from "../../cloud/rest/collection.ts";
import { maybeText, row, texts } from "../../cloud/rest/shapes.ts";
import { withSharedLimit } from "../../cloud/sharing/bulk-read.ts";

/** A request has `pool_id`, and a row has `pools: [{ id }]`. */
function withParentIds(object: Body): Body {
  const idIn = (key: string): unknown => {
    const parents = object[`${key}s`];
    return object[`${key}_id`] ?? (Array.isArray(parents) ? (parents[0]?.id ?? null) : undefined);
  };
  return { loadbalancer_id: idIn("loadbalancer"), listener_id: idIn("listener"), pool_id: idIn("pool") };
}

export function octavia<R extends Row, Name extends string>(
  name: Name,
  below: readonly string[],
  envelope: string,
  shape: v.GenericSchema<unknown, R>,
  rules: Recovery = {},
): Collection<R, Name> {
  const listEnvelope = below.at(-1) ?? envelope;
  const recovery: Recovery = {
    token: tokenIn("description"),
    key: ["name", "description"],
    parentId: below[1],
    normal: withParentIds,
    ignores: (each) => each.provisioning_status === "DELETED",
    inheritsProject: true,
    ...rules,
  };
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
export const loadBalancers = octavia("load balancer", ["loadbalancers"], "loadbalancer", loadBalancerShape, {
  parents: ["vip_port_id", "vip_subnet_id", "vip_network_id"],
  inheritsProject: false,
});

export const listeners = octavia(
  "listener",
  ["listeners"],
  "listener",
  row({ ...common, loadbalancers: ids, default_pool_id: maybeText, l7policies: ids }),
  { parents: ["loadbalancer_id"], key: ["loadbalancer_id", "protocol", "protocol_port"], unique: true },
);

const poolShape = row({
  ...common,
  loadbalancers: ids,
  listeners: ids,
  alpn_protocols: v.nullish(texts),
  session_persistence: v.nullish(v.object({ type: maybeText, cookie_name: maybeText })),
});
export type Pool = v.InferOutput<typeof poolShape>;
export const pools = octavia("pool", ["pools"], "pool", poolShape, { parents: ["loadbalancer_id", "listener_id"] });

const memberShape = row({ ...common, address: v.string(), protocol_port: v.number(), monitor_address: maybeText });
type Member = v.InferOutput<typeof memberShape>;
export const members = (poolId: string): Collection<Member, "member"> =>
  octavia("member", ["pools", poolId, "members"], "member", memberShape, {
    token: tokenIn("name"),
    key: ["address", "protocol_port"],
    unique: true,
  });

export const monitors = octavia("health monitor", ["healthmonitors"], "healthmonitor", row({ ...common, pools: ids }), {
  token: tokenIn("name"),
  parents: ["pool_id"],
  key: ["pool_id"],
  unique: true,
});

export const l7Policies = octavia(
  "L7 policy",
  ["l7policies"],
  "l7policy",
  row({ ...common, listener_id: v.string(), rules: ids }),
  { parents: ["listener_id"], key: ["listener_id", "name", "description"] },
);

const l7RuleShape = row(common);
export const l7Rules = (policyId: string): Collection<v.InferOutput<typeof l7RuleShape>, "L7 rule"> =>
  octavia("L7 rule", ["l7policies", policyId, "rules"], "rule", l7RuleShape, {
    token: tokenAmong("tags"),
    key: ["type", "compare_type", "key", "value"],
  });

const versionList = v.object({ versions: v.array(v.object({ id: v.string() })) });

/** False too where the service does not tell. */
export async function hasOctaviaVersion(cloud: Cloud, version: string): Promise<boolean> {
  const root = await cloud.once("load balancer versions", () =>
    unlessFailed(
      withSharedLimit(cloud).request({ service: "load-balancer", method: "GET", path: [], unversioned: true }),
    ),
  );
  return v.is(versionList, root?.body) && root.body.versions.some(({ id }) => id === version);
}
