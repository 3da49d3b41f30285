import { ephemeral } from "../../schema/definition.ts";
import { string } from "../../schema/field.ts";

// It gives the login's own token. A separate one could be revoked on close, but a passcode or an application
// credential's token cannot be exchanged for one.
export const token = ephemeral("openstack_identity_token_v3", {
  doc:
    "Gives the token of the provider's login, for another provider or a provisioner. " +
    "It is never revoked, since the provider goes on using it: it holds until `expires_at`.",
  fields: {
    token: string("The token, as sent in `X-Auth-Token`.").computed().sensitive(),
    expires_at: string("When it expires, in RFC 3339.").computed(),
    user_id: string("The user's id.").computed(),
    project_id: string("The project's id, if the scope is a project.").computed(),
  },
  async read({ cloud }) {
    const { token, expiresAt, userId, projectId } = await cloud.connection.identity(cloud.deadline.signal);
    return { token, expires_at: new Date(expiresAt).toISOString(), user_id: userId, project_id: projectId };
  },
});
