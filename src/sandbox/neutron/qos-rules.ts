import type { Json } from "../core/json.ts";
import type { RouteTable } from "../core/router.ts";
import type { Attributes } from "./attributes.ts";
import { between, type Check, integer, oneOf } from "./checks.ts";
import { collection } from "./collection.ts";
import { conflict } from "./errors.ts";
import { rulesOf } from "./qos.ts";
import { QOS_RULE_TYPES, type QosRule, type QosRuleType } from "./rows.ts";
import type { Call, Context, NeutronState } from "./state.ts";

const DSCP_MARKS = [0, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30, 32, 34, 36, 38, 40, 44, 46, 48, 56];

const direction = { check: oneOf("ingress", "egress") };
const dscpMark: Check<number> = (value) => oneOf(...DSCP_MARKS)(integer(value));

const TYPES: Record<QosRuleType, { attributes: Attributes; defaults: Json }> = {
  bandwidth_limit: {
    attributes: { max_kbps: { check: between(0), required: true }, max_burst_kbps: { check: between(0) }, direction },
    defaults: { max_burst_kbps: 0, direction: "egress" },
  },
  dscp_marking: { attributes: { dscp_mark: { check: dscpMark, required: true } }, defaults: {} },
  minimum_bandwidth: {
    attributes: { min_kbps: { check: between(0), required: true }, direction },
    defaults: { direction: "egress" },
  },
};

/** Checks a stored rule against the others of its policy, and raises the policy's revision. */
function settle({ db }: Context, rule: QosRule): QosRule {
  const { type, parent_id: policy, settings: own } = rule;
  for (const other of rulesOf(db, policy)) {
    if (other.id === rule.id || other.settings.direction !== own.direction) continue;
    if (other.type === type) {
      throw conflict(
        "QoSRulesConflict",
        `Rule ${type} conflicts with rule ${other.id} which already exists in QoS Policy ${policy}.`,
      );
    }
    const both = { ...other.settings, ...own };
    if (Number(both.min_kbps) > Number(both.max_kbps)) {
      const [value, held] = [own, other.settings].map((settings) => settings.min_kbps ?? settings.max_kbps);
      throw conflict(
        "QoSRuleParameterConflict",
        `Unable to add the rule with value ${value} to the policy ${policy} as the existing rule of type ${other.type} has value ${held}.`,
      );
    }
  }
  db.policies.change(policy);
  return rule;
}

function ruleCollection(type: QosRuleType): (db: NeutronState) => RouteTable<Call> {
  const { attributes, defaults } = TYPES[type];
  return collection({
    path: `/qos/policies/:parent/${type}_rules`,
    singular: `${type}_rule`,
    table: (db) => db.qosRules[type],
    parent: ({ db, parent, caller }) => db.policies.find(parent, caller),
    attributes,
    readOnly: [],
    filters: Object.keys(attributes).join(" "),
    adminOnly: "writes",
    untagged: true,
    view: (_, { id, settings }) => ({ ...settings, id }),
    create(call, { project_id, ...given }) {
      const settings = { ...defaults, ...given };
      return settle(call, call.db.qosRules[type].add({ project_id, parent_id: call.parent, type, settings }));
    },
    update(ctx, { id, settings }, changes) {
      settle(ctx, ctx.db.qosRules[type].change(id, { settings: { ...settings, ...changes } }));
    },
    remove({ db }, { id, parent_id }) {
      db.qosRules[type].rows.delete(id);
      db.policies.change(parent_id);
    },
  });
}

export const qosRules = QOS_RULE_TYPES.map(ruleCollection);
