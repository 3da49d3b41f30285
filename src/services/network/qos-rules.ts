import { type Collection, under } from "../../cloud/rest/collection.ts";
import { pickFields } from "../../kit/lookup.ts";
import { plainValues } from "../../kit/plain.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { onlyMatch, sample, search } from "../../kit/search.ts";
import { between } from "../../kit/text-fields.ts";
import { type DataSourceDefinition, dataSource, type Resource } from "../../schema/definition.ts";
import { type Field, int, ref, string } from "../../schema/field.ts";
import type { Seen } from "../../schema/inferred.ts";
import type { Fields } from "../../schema/spec.ts";
import { qosPolicies, qosRules } from "./api.ts";
import { neutronTimeouts } from "./common.ts";

interface RuleKind<F extends Fields = Fields> {
  /** Neutron's name for it, such as `bandwidth_limit`. */
  readonly kind: string;
  readonly doc: string;
  readonly fields: F;
  /** The fields that the data source filters by. It exports them all. */
  readonly filters: readonly string[];
}

const typeOf = (kind: string): string => `openstack_networking_qos_${kind}_rule_v2`;
const policyId = ref(qosPolicies, "The policy that it belongs to.").required().forceNew().providerOnly();

function ruleResource<F extends Fields>({
  kind,
  doc,
  fields,
}: RuleKind<F>): Resource<F & { qos_policy_id: typeof policyId }> {
  // A policy has one rule of a kind, or one for each direction.
  return restResource(typeOf(kind), qosRules(kind), {
    doc,
    fields: { ...fields, qos_policy_id: policyId },
    timeouts: neutronTimeouts,
    idHasParent: true,
  }).findBy([["qos_policy_id", ...("direction" in fields ? ["direction"] : [])]]);
}

function ruleLookup({ kind, fields, filters }: RuleKind): DataSourceDefinition {
  const picked = pickFields(fields, Object.keys(fields), (name) => (filters.includes(name) ? "auto" : "computed"));
  const rulesOf = (policy: unknown): Collection => under(qosRules(kind), String(policy));
  return dataSource<Fields>(typeOf(kind), {
    doc: `Finds one ${qosRules(kind).name} of a policy.`,
    fields: { qos_policy_id: policyId, ...picked },
    search: { filters: picked, rows: ({ cloud, want }) => search(cloud, rulesOf(want.qos_policy_id), picked, want) },
    async read({ cloud, want }) {
      const { qos_policy_id } = want;
      const rules = rulesOf(qos_policy_id);
      const row = await onlyMatch(rules.name, await search(cloud, rules, picked, want), want, sample(cloud, rules));
      return { ...(plainValues(picked, row) as Seen<Fields>), id: `${qos_policy_id}/${row.id}` };
    },
  });
}

/** In a data source, 0 is no filter. */
const amount = (doc: string): Field<number> =>
  int(doc)
    .check(between(0, 2 ** 31 - 1))
    .whenEmpty({ zero: "unset" });
const direction = string("The traffic that it applies to, as the server sees it.")
  .oneOf("egress", "ingress")
  .default("egress");

const bandwidthLimit = {
  kind: "bandwidth_limit",
  doc: "A QoS policy's upper limit on bandwidth.",
  fields: {
    max_kbps: amount("The highest rate, in kilobits per second.").required(),
    max_burst_kbps: amount("The largest burst, in kilobits. With 0 the network backend chooses.").default(0),
    direction,
  },
  filters: ["max_kbps", "max_burst_kbps"],
};

const dscpMarking = {
  kind: "dscp_marking",
  doc: "A QoS policy's DSCP mark for outgoing packets.",
  fields: { dscp_mark: amount("The mark: 0, an even number from 8 to 40, 44, 46, 48 or 56.").required() },
  filters: ["dscp_mark"],
};

const minimumBandwidth = {
  kind: "minimum_bandwidth",
  doc: "A QoS policy's guarantee of bandwidth.",
  fields: { min_kbps: amount("The guaranteed rate, in kilobits per second.").required(), direction },
  filters: ["min_kbps", "direction"],
};

export const qosRuleResources = [
  ruleResource(bandwidthLimit),
  ruleResource(dscpMarking),
  ruleResource(minimumBandwidth),
] as const;
export const qosRuleLookups = [bandwidthLimit, dscpMarking, minimumBandwidth].map(ruleLookup);
