import * as v from "valibot";
import { tokenAmong, tokenIn } from "../../cloud/recovery/token.ts";
import type { Body, Collection, Row } from "../../cloud/rest/collection.ts";
import { type ChildCollection, childOf, type StatusRules } from "../../cloud/rest/collection.ts";
import type { Recovery } from "../../cloud/rest/recovery-rules.ts";
import { maybeText, row, texts } from "../../cloud/rest/shapes.ts";

/** A request has `pool_id`, and a row has `pools: [{ id }]`. */
function withParentIds(object: Body): Body {
  const idIn = (key: string): unknown => {
    const parents = object[`${key}s`];
    return object[`${key}_id`] ?? (Array.isArray(parents) ? (parents[0]?.id ?? null) : undefined);
  };
  return { loadbalancer_id: idIn("loadbalancer"), listener_id: idIn("listener"), pool_id: idIn("pool") };
}

/** Octavia's `status` is only an alias on some objects, and absent on the rest. */
const status: StatusRules = {
  key: "provisioning_status",
  pending: /^PENDING_/,
  failed: /^ERROR$/,
  gone: /^DELETED$/,
  deleteFailed: /^ERROR$/,
};

export function octavia<R extends Row, Name extends string>(
  name: Name,
  plural: string,
  envelope: string,
  shape: v.GenericSchema<unknown, R>,
  rules: Recovery = {},
): Collection<R, Name> {
  const recovery: Recovery = {
    token: tokenIn("description"),
    key: ["name", "description"],
    normal: withParentIds,
    ignores: (each) => each.provisioning_status === "DELETED",
    inheritsProject: true,
    ...rules,
  };
  const bulk = { newestFirst: { sort: "created_at:desc" }, projectFilter: "project_id" };
  const path = ["lbaas", plural];
  return { name, service: "load-balancer", path, envelope, listEnvelope: plural, shape, status, recovery, bulk };
}

/** A child's list holds only its parent's objects, so it needs no project. */
function octaviaChild<R extends Row, Name extends string>(
  parent: Collection,
  parentField: string,
  child: Collection<R, Name>,
): ChildCollection<R, Name> {
  return childOf(parent, parentField, {
    ...child,
    path: [child.listEnvelope],
    bulk: { ...child.bulk, projectFilter: undefined },
  });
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
export const loadBalancers = octavia("load balancer", "loadbalancers", "loadbalancer", loadBalancerShape, {
  parents: ["vip_port_id", "vip_subnet_id", "vip_network_id"],
  inheritsProject: false,
});

export const listeners = octavia(
  "listener",
  "listeners",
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
export const pools = octavia("pool", "pools", "pool", poolShape, { parents: ["loadbalancer_id", "listener_id"] });

const memberShape = row({ ...common, address: v.string(), protocol_port: v.number(), monitor_address: maybeText });
export const members = octaviaChild(
  pools,
  "pool_id",
  octavia("member", "members", "member", memberShape, {
    token: tokenIn("name"),
    key: ["address", "protocol_port"],
    unique: true,
  }),
);

export const monitors = octavia("health monitor", "healthmonitors", "healthmonitor", row({ ...common, pools: ids }), {
  token: tokenIn("name"),
  parents: ["pool_id"],
  key: ["pool_id"],
  unique: true,
});

export const l7Policies = octavia(
  "L7 policy",
  "l7policies",
  "l7policy",
  row({ ...common, listener_id: v.string(), rules: ids }),
  { parents: ["listener_id"], key: ["listener_id", "name", "description"] },
);

export const l7Rules = octaviaChild(
  l7Policies,
  "l7policy_id",
  octavia("L7 rule", "rules", "rule", row(common), {
    token: tokenAmong("tags"),
    key: ["type", "compare_type", "key", "value"],
  }),
);
