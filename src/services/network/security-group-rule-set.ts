import * as v from "valibot";
import type { Cloud } from "../../cloud/cloud.ts";
import { release, takeOver } from "../../cloud/recovery/takeover.ts";
import type { Row } from "../../cloud/rest/collection.ts";
import { intersect, without } from "../../kit/members.ts";
import { plainBody } from "../../kit/plain.ts";
import { abridge } from "../../kit/search.ts";
import { textOf, unknownUse } from "../../kit/usage.ts";
import { resource } from "../../schema/definition.ts";
import { block, ref, string } from "../../schema/field.ts";
import type { State } from "../../schema/inferred.ts";
import { fingerprint } from "../../schema/meaning.ts";
import type { CreateOp, Draft } from "../../schema/operations.ts";
import { privateEntry } from "../../schema/private-state.ts";
import type { UsageOp, Use } from "../../schema/usage.ts";
import { isKnown, isUnknown, mapValues } from "../../schema/values.ts";
import { securityGroupRules, securityGroups } from "./api.ts";
import {
  normalTraffic,
  portsBody,
  portsProblem,
  prefixProblem,
  rulesOfGroup,
  traffic,
} from "./security-group-traffic.ts";
import { quotas } from "./usage.ts";

const USUAL_DEFAULT_RULES = 2;

const members = {
  ...traffic,
  // An ICMP code of 0 is not every code.
  port_range_min: traffic.port_range_min.whenEmpty({ zero: "value" }),
  port_range_max: traffic.port_range_max.whenEmpty({ zero: "value" }),
  description: string(
    "A note on what it is for. Neutron cannot edit a rule, so a new note removes the rule and adds it again at once. " +
      "Omitting it keeps the note that is there.",
  ).whenEmpty({ omitted: "keeps" }),
};
type Rule = State<typeof members>;
type Present = Rule & { id: string };

const ruleBlock = block("One kind of traffic to allow. With none, the group allows nothing.", members);

const fields = {
  security_group_id: ref(securityGroups, "The group whose rules these are.").required().forceNew(),
  rule: ruleBlock
    .check((rule) => {
      const [ports, prefix] = [portsProblem(rule), prefixProblem(rule)];
      const problem = (ports && `port_range_min ${ports}`) || (prefix && `remote_ip_prefix ${prefix}`);
      return problem ? `"${describe(rule)}" is wrong: ${problem}` : undefined;
    })
    .set()
    .check((rules) => {
      const last = byKey(rules);
      const twice = rules.find((rule) => last.get(keyOf(rule)) !== rule);
      return twice && `gives "${describe(twice)}" twice`;
    }),
};
type Fields = typeof fields;

/** The keys of the configured rules. The state also lists those that others added, which a destroy leaves. */
const ownRules = privateEntry("own rules", v.array(v.string()));

/** Equal for rules that allow the same. */
const keyOf = (rule: Rule): string => fingerprint(ruleBlock.spec, normalTraffic({ ...rule, description: null }));

const byKey = <R extends Rule>(rules: readonly R[]): Map<string, R> =>
  new Map(rules.map((rule) => [keyOf(rule), rule]));

/** For a rule that is there, the listed one which it fulfils. */
function fulfilledAmong(listed: readonly Rule[]): (present: Rule) => Rule | undefined {
  const rules = byKey(listed);
  return (present) => {
    const rule = rules.get(keyOf(present));
    return !rule?.description || rule.description === present.description ? rule : undefined;
  };
}

function describe(rule: Rule): string {
  const ports = [rule.port_range_min, rule.port_range_max].filter((port) => port !== undefined).join("-");
  const remote = rule.remote_ip_prefix ?? rule.remote_group_id ?? rule.remote_address_group_id ?? "anywhere";
  const way = rule.direction === "ingress" ? "from" : "to";
  return [rule.direction, rule.ethertype, rule.protocol, ports, way, remote].filter(Boolean).join(" ");
}

const rulesOf = (group: { security_group_rules: Row[] }): Present[] =>
  group.security_group_rules.map(
    (row) => ({ id: row.id, ...mapValues(members, (_, name) => row[name] ?? undefined) }) as Present,
  );

/** Waits for every request, so that the read after a failure sees what they did. */
async function allOf(requests: readonly Promise<unknown>[]): Promise<void> {
  await Promise.allSettled(requests);
  await Promise.all(requests);
}

const remove = (cloud: Cloud, rules: readonly Present[]): Promise<void> =>
  allOf(rules.map(({ id }) => cloud.delete(securityGroupRules, id)));

/** Adds before it removes, so that traffic which both the old and the new rules allow never stops. */
async function enforce({
  cloud,
  want,
  privateState,
}: CreateOp<Fields>): Promise<{ present: Present[]; unlisted: Rule[] }> {
  const { security_group_id, rule: listed } = want;
  const add = (rules: readonly Rule[]): Promise<void> =>
    allOf(
      rules.map(({ port_range_min, port_range_max, ...rule }) => {
        const body = { ...plainBody(members, rule), ...portsBody({ port_range_min, port_range_max }) };
        // Every rule of the group is this resource's, whoever made it.
        return cloud.create(securityGroupRules, { security_group_id, ...body }, { ownsParent: true });
      }),
    );
  const present = rulesOf(await cloud.require(securityGroups, security_group_id));
  const fulfilled = new Set(present.map(fulfilledAmong(listed)));
  const missing = listed.filter((rule) => !fulfilled.has(rule));
  const unlisted = without<Rule>(present, listed, keyOf) as Present[];

  ownRules.set(privateState, [...new Set([...(ownRules.get(privateState) ?? []), ...listed.map(keyOf)])]);
  await add(without<Rule>(missing, present, keyOf));
  // These differ only in their descriptions. Neutron refuses such a duplicate, so the old rule is removed first.
  for (const rule of intersect<Rule>(missing, present, keyOf)) {
    await remove(cloud, intersect<Rule>(present, [rule], keyOf) as Present[]);
    await add([rule]);
  }
  await remove(cloud, unlisted);
  ownRules.set(privateState, listed.map(keyOf));
  return { present, unlisted };
}

