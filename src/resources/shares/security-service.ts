import { securityServices, shareNetworks } from "../../api/share.ts";
import { ApiError, CloudError } from "../../cloud/errors.ts";
import { part } from "../../kit/part.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { abridge, describeRow } from "../../kit/search.ts";
import { lowerCase } from "../../kit/text-fields.ts";
import { string } from "../../schema/field.ts";
import { description, name, projectId, timeouts } from "./fields.ts";

/** Manila takes it in lower case only. */
const kind = part(securityServices, {
  fields: {
    type: string("Its kind.").canonical(lowerCase).oneOf("active_directory", "kerberos", "ldap").required(),
  },
  createBody: ({ want }) => ({ type: lowerCase(want.type) }),
  updateBody: ({ want }) => ({ type: lowerCase(want.type) }),
  read: ({ type }) => ({ type }),
});

export const securityService = restResource("openstack_sharedfilesystem_securityservice_v2", securityServices, {
  doc: "A directory that authenticates the clients of shares. While a share server uses it, only its name and description can change.",
  fields: {
    name,
    description,
    dns_ip: string("The address of the DNS server to use."),
    ou: string("The organizational unit."),
    user: string("The user or group that share servers log in as."),
    password: string("That user's password. It is never read back.").sensitive().unseen(),
    domain: string("The directory's domain."),
    server: string("The directory's host name or address."),
    project_id: projectId,
  },
  timeouts,
})
  .with(kind)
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
