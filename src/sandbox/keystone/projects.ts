import * as v from "valibot";
import { parseBoolean } from "../core/checks.ts";
import { ApiError } from "../core/errors.ts";
import { type Json, without } from "../core/json.ts";
import type { RouteTable } from "../core/router.ts";
import { type Call, enforce } from "./call.ts";
import { entryRoutes, entryView, listEntries } from "./entries.ts";
import { invalid } from "./errors.ts";
import { domainFor, immutableOption, maybeText, nameUpTo } from "./fields.ts";
import type { Entry } from "./state.ts";

const tag = v.pipe(v.string(), v.regex(/^[^,/]{1,255}$/));

function refused(message: string): ApiError {
  return new ApiError(403, "Forbidden", message);
}

function checkPlace({ db }: Call, project: Entry): void {
  if (!project.parent_id) return;
  if (project.is_domain) throw invalid("only root projects are allowed to act as domains.");
  const parent = db.get("project", project.parent_id);
  if (!parent) throw invalid(`Could not find project: ${project.parent_id}.`);
  if ((parent.domain_id ?? parent.id) !== project.domain_id) {
    throw invalid(
      `Cannot create project, since it specifies its domain_id ${project.domain_id}, but specifies a parent in a different domain (${parent.domain_id ?? parent.id}).`,
    );
  }
  if (!parent.enabled) throw invalid(`cannot create a project in a branch containing a disabled project: ${parent.id}`);
}

function checkChange({ db }: Call, project: Entry, old: Entry): void {
  const { id } = project;
  if (project.parent_id !== old.parent_id) throw refused("Update of `parent_id` is not allowed.");
  if (project.is_domain !== old.is_domain) throw invalid("Update of `is_domain` is not allowed.");
  if (project.enabled === old.enabled || project.is_domain) return;
  if (project.enabled && db.ancestors(id).some((parent) => !parent.enabled)) {
    throw refused(`Cannot enable project ${id} since it has disabled parents`);
  }
  if (!project.enabled && db.entries.project.by("parent_id", id).some((child) => child.enabled)) {
    throw refused(`Cannot disable project ${id} since its subtree contains enabled projects.`);
  }
}

function domainView(call: Call, kind: string, domain: Entry): Json {
  return without(entryView(call, kind, domain), ["domain_id", "parent_id", "is_domain"]);
}

function projectsOf(call: Call, userId: string): Json {
  const { db, caller } = call;
  enforce(call, "list_user_projects", userId === caller.userId);
  db.find("user", userId);
  const projects = db.entries.project.all().filter(({ id }) => db.rolesOn(userId, "project", id).length > 0);
  return listEntries(call, "project", projects);
}

export const projectRoutes: RouteTable<Call> = {
  ...entryRoutes({
    kind: "project",
    schema: v.looseObject({
      name: nameUpTo(64),
      description: maybeText,
      domain_id: maybeText,
      parent_id: maybeText,
      enabled: v.optional(v.boolean()),
      is_domain: v.optional(v.boolean()),
      tags: v.optional(v.pipe(v.array(tag), v.maxLength(80))),
      options: immutableOption,
    }),
    defaults(call, given) {
      const domain_id = given.is_domain ? null : domainFor(call, given.domain_id);
      const parent_id = given.parent_id ?? domain_id;
      return { domain_id, parent_id, description: "", enabled: true, is_domain: false, tags: [], options: {} };
    },
    check: (call, project, old) => (old ? checkChange(call, project, old) : checkPlace(call, project)),
    checkRemoval({ db }, { id, is_domain, enabled }) {
      if (is_domain && enabled)
        throw invalid("cannot delete an enabled project acting as a domain. Please disable it.");
      if (!is_domain && db.entries.project.first("parent_id", id)) {
        throw refused(
          `Cannot delete the project ${id} since it is not a leaf in the hierarchy. Use the cascade option if you want to delete a whole subtree.`,
        );
      }
    },
    own: ({ caller }) => caller.projectId,
    isListed: (project, query) => project.is_domain === (parseBoolean(query.get("is_domain") ?? "no") !== false),
  }),
  "GET /auth/projects": (call) => projectsOf(call, call.caller.userId),
  "GET /users/:id/projects": (call) => projectsOf(call, call.id),
  "GET /domains"(call) {
    enforce(call, "list_domains");
    const domains = call.db.entries.project.all().filter((project) => project.is_domain);
    return listEntries(call, "domain", domains, domainView);
  },
  "GET /domains/:id"(call) {
    enforce(call, "get_domain", call.id === call.db.get("project", call.caller.projectId)?.domain_id);
    return { domain: domainView(call, "domain", call.db.find("domain", call.id)) };
  },
};
