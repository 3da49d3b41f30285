import type { Cloud } from "../../cloud/cloud.ts";
import type { Query } from "../../cloud/connection.ts";
import { type Row, under } from "../../cloud/rest/collection.ts";
import { lookup, pickFields } from "../../kit/lookup.ts";
import { plainValues } from "../../kit/plain.ts";
import { onlyMatch, sample, search } from "../../kit/search.ts";
import { dataSource } from "../../schema/definition.ts";
import { block, ref, string } from "../../schema/field.ts";
import { loadBalancers, members, pools } from "./api.ts";
import { loadBalancer } from "./load-balancer.ts";
import { hasAll, idOnly, isUnder, statusFields, tags } from "./lookup-fields.ts";
import { member } from "./member.ts";
import { memberFields } from "./member-fields.ts";
import { persistenceBlock, pool } from "./pool.ts";

const name = string("Its name.").auto();

const hasAny = (row: { tags: string[] }, wanted: string[]): boolean => wanted.some((tag) => row.tags.includes(tag));
const eitherNameOr = (other: string, values: unknown[]): string | false =>
  values.filter(Boolean).length !== 1 && `or ${other} must be set, but not both`;

export const loadBalancerLookup = lookup(loadBalancer, {
  doc: "Finds one load balancer.",
  filters: ["description", "vip_address"],
  outputs: [
    "description",
    "admin_state_up",
    "vip_address",
    "vip_port_id",
    "vip_subnet_id",
    "vip_network_id",
    "vip_qos_policy_id",
    "flavor_id",
    "availability_zone",
    "loadbalancer_provider",
  ],
  fields: {
    ...statusFields,
    name,
    loadbalancer_id: ref(loadBalancers, "Its id.").api("id").auto(),
    tags,
    tags_any: string("Tags of which it must have one.").list().providerOnly(),
    tags_not: string("Tags that it must not have all of.").list().providerOnly(),
    tags_not_any: string("Tags of which it must have none.").list().providerOnly(),
    listeners: block("Its listeners.", idOnly).set().computed(),
    pools: block("Its pools.", idOnly).set().computed(),
    additional_vips: string("Its further addresses.").set().computed().providerOnly(),
  },
  rules: { name: (want) => eitherNameOr("loadbalancer_id", [want.name, want.loadbalancer_id]) },
  refine: (rows, { want }) =>
    rows.filter(
      (row) =>
        hasAll(row, want.tags) &&
        (want.tags_any.length === 0 || hasAny(row, want.tags_any)) &&
        (want.tags_not.length === 0 || !hasAll(row, want.tags_not)) &&
        !hasAny(row, want.tags_not_any),
    ),
  read: (row) => ({ tags: row.tags, additional_vips: row.additional_vips.flatMap((vip) => vip.ip_address ?? []) }),
});

const memberOutputs = { ...pickFields(memberFields, Object.keys(memberFields), () => "computed"), ...statusFields };
const poolMember = {
  ...memberOutputs,
  ...idOnly,
  pool_id: string("Its pool.").computed(),
  tags: string("All its tags.").list().computed(),
};

export const poolLookup = lookup(pool, {
  doc: "Finds one pool, with its members.",
  filters: ["protocol", "lb_method"],
  outputs: [
    "protocol",
    "lb_method",
    "description",
    "admin_state_up",
    "alpn_protocols",
    "ca_tls_container_ref",
    "crl_container_ref",
    "tls_container_ref",
    "tls_enabled",
    "tls_ciphers",
    "tls_versions",
  ],
  fields: {
    ...statusFields,
    name,
    pool_id: ref(pools, "Its id.").api("id").auto(),
    loadbalancer_id: ref(loadBalancers, "The load balancer that it belongs to.").auto().providerOnly(),
    tags,
    healthmonitor_id: string("Its health monitor.").computed(),
    listeners: block("The listeners that use it.", idOnly).set().computed(),
    loadbalancers: block("Its load balancer.", idOnly).set().computed(),
    members: block("Its members.", poolMember).set().computed().providerOnly(),
    session_persistence: persistenceBlock.list().computed().providerOnly(),
  },
  rules: { name: (want) => eitherNameOr("pool_id", [want.name, want.pool_id]) },
  query: ({ loadbalancer_id }): Query => ({ loadbalancer_id }),
  refine: (rows, { want }) => rows.filter((row) => hasAll(row, want.tags) && isUnder(row, want.loadbalancer_id)),
  read: async (row, { cloud }) => ({
    tags: row.tags,
    loadbalancer_id: row.loadbalancers[0]?.id,
    session_persistence: row.session_persistence ? [row.session_persistence] : [],
    members: (await cloud.list(under(members, row.id))).map((each) =>
      plainValues(poolMember, { ...each, pool_id: row.id }),
    ),
  }),
});

const memberFilters = {
  member_id: string("Its id.").api("id").auto(),
  name,
  address: memberFields.address.auto(),
  protocol_port: memberFields.protocol_port.auto(),
};

async function matchingMembers(
  cloud: Cloud,
  want: { pool_id: string; tags: string[] },
): Promise<(Row & { tags: string[] })[]> {
  // Octavia compares addresses by their spelling.
  const rows = await search(cloud, under(members, want.pool_id), memberFilters, want, { address: undefined });
  return rows.filter((row) => hasAll(row, want.tags));
}

export const memberLookup = dataSource(member.definition.type, {
  doc: "Finds one member of a pool.",
  fields: { ...memberOutputs, ...memberFilters, pool_id: ref(pools, "The pool to look in.").required(), tags },
  search: { filters: { ...memberFilters, tags }, rows: ({ cloud, want }) => matchingMembers(cloud, want) },
  async read({ cloud, want }) {
    const collection = under(members, want.pool_id);
    const matches = await matchingMembers(cloud, want);
    const row = await onlyMatch(collection.name, matches, want, sample(cloud, collection));
    return { ...want, ...plainValues({ ...memberOutputs, ...memberFilters }, row), tags: row.tags, id: row.id };
  },
});
