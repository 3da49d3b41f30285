import { block, ref, string } from "../../../schema/field.ts";
import type { State } from "../../../schema/inferred.ts";
import { fingerprint, sameMeaning } from "../../../schema/meaning.ts";
import { securityGroups } from "../api.ts";
import { normalTraffic, portsProblem, prefixProblem, traffic } from "../security-group-traffic.ts";

export const members = {
  ...traffic,
  // An ICMP code of 0 is not every code.
  port_range_min: traffic.port_range_min.whenEmpty({ zero: "value" }),
  port_range_max: traffic.port_range_max.whenEmpty({ zero: "value" }),
  description: string(
    "A note on what it is for. Neutron cannot edit a rule, so a new note removes the rule and adds it again at once. " +
      "Omitting it keeps the note that is there.",
  ).whenEmpty({ omitted: "keeps" }),
};
export type Rule = State<typeof members>;
export type Present = Rule & { id: string };

export const ruleBlock = block("One kind of traffic to allow. With none, the group allows nothing.", members);

export const fields = {
  security_group_id: ref(securityGroups, "The group whose rules these are.").required().forceNew(),
  rule: ruleBlock
    .check((rule) => {
      const [ports, prefix] = [portsProblem(rule), prefixProblem(rule)];
      const problem = (ports && `port_range_min ${ports}`) || (prefix && `remote_ip_prefix ${prefix}`);
      return problem ? `"${describe(rule)}" is wrong: ${problem}` : undefined;
    })
    // An engine's time for a set of blocks grows with the square of their number.
    .list()
    .unordered()
    .check((rules) => {
      const last = byKey(rules);
      const twice = rules.find((rule) => !sameMeaning(ruleBlock.spec, last.get(keyOf(rule)), rule));
      return twice && `gives "${describe(twice)}" twice`;
    }),
};
export type Fields = typeof fields;

/** Equal for rules that allow the same. */
export const keyOf = (rule: Rule): string => fingerprint(ruleBlock.spec, normalTraffic({ ...rule, description: null }));

export const byKey = <R extends Rule>(rules: readonly R[]): Map<string, R> =>
  new Map(rules.map((rule) => [keyOf(rule), rule]));

/** A block that is written twice counts once. */
export const distinct = (rules: readonly Rule[]): Rule[] => [...byKey(rules).values()];

/** For a rule that is there, the listed one which it fulfils. */
export function fulfilledAmong(listed: readonly Rule[]): (present: Rule) => Rule | undefined {
  const rules = byKey(listed);
  return (present) => {
    const rule = rules.get(keyOf(present));
    return !rule?.description || rule.description === present.description ? rule : undefined;
  };
}

export function describe(rule: Rule): string {
  const ports = [rule.port_range_min, rule.port_range_max].filter((port) => port !== undefined).join("-");
  const remote = rule.remote_ip_prefix ?? rule.remote_group_id ?? rule.remote_address_group_id ?? "anywhere";
  const way = rule.direction === "ingress" ? "from" : "to";
  return [rule.direction, rule.ethertype, rule.protocol, ports, way, remote].filter(Boolean).join(" ");
}
