import { type Attributes, labelsOnly, NAMED } from "./attributes.ts";
import { bool, nullable, uuid } from "./checks.ts";
import { collection } from "./collection.ts";
import { conflict } from "./errors.ts";
import type { Context } from "./state.ts";

export const QOS = { qos_policy_id: { check: nullable(uuid) } } satisfies Attributes;

export function checkPolicy({ db, caller }: Context, { qos_policy_id: id }: { qos_policy_id?: string | null }): void {
  if (id) db.policies.find(id, caller);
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
  view: (_, policy) => ({ ...policy, rules: [] }),
  create({ db }, input) {
    if (input.is_default && db.policies.rows.first("defaultOf", input.project_id)) {
      throw conflict("QoSPolicyDefaultAlreadyExists", `A default QoS policy exists for project ${input.project_id}.`);
    }
    return db.policies.add({ name: "", shared: false, is_default: false, ...input });
  },
  update: ({ db }, { id }, changes) => void db.policies.change(id, labelsOnly("a QoS policy", changes)),
  remove({ db }, { id }) {
    for (const kind of [db.networks, db.ports, db.floatingIps, db.routers]) {
      const user = kind.rows.first("qos", id);
      if (user) throw conflict("QosPolicyInUse", `QoS Policy ${id} is used by ${kind.name.slice(0, -1)} ${user.id}.`);
    }
    db.policies.rows.delete(id);
  },
});
