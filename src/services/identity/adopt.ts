import { adminRules, type Rule, ruleFor } from "../adopt-relations.ts";
import { groups, projects, roles, users } from "./api.ts";
import * as keystone from "./index.ts";

const file = "identity";

const assignmentRules = [keystone.roleAssignment, keystone.inheritedRoleAssignment].map((assignment) =>
  ruleFor(assignment, {
    file,
    scope: "admin",
    describe(_row, relations, { user_id, group_id, role_id, project_id }) {
      const ends = [
        relations.get(projects, project_id),
        relations.get(users, user_id) ?? relations.get(groups, group_id),
      ];
      return { label: [...ends, relations.get(roles, role_id)].flatMap((end) => end?.name ?? []).join(" ") };
    },
    // Without this, the login's own project would be left to the provider.
    overrideArguments: (_row, { project_id }) => ({ project_id }),
  }),
);

export const identityAdminRules: Rule[] = [
  ruleFor(keystone.project, { file, scope: "admin", isProject: true }),
  ruleFor(keystone.user, { file, scope: "admin", note: "No user's password is written. Each stays in force." }),
  ...adminRules(file, keystone.group, keystone.role),
  ruleFor(keystone.membership, {
    file,
    scope: "admin",
    describe: (_row, relations, { group_id, user_id }) => ({
      parent: group_id,
      label: String(relations.get(users, user_id)?.name ?? ""),
    }),
  }),
  ...assignmentRules,
  ...adminRules("catalog", keystone.service, keystone.endpoint, keystone.registeredLimit),
  ruleFor(keystone.limit, {
    file: "catalog",
    scope: "admin",
    overrideArguments: (_row, { project_id }) => ({ project_id }),
  }),
  ...adminRules("federation", keystone.identityProvider, keystone.mapping, keystone.protocol),
];

export const credentialRules: Rule[] = [
  ruleFor(keystone.applicationCredential, { file, name: "application credential" }),
  ruleFor(keystone.ec2Credential, { file, name: "EC2 credential", omit: ["user_id"] }),
];
