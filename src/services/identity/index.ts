// The manifest: every export is one of the service's definitions.

export { applicationCredential } from "./application-credential.ts";
export { authScope } from "./auth-scope.ts";
export { endpoint, endpointLookup, service, serviceLookup } from "./catalog.ts";
export { ec2Credential } from "./ec2-credential.ts";
export { identityProvider, mapping, protocol } from "./federation.ts";
export { group, groupLookup, membership } from "./group.ts";
export { limit, registeredLimit } from "./limits.ts";
export { project, projectIds, projectLookup } from "./project.ts";
export { inheritedRoleAssignment, role, roleAssignment, roleLookup } from "./role.ts";
export { token } from "./token.ts";
export { user, userLookup } from "./user.ts";
