import { ipPrefix, ipVersionOf } from "../../kit/addresses.ts";
import { lookup } from "../../kit/lookup.ts";
import { part } from "../../kit/part.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { between } from "../../kit/text-fields.ts";
import { valueSpecs } from "../../kit/value-specs.ts";
import { bool, type Field, int, ref } from "../../schema/field.ts";
import { holdsUnknown } from "../../schema/values.ts";
import { addressScopes, subnetPools } from "./api.ts";
import { description, name, neutronTimeouts, tenantId } from "./common.ts";
import { coverTheSame, distinctPrefixes } from "./prefix-ranges.ts";
import { revision } from "./revision.ts";
import { neutronTags } from "./tags.ts";
import { neutronUsage } from "./usage.ts";

const prefix = ipPrefix("The CIDRs that subnets are cut from. Neutron lets them grow, but never shrink.");

/** Neutron sorts the prefixes and merges those that touch, which is no change. */
const space = part(subnetPools, {
  fields: {
    prefixes: prefix.list().required(),
    ip_version: int("The IP version of its prefixes.").oneOf(4, 6).auto().whenEmpty({ zero: "unset" }),
  },
  rules: {
    prefixes: ({ prefixes }) => new Set(prefixes.map(ipVersionOf)).size !== 1 && "must hold CIDRs of one IP version",
    ip_version: ({ ip_version, prefixes }) =>
      ip_version !== undefined &&
      prefixes.some((each) => ipVersionOf(each) !== ip_version) &&
      "must be the IP version of the prefixes",
  },
  plan(draft) {
    const planned = draft.planned("prefixes");
    if (draft.prior && !holdsUnknown(planned) && coverTheSame(planned as string[], draft.prior.prefixes)) {
      draft.keep("prefixes");
    }
  },
  createBody: ({ want }) => ({ prefixes: distinctPrefixes(want.prefixes) }),
  updateBody: ({ want }) => ({ prefixes: distinctPrefixes(want.prefixes) }),
  read: ({ prefixes, ip_version }, { known }) => ({
    prefixes: coverTheSame(known.prefixes, prefixes) ? known.prefixes : prefixes,
    ip_version: Number(ip_version),
  }),
});

const prefixLength = (doc: string): Field<number, "auto"> =>
  int(doc).check(between(0, 128)).auto().whenEmpty({ zero: "unset" });

const changeable = {
  name: name.required(),
  description,
  address_scope_id: ref(addressScopes, "The address scope that it belongs to."),
  default_prefixlen: prefixLength("The prefix length of a subnet that asks for none."),
  min_prefixlen: prefixLength("The shortest prefix that a subnet may ask for."),
  max_prefixlen: prefixLength("The longest prefix that a subnet may ask for."),
  default_quota: int("The most IPv4 addresses or IPv6 /64 subnets for one project; 0 for no limit.")
    .default(0)
    .whenEmpty({ zero: "unset" }),
  is_default: bool("Whether it is the cloud's default pool for its IP version."),
};

export const subnetPool = restResource("openstack_networking_subnetpool_v2", subnetPools, {
  doc: "Address space from which subnets get their CIDRs.",
  usage: neutronUsage("subnetpool"),
  fields: {
    ...changeable,
    project_id: tenantId,
    // An RBAC policy also makes it true, which must not replace the pool.
    shared: bool("Whether every project may use it.").whenEmpty({ omitted: "keeps" }).forceNew().replacesOnRequest(),
    ...revision(...Object.keys(changeable), "prefixes", "tags", "all_tags"),
  },
  timeouts: neutronTimeouts,
})
  .with(space)
  .with(neutronTags(subnetPools))
  .with(valueSpecs);

const filters = [
  "name",
  "description",
  "project_id",
  "address_scope_id",
  "ip_version",
  "default_prefixlen",
  "min_prefixlen",
  "max_prefixlen",
  "default_quota",
  "shared",
  "is_default",
] as const;

export const subnetPoolLookup = lookup(subnetPool, {
  doc: "Finds one subnet pool.",
  filters: [...filters, "tags"],
  outputs: [...filters, "created_at", "updated_at", "revision_number", "all_tags"],
  fields: { prefixes: prefix.set().computed() },
});
