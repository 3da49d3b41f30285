import { type Attributes, NAMED } from "./attributes.ts";
import { bool, type Check, text } from "./checks.ts";
import { collection } from "./collection.ts";
import { conflict } from "./errors.ts";
import type { SecurityGroup } from "./rows.ts";
import { ANY_TRAFFIC, deleteRule, ruleView } from "./security-rules.ts";
import type { Context } from "./state.ts";
import { enforceQuota } from "./usage.ts";

const notDefault: Check<string> = (value) => {
  if (text(value).toLowerCase() !== "default") return text(value);
  throw conflict("SecurityGroupDefaultAlreadyExists", "Default security group already exists.");
};

const attributes = { ...NAMED, name: { check: notDefault }, stateful: { check: bool } } satisfies Attributes;

export function addGroup({ db }: Context, values: Partial<SecurityGroup> & { project_id: string }): SecurityGroup {
  enforceQuota(db, values.project_id, "security_group_rule", values.name === "default" ? 4 : 2);
  const group = db.groups.add({ name: "", stateful: true, revision_number: 1, ...values });
  for (const ethertype of ["IPv4", "IPv6"]) {
    const rule = {
      ...ANY_TRAFFIC,
      ethertype,
      security_group_id: group.id,
      project_id: group.project_id,
      description: null,
    };
    db.rules.add({ ...rule, direction: "egress" });
    if (group.name === "default") db.rules.add({ ...rule, direction: "ingress", remote_group_id: group.id });
  }
  return group;
}

/** A project's default group is created when it is first needed. */
export function defaultGroup(ctx: Context, project_id: string): SecurityGroup {
  const existing = ctx.db.groups.rows.by("name", "default").find((group) => group.project_id === project_id);
  return existing ?? addGroup(ctx, { project_id, name: "default", description: "Default security group" });
}

export function deleteGroup(ctx: Context, id: string): void {
  for (const index of ["security_group_id", "remote_group_id"] as const) {
    for (const rule of ctx.db.rules.rows.by(index, id)) deleteRule(ctx, rule);
  }
  ctx.db.groups.rows.delete(id);
}

function refuseIfInUse({ db }: Context, { id }: SecurityGroup): void {
  if (db.ports.rows.first("security_groups", id)) throw conflict("SecurityGroupInUse", `Security Group ${id} in use.`);
}

export const securityGroups = collection({
  path: "/security-groups",
  singular: "security_group",
  table: (db) => db.groups,
  attributes,
  readOnly: ["security_group_rules", "shared"],
  filters: "name shared",
  view: (ctx, group) => ({
    ...group,
    shared: false,
    security_group_rules: ctx.db.rules.rows
      .by("security_group_id", group.id)
      .map((rule) => ({ ...ruleView(ctx, rule), tags: [] })),
  }),
  beforeList(ctx) {
    if (ctx.caller.projectId) defaultGroup(ctx, ctx.caller.projectId);
  },
  create(ctx, input) {
    defaultGroup(ctx, input.project_id);
    return addGroup(ctx, input);
  },
  update(ctx, group, changes) {
    if ((changes.stateful ?? group.stateful) !== group.stateful) refuseIfInUse(ctx, group);
    if (group.name === "default" && "name" in changes) {
      throw conflict("SecurityGroupCannotUpdateDefault", "Updating default security group not allowed.");
    }
    ctx.db.groups.change(group.id, changes);
  },
  remove(ctx, group) {
    refuseIfInUse(ctx, group);
    if (group.name === "default" && !ctx.caller.admin) {
      throw conflict("SecurityGroupCannotRemoveDefault", "Insufficient rights for removing default security group.");
    }
    deleteGroup(ctx, group.id);
  },
});
