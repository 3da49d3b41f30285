import type { DataSourceDefinition, Resource } from "../../schema/definition.ts";
import { applicationCredential } from "./application-credential.ts";
import { authScope } from "./auth-scope.ts";
import { endpoint, endpointLookup, service, serviceLookup } from "./catalog.ts";
import { ec2Credential } from "./ec2-credential.ts";
import { group, groupLookup, membership } from "./group.ts";
import { limit, registeredLimit } from "./limits.ts";
import { project, projectIds, projectLookup } from "./project.ts";
import { inheritedRoleAssignment, role, roleAssignment, roleLookup } from "./role.ts";
import { user, userLookup } from "./user.ts";

export const resources: readonly Resource[] = [
  applicationCredential,
  ec2Credential,
  endpoint,
  group,
  inheritedRoleAssignment,
  limit,
  membership,
  project,
  registeredLimit,
  role,
  roleAssignment,
  service,
  user,
];

export const dataSources: readonly DataSourceDefinition[] = [
  authScope,
  endpointLookup,
  groupLookup,
  projectIds,
  projectLookup,
  roleLookup,
  serviceLookup,
  userLookup,
];
