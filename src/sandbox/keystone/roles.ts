// Roles, and who has which role where.
import * as v from "valibot";
import { ApiError, notModelled } from "../core/errors.ts";
import { dig, type Json } from "../core/json.ts";
import type { RouteTable } from "../core/router.ts";
import { type Call, enforce, listReply } from "./call.ts";
import { entryRoutes, listEntries } from "./entries.ts";
import { immutableOption, maybeText, nameUpTo } from "./fields.ts";
import { type Grant, grantOf, type Kind } from "./state.ts";

type Form = Pick<Grant, "actor" | "inherited"> & { target: "project" | "domain" };

const INHERITED = "OS-INHERIT:inherited_to";
const FILTERS = ["user.id", "group.id", "role.id", "scope.project.id", "scope.domain.id", `scope.${INHERITED}`];

function grantPath({ actor, target, inherited }: Omit<Grant, `${string}id`>, ids: string[]): string {
  const [targetId, actorId, ...role] = ids;
  const path = [`/${target === "system" ? target : `${target}s/${targetId}`}/${actor}s/${actorId}/roles`, ...role].join(
    "/",
  );
  return inherited ? `/OS-INHERIT${path}/inherited_to_projects` : path;
}

function grantRoutes(form: Form): RouteTable<Call> {
  const ends = (call: Call, action: string): Omit<Grant, "id" | "role_id"> => {
    enforce(call, action);
    return {
      ...form,
      target_id: call.db.find(form.target, call.parent).id,
      actor_id: call.db.find(form.actor, call.id).id,
    };
  };
  const asked = (call: Call, action: string): Grant =>
    grantOf({ ...ends(call, action), role_id: call.db.find("role", call.item).id });
  const held = (call: Call, action: string): Grant => {
    const grant = call.db.grants.get(asked(call, action).id);
    if (grant) return grant;
    const message = `Could not find role assignment with role: ${call.item}, user or group: ${call.id}, project, domain, or system: ${call.parent}.`;
    throw new ApiError(404, "NotFound", message);
  };
  const path = grantPath(form, [":parent", ":id", ":item"]);
  return {
    [`GET ${grantPath(form, [":parent", ":id"])}`](call) {
      const { db } = call;
      const wanted = ends(call, "list_grants");
      const roles = db.entries.role.all().filter(({ id }) => db.grants.get(grantOf({ ...wanted, role_id: id }).id));
      return listEntries(call, "role", roles);
    },
    [`PUT ${path}`](call) {
      const grant = asked(call, "create_grant");
      const { domain_id } = call.db.find("role", grant.role_id);
      if (domain_id && form.target === "project" && domain_id !== call.db.find("project", grant.target_id).domain_id) {
        const message = `Project ${grant.target_id} must be in the same domain as the role ${grant.role_id} being assigned.`;
        throw new ApiError(403, "Forbidden", message);
      }
      call.db.grants.insert(grant);
      return 204;
    },
    [`GET ${path}`](call) {
      held(call, "check_grant");
      return 204;
    },
    [`DELETE ${path}`](call) {
      call.db.grants.delete(held(call, "revoke_grant").id);
      return 204;
    },
  };
}

function assignmentView({ db, base, query }: Call, grant: Grant): Json {
  const { actor, actor_id, target, target_id, role_id } = grant;
  const refer = (kind: Kind | "domain", id: string): object =>
    query.has("include_names") ? db.reference(db.find(kind, id)) : { id };
  return {
    links: { assignment: base + grantPath(grant, [target_id, actor_id, role_id]) },
    scope: {
      [target]: target === "system" ? { all: true } : refer(target, target_id),
      ...(grant.inherited && { [INHERITED]: "projects" }),
    },
    [actor]: refer(actor, actor_id),
    role: refer("role", role_id),
  };
}

function listAssignments(call: Call): Json {
  const { db, query } = call;
  enforce(call, "list_role_assignments");
  const option = ["effective", "include_subtree"].find((key) => query.has(key));
  if (option) throw notModelled(`Listing role assignments with ${option}`);
  const fits = (grant: Grant): boolean => {
    const view = assignmentView(call, grant);
    if (query.has("scope.system") && grant.target !== "system") return false;
    return FILTERS.every((key) => !query.has(key) || dig(view, ...key.split(".")) === query.get(key));
  };
  return listReply(call, "role_assignments", db.grants.all(), (grant) => assignmentView(call, grant), [fits]);
}

const FORMS = (["project", "domain"] as const).flatMap((target) =>
  (["user", "group"] as const).flatMap((actor) => [false, true].map((inherited) => ({ target, actor, inherited }))),
);

export const roleRoutes: RouteTable<Call>[] = [
  entryRoutes({
    kind: "role",
    schema: v.looseObject({
      name: nameUpTo(255),
      description: maybeText,
      domain_id: maybeText,
      options: immutableOption,
    }),
    defaults: (_, { domain_id }) => ({
      domain_id: domain_id ? String(domain_id) : null,
      description: null,
      options: {},
    }),
    isListed: (role, query) => role.domain_id === query.get("domain_id"),
  }),
  ...FORMS.map(grantRoutes),
  { "GET /role_assignments": listAssignments },
];