/** New rules are added before the others go, so for a moment the group has both. */
async function countRules({ cloud, values, prior, event }: UsageOp): Promise<Use[]> {
  const quota = quotas.security_group_rule;
  if (isUnknown(values.rule)) return [unknownUse(quota, "its rules are not known yet")];
  const listed = values.rule as Rule[];
  const id = textOf(values.security_group_id);
  const group = id && event !== "update" ? await cloud.fetch(securityGroups, id) : undefined;
  if (event === "delete") {
    const own = intersect<Rule>(group ? rulesOf(group) : [], listed, keyOf) as Present[];
    return own.map((rule) => ({ quota, amount: 1, id: rule.id }));
  }
  if (event === "create" && !group) {
    const doubt = { reason: "it is not known which default rules it takes the place of", most: listed.length };
    return [{ quota, amount: Math.max(listed.length - USUAL_DEFAULT_RULES, 0), doubt }];
  }
  const present = group ? rulesOf(group) : ((prior?.rule ?? listed) as Rule[]);
  const missing = without<Rule>(listed, present, keyOf).length;
  const held = group ? present.length : 0;
  return [{ quota, amount: listed.length - held, peak: present.length - held + missing }];
}

function warnOfFirstApply(draft: Draft<Fields>): void {
  const { rule: listed } = draft.config;
  const closes = !isUnknown(listed) && listed.every((rule) => !isUnknown(rule) && rule.direction === "ingress");
  draft.warn(
    "rule",
    "is all that the group will have: this apply removes every other rule in it, and a plan cannot list those. " +
      (closes ? "No egress rule is listed, so Neutron's default ones go too and the group lets nothing out. " : "") +
      "To see them in the plan, import this resource by the group's id first",
  );
}

export const securityGroupRuleSet = resource("openstack_networking_secgroup_rules_v2", {
  doc:
    "All the rules of one security group. A rule that someone else adds shows as drift, and the next apply removes it. " +
    "**The first apply removes every rule that is not listed, also the two with which Neutron allows all egress.** " +
    "Its plan cannot list them, unless you import the group's id first. A change adds rules before it removes any, " +
    "so the quota needs room for both. A destroy removes only the listed rules. " +
    "Use one per group, and no `openstack_networking_secgroup_rule_v2` beside it.",
  usage: [{ dependsOn: ["rule"], count: countRules }],
  fields,
  timeouts: { create: "10m", update: "10m", delete: "10m" },
  identity: { format: "<security group id>" },
  list: { none: "It describes a group's rules, which openstack_networking_secgroup_rule_v2 lists." },
  keys: { by: [] },
  plan(draft) {
    const { prior } = draft;
    if (!prior) return warnOfFirstApply(draft);
    const listed = draft.planned("rule");
    if (!isKnown<Rule[]>(listed)) return;
    const fulfilled = new Set(prior.rule.map(fulfilledAmong(listed)));
    if (!fulfilled.has(undefined) && fulfilled.size === listed.length) draft.keep("rule");
  },
  // All writes come before the id is returned. A failure after that would taint the set, and its destroy would remove
  // rules that existed before.
  async create(op) {
    const { security_group_id, rule: listed } = op.want;
    // A rule set knows a rule by its key, and a single rule by its id.
    const taken = listed.map(keyOf);
    const removed = await takeOver(op, rulesOfGroup(security_group_id), taken, async () => {
      const { present, unlisted } = await enforce(op);
      taken.push(...present.map(({ id }) => id));
      return abridge(unlisted.map(describe));
    });
    if (removed.length > 0) op.warn(`Removed from the security group ${security_group_id}:\n${removed.join("\n")}`);
    return security_group_id;
  },
  async read({ cloud, id, known, privateState }) {
    const group = await cloud.get(securityGroups, id);
    if (!group) return undefined;
    const fulfilled = fulfilledAmong(known.rule);
    const rules = [...new Set(rulesOf(group).map((present) => fulfilled(present) ?? present))];
    if (!ownRules.get(privateState))
      ownRules.set(privateState, (known.security_group_id ? known.rule : rules).map(keyOf));
    return { security_group_id: id, rule: rules };
  },
  update: async (op) => void (await enforce(op)),
  delete: (op) =>
    release(op, rulesOfGroup(op.id), async (taken) => {
      const { cloud, id, prior, privateState } = op;
      const group = await cloud.get(securityGroups, id);
      const own = new Set(without(ownRules.get(privateState) ?? prior.rule.map(keyOf), [...taken]));
      await remove(cloud, group ? rulesOf(group).filter((rule) => own.has(keyOf(rule))) : []);
    }),
});
