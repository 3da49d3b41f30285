// Users, groups, and who is in which group.
import * as v from "valibot";
import { ApiError } from "../core/errors.ts";
import type { RouteTable } from "../core/router.ts";
import { type Call, enforce } from "./call.ts";
import { entryRoutes, listEntries } from "./entries.ts";
import { domainFor, maybeFlag, maybeText, nameUpTo } from "./fields.ts";
import { type Membership, passwordHash } from "./state.ts";

const options = v.strictObject({
  ignore_change_password_upon_first_use: maybeFlag,
  ignore_password_expiry: maybeFlag,
  ignore_lockout_failure_attempts: maybeFlag,
  ignore_user_inactivity: maybeFlag,
  lock_password: maybeFlag,
  multi_factor_auth_enabled: maybeFlag,
  multi_factor_auth_rules: v.nullish(v.array(v.pipe(v.array(v.string()), v.nonEmpty()))),
});

function membership(call: Call, action: string): Membership {
  enforce(call, action);
  const [group, user] = [call.db.find("group", call.id), call.db.find("user", call.item)];
  return { id: `${user.id} ${group.id}`, user_id: user.id, group_id: group.id };
}

function heldMembership(call: Call, action: string): Membership {
  const held = call.db.memberships.get(membership(call, action).id);
  if (!held) throw new ApiError(404, "NotFound", `User '${call.item}' not found in group '${call.id}'`);
  return held;
}

export const userRoutes: RouteTable<Call> = {
  ...entryRoutes({
    kind: "user",
    schema: v.looseObject({
      name: nameUpTo(255),
      description: maybeText,
      domain_id: v.optional(v.string()),
      default_project_id: v.nullish(v.pipe(v.string(), v.nonEmpty())),
      enabled: v.optional(v.boolean()),
      password: v.nullish(v.pipe(v.string(), v.transform(passwordHash))),
      options: v.optional(options),
    }),
    defaults: (call, given) => ({
      domain_id: domainFor(call, given.domain_id),
      enabled: true,
      password_expires_at: null,
      options: {},
    }),
    own: ({ caller }) => caller.userId,
  }),
  ...entryRoutes({
    kind: "group",
    schema: v.looseObject({ name: nameUpTo(64), description: maybeText, domain_id: v.optional(v.string()) }),
    defaults: (call, given) => ({ domain_id: domainFor(call, given.domain_id), description: "" }),
  }),
  "GET /groups/:id/users"(call) {
    const { db, id } = call;
    enforce(call, "list_users_in_group");
    const members = db.memberships.by("refers", db.find("group", id).id);
    return listEntries(
      call,
      "user",
      members.map((each) => db.find("user", each.user_id)),
    );
  },
  "GET /users/:id/groups"(call) {
    const { db, id } = call;
    enforce(call, "list_groups_for_user", id === call.caller.userId);
    const joined = db.memberships.by("refers", db.find("user", id).id);
    return listEntries(
      call,
      "group",
      joined.map((each) => db.find("group", each.group_id)),
    );
  },
  "PUT /groups/:id/users/:item"(call) {
    call.db.memberships.insert(membership(call, "add_user_to_group"));
    return 204;
  },
  "GET /groups/:id/users/:item"(call) {
    heldMembership(call, "check_user_in_group");
    return 204;
  },
  "DELETE /groups/:id/users/:item"(call) {
    call.db.memberships.delete(heldMembership(call, "remove_user_from_group").id);
    return 204;
  },
};
