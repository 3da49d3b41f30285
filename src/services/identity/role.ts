import * as v from "valibot";
import { unlessHidden } from "../../cloud/errors.ts";
import { parseReply } from "../../cloud/rest/collection.ts";
import { openPage } from "../../cloud/rest/paging.ts";
import { grant } from "../../kit/grant.ts";
import { lookup } from "../../kit/lookup.ts";
import { listedOnce } from "../../kit/rest-listing.ts";
import { restResource } from "../../kit/rest-resource.ts";
import type { Resource } from "../../schema/definition.ts";
import { ref, string } from "../../schema/field.ts";
import type { State } from "../../schema/inferred.ts";
import type { ListOp } from "../../schema/listing.ts";
import { domains, groups, projects, roleAssignments, roles, users } from "./api.ts";
import { nameFilter } from "./fields.ts";
import { linkAt } from "./link.ts";

export const role = restResource("openstack_identity_role_v3", roles, {
  doc: "A role, to which the services' policies give meaning.",
  fields: {
    name: string("Its name.").required(),
    domain_id: string("The domain that it is limited to, by default none. Keystone refuses to change it.").auto(),
  },
}).findBy([["name"]], {
  also: ["domain_id"],
  // A list shows a domain's roles only if it names the domain.
  async rows(op) {
    const domainIds = ((await unlessHidden(listedOnce(op, domains))) ?? []).map(({ id }) => id);
    const lists = [undefined, ...domainIds].map((domain_id) => listedOnce(op, { ...roles, listQuery: { domain_id } }));
    return (await Promise.all(lists)).flat();
  },
});

export const roleLookup = lookup(role, {
  doc: "Finds one role. A role of a domain is found only with its `domain_id`.",
  filters: ["domain_id"],
  outputs: ["domain_id"],
  fields: { name: nameFilter.required() },
});

const fields = {
  role_id: ref(roles, "The role.").required().forceNew(),
  user_id: ref(users, "The user who gets it. Give this or `group_id`.").forceNew(),
  group_id: ref(groups, "The group that gets it.").forceNew(),
  project_id: ref(projects, "The project that it is given on. Give this or `domain_id`.").forceNew(),
  domain_id: string("The domain that it is given on.").forceNew(),
};
type Ends = State<typeof fields>;

function pathOf({ domain_id = "", project_id, group_id = "", user_id, role_id }: Ends): string[] {
  const target = project_id ? ["projects", project_id] : ["domains", domain_id];
  const actor = user_id ? ["users", user_id] : ["groups", group_id];
  return [...target, ...actor, "roles", role_id];
}

const end = v.optional(v.object({ id: v.string() }));
const INHERITED = "OS-INHERIT:inherited_to";
const assignmentList = v.array(
  v.object({
    role: v.object({ id: v.string() }),
    user: end,
    group: end,
    scope: v.object({ project: end, domain: end, [INHERITED]: v.optional(v.string()) }),
  }),
);

/** Assignments on the whole system are left out, since no resource describes them. */
async function listAssignments({ cloud, projectId }: ListOp, inherited: boolean): Promise<Ends[]> {
  const { body } = await cloud.page(roleAssignments, { "scope.project.id": projectId });
  return parseReply(assignmentList, openPage(roleAssignments, body).objects, "the role assignment list")
    .filter(({ scope }) => (scope.project || scope.domain) && INHERITED in scope === inherited)
    .map(({ role: { id }, user, group, scope }) => ({
      role_id: id,
      user_id: user?.id,
      group_id: group?.id,
      project_id: scope.project?.id,
      domain_id: scope.domain?.id,
    }));
}

const inheritedPathOf = (ends: Ends): string[] => ["OS-INHERIT", ...pathOf(ends), "inherited_to_projects"];

function assignment(type: string, doc: string, { inherited }: { inherited: boolean }): Resource<typeof fields> {
  return grant(type, {
    doc,
    name: "role assignment",
    fields,
    rules: {
      user_id: (want) => !want.user_id === !want.group_id && "or group_id must be set, but not both",
      project_id: (want) => !want.project_id === !want.domain_id && "or domain_id must be set, but not both",
    },
    idParts: ["domain_id", "project_id", "group_id", "user_id", "role_id"],
    project: "project_id",
    all: (op) => listAssignments(op, inherited),
    ...linkAt(inherited ? inheritedPathOf : pathOf),
  });
}

export const roleAssignment = assignment(
  "openstack_identity_role_assignment_v3",
  "Gives a user or group a role on a project or domain. In its id, the two unused places stay empty.",
  { inherited: false },
);

export const inheritedRoleAssignment = assignment(
  "openstack_identity_inherit_role_assignment_v3",
  "Gives a user or group a role on every project below a project or domain. In its id, the two unused places stay empty.",
  { inherited: true },
);
