import { type Attributes, NAMED } from "./attributes.ts";
import { bool, nullable, uuid } from "./checks.ts";
import { collection } from "./collection.ts";
import { conflict } from "./errors.ts";
import { QOS_RULE_TYPES, type QosRule } from "./rows.ts";
import type { Context, NeutronState } from "./state.ts";

export const QOS = { qos_policy_id: { check: nullable(uuid) } } satisfies Attributes;

export function checkPolicy({ db, caller }: Context, { qos_policy_id: id }: { qos_policy_id?: string | null }): void {
  if (id) db.policies.find(id, caller);
}

export function rulesOf(db: NeutronState, policyId: string): QosRule[] {
  return QOS_RULE_TYPES.flatMap((type) => db.qosRules[type].rows.by("parent_id", policyId));
}

function refuseSecondDefault(db: NeutronState, project: string): void {
  if (db.policies.rows.by("defaultOf", project).length > 1) {
    throw conflict("QoSPolicyDefaultAlreadyExists", `A default QoS policy exists for project ${project}.`);
  }
}

function refuseIfInUse(db: NeutronState, id: string, exceptBy?: string): void {
  for (const kind of [db.networks, db.ports, db.floatingIps, db.routers]) {
    const user = kind.rows.by("qos", id).find((row) => row.project_id !== exceptBy);
    if (user) throw conflict("QosPolicyInUse", `QoS Policy ${id} is used by ${kind.name.slice(0, -1)} ${user.id}.`);
  }
}

const attributes = { ...NAMED, shared: { check: bool }, is_default: { check: bool } } satisfies Attributes;

export const qosPolicies = collection({
  path: "/qos/policies",
  singular: "policy",
  table: (db) => db.policies,
  attributes,
  readOnly: ["rules"],
  filters: "name shared is_default",
  adminOnly: "writes",
  view: ({ db }, policy) => ({
    ...policy,
    rules: rulesOf(db, policy.id).map(({ id, type, settings }) => ({
      ...settings,
      id,
      qos_policy_id: policy.id,
      type,
    })),
  }),
  create({ db }, input) {
    const policy = db.policies.add({ name: "", shared: false, is_default: false, ...input });
    refuseSecondDefault(db, policy.project_id);
    return policy;
  },
  update({ db }, { id, project_id, shared }, changes) {
    if (shared && changes.shared === false) refuseIfInUse(db, id, project_id);
    db.policies.change(id, changes);
    refuseSecondDefault(db, project_id);
  },
  remove({ db }, { id }) {
    refuseIfInUse(db, id);
    for (const rule of rulesOf(db, id)) db.qosRules[rule.type].rows.delete(rule.id);
    db.policies.rows.delete(id);
  },
});
