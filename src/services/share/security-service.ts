import { ApiError, CloudError } from "../../cloud/errors.ts";
import { part } from "../../kit/part.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { abridge, describeRow } from "../../kit/search.ts";
import { lowerCase } from "../../kit/text-fields.ts";
import { string } from "../../schema/field.ts";
import { NOT_READ } from "../../schema/values.ts";
import { securityServices, shareNetworks } from "./api.ts";
import { description, name, projectId, timeouts } from "./fields.ts";

const password = part(securityServices, {
  fields: { password: string("The user's password.").sensitive() },
  createBody: ({ want }) => ({ password: want.password }),
  updateBody: ({ want }) => ({ password: want.password ?? "" }),
  // A removed one is stored as "", as upstream stores it.
  update: async ({ want, record }) => record({ password: want.password ?? "" }),
  // Manila shows it. One that somebody set outside the configuration is left alone, and out of the state.
  read(row, { known, importing }) {
    const ours = known.password !== undefined || importing;
    return { password: ours && row.password !== undefined ? row.password : NOT_READ };
  },
});

export const securityService = restResource("openstack_sharedfilesystem_securityservice_v2", securityServices, {
  doc: "A directory that authenticates the clients of shares. While a share server uses it, only its name and description can change.",
  fields: {
    name,
    description,
    type: string("Its kind.").sentAs(lowerCase).oneOfAnyCase("active_directory", "kerberos", "ldap").required(),
    dns_ip: string("The address of the DNS server to use."),
    ou: string("The organizational unit."),
    user: string("The user or group that share servers log in as."),
    domain: string("The directory's domain."),
    server: string("The directory's host name or address."),
    project_id: projectId,
  },
  timeouts,
})
  .with(password)
  .override((base) => ({
    async delete(op) {
      try {
        await base.delete(op);
      } catch (error) {
        if (!(error instanceof ApiError && error.status === 403)) throw error;
        const users = await op.cloud.list(shareNetworks, { security_service_id: op.id }).catch(() => []);
        if (users.length === 0) throw error;
        const list = abridge(users.map(describeRow)).join(", ");
        throw new CloudError(`${error.message}\nFirst take it out of the security_service_ids of: ${list}`);
      }
    },
  }));
