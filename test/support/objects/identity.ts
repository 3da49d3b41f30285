import type { Http, Json } from "../http.ts";
import type { Exceptions, Requests } from "./object-type.ts";

/** A link has no body: it is there if its path answers. */
function link(path: (state: Json) => string): Requests {
  return {
    fetch: async (http, state) => ((await http.find(path(state))) === undefined ? undefined : {}),
    remove: (http, state) => http.delete(path(state)),
  };
}

function assignment({ project_id, domain_id, user_id, group_id, role_id }: Json): string {
  const target = project_id ? `projects/${project_id}` : `domains/${domain_id}`;
  return `${target}/${user_id ? `users/${user_id}` : `groups/${group_id}`}/roles/${role_id}`;
}

async function ownCredentials(http: Http): Promise<string> {
  const { token } = await http.ownToken();
  return `users/${token.user.id}/application_credentials`;
}

const ec2 = ({ user_id, id }: Json): string => `users/${user_id}/credentials/OS-EC2/${id}`;

export const identity: Exceptions = {
  openstack_identity_project_v3: {
    async remove(http, { id, is_domain }) {
      if (is_domain) await http.request("PATCH", `projects/${id}`, { project: { enabled: false } });
      await http.delete(`projects/${id}`);
    },
  },
  openstack_identity_user_membership_v3: link(({ group_id, user_id }) => `groups/${group_id}/users/${user_id}`),
  openstack_identity_role_assignment_v3: link(assignment),
  openstack_identity_inherit_role_assignment_v3: link(
    (state) => `OS-INHERIT/${assignment(state)}/inherited_to_projects`,
  ),
  openstack_identity_application_credential_v3: {
    fetch: async (http, { id }) => (await http.find(`${await ownCredentials(http)}/${id}`))?.application_credential,
    remove: async (http, { id }) => http.delete(`${await ownCredentials(http)}/${id}`),
    list: async (http) => (await http.get(await ownCredentials(http))).application_credentials,
  },
  openstack_identity_ec2_credential_v3: {
    fetch: async (http, state) => (await http.find(ec2(state)))?.credential,
    remove: (http, state) => http.delete(ec2(state)),
  },
};
