import { lookup } from "../../../kit/lookup.ts";
import { block, ref, string } from "../../../schema/field.ts";
import { namesOf } from "../../../schema/inferred.ts";
import { loadBalancers, pools } from "../api.ts";
import { hasAll, idOnly, isUnder, statusFields, tags } from "../lookup-fields.ts";
import { listener } from "./listener.ts";
import { monitor } from "./monitor.ts";

export const listenerLookup = lookup(listener, {
  doc: "Finds one listener, by name or by id.",
  filters: ["protocol", "protocol_port"],
  outputs: namesOf(listener.fields).filter((name) => !["tenant_id", "loadbalancer_id", "all_tags"].includes(name)),
  fields: {
    listener_id: string("Its id.").api("id").auto().conflicts("name"),
    name: string("Its name.").auto(),
    loadbalancer_id: ref(loadBalancers, "Its load balancer.").auto().providerOnly(),
    protocol_port: listener.fields.protocol_port.whenEmpty({ zero: "unset" }).auto(),
    tags,
    tls_versions: string("The TLS versions that it accepts.").list().computed(),
    alpn_protocols: string("The protocols that it offers by ALPN.").list().computed(),
    default_pool: string("Always empty: use `default_pool_id`.").computed().providerOnly(),
    loadbalancers: block("Its load balancers.", idOnly).set().computed(),
    l7policies: block("Its L7 policies.", idOnly).set().computed(),
    pools: block("Its default pool.", idOnly).set().computed().providerOnly(),
    ...statusFields,
  },
  rules: { name: ({ name, listener_id }) => !name && !listener_id && "is required unless listener_id is set" },
  query: ({ loadbalancer_id }) => ({ loadbalancer_id }),
  refine: (rows, { want }) => rows.filter((row) => hasAll(row, want.tags) && isUnder(row, want.loadbalancer_id)),
  read: (row) => ({
    tags: row.tags,
    loadbalancer_id: row.loadbalancers[0]?.id,
    pools: row.default_pool_id ? [{ id: row.default_pool_id }] : [],
  }),
});

export const monitorLookup = lookup(monitor, {
  doc: "Finds one health monitor.",
  filters: ["name", "type"],
  outputs: namesOf(monitor.fields).filter((name) => !["tenant_id", "pool_id"].includes(name)),
  fields: {
    monitor_id: string("Its id.").api("id").auto(),
    pool_id: ref(pools, "Its pool.").auto().providerOnly(),
    ...statusFields,
  },
  query: ({ pool_id }) => ({ pool_id }),
  refine: (rows, { want: { pool_id } }) => rows.filter((row) => !pool_id || row.pools.some(({ id }) => id === pool_id)),
  read: (row) => ({ pool_id: row.pools[0]?.id }),
});
