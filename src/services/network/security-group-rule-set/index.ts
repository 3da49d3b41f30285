import * as v from "valibot";
import type { Cloud } from "../../../cloud/cloud.ts";
import { release, takeOver } from "../../../cloud/recovery/takeover.ts";
import type { Row } from "../../../cloud/rest/collection.ts";
import { intersect, without } from "../../../kit/members.ts";
import { plainBody } from "../../../kit/plain.ts";
import { abridge } from "../../../kit/search.ts";
import { unknownUse } from "../../../kit/usage.ts";
import { resource } from "../../../schema/definition.ts";
import type { CreateOp } from "../../../schema/operations.ts";
import { privateEntry } from "../../../schema/private-state.ts";
import type { UsageOp, Use } from "../../../schema/usage.ts";
import { holdsUnknown, isUnknown, mapValues, textOf } from "../../../schema/values.ts";
import { securityGroupRules, securityGroups } from "../api.ts";
import { portsBody, rulesOfGroup, withoutZeroCode } from "../security-group-traffic.ts";
import { FIXED_DEFAULTS, quotas } from "../usage.ts";
import { planRules } from "./plan.ts";
import {
  describe,
  distinct,
  type Fields,
  fields,
  fulfilledAmong,
  keyOf,
  members,
  type Present,
  type Rule,
} from "./rules.ts";

/** The keys of the configured rules. The state also lists those that others added, which a destroy leaves. */
const ownRules = privateEntry("own rules", v.array(v.string()));

const rulesOf = (group: { security_group_rules: Row[] }): Present[] =>
  group.security_group_rules
    .map(withoutZeroCode)
    .map((row) => ({ id: row.id, ...mapValues(members, (_, name) => row[name] ?? undefined) }) as Present);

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
  const { security_group_id } = want;
  const listed = distinct(want.rule);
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
  const asked = values.rule as Rule[];
  const listed = [...distinct(asked.filter((rule) => !holdsUnknown(rule))), ...asked.filter(holdsUnknown)];
  const id = textOf(values.security_group_id);
  const group = id && event !== "update" ? await cloud.fetch(securityGroups, id) : undefined;
  if (event === "delete") {
    const own = intersect<Rule>(group ? rulesOf(group) : [], listed, keyOf) as Present[];
    return own.map((rule) => ({ quota, amount: 1, id: rule.id }));
  }
  if (event === "create" && !group) {
    const doubt = { reason: "it is not known which default rules it takes the place of", most: listed.length };
    return [{ quota, amount: Math.max(listed.length - FIXED_DEFAULTS.used_in_non_default_sg, 0), doubt }];
  }
  const present = group ? rulesOf(group) : ((prior?.rule ?? listed) as Rule[]);
  const missing = without<Rule>(listed, present, keyOf).length;
  const held = group ? present.length : 0;
  return [{ quota, amount: listed.length - held, peak: present.length - held + missing }];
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
  plan: planRules,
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
    const present = rulesOf(group);
    const standing = new Set(present.filter(fulfilled).map(keyOf));
    const rules = [
      ...known.rule.filter((rule) => standing.has(keyOf(rule))),
      ...present.filter((rule) => !fulfilled(rule)),
    ];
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
