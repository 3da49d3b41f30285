import { dataSource } from "../../schema/definition.ts";
import { block, bool, type Field, string } from "../../schema/field.ts";

const fact = (doc: string): Field<string, "computed"> => string(doc).computed();

const endpoint = block("Its endpoints.", {
  id: fact("The endpoint's id."),
  region: fact("Its region."),
  region_id: fact("Its region's id."),
  interface: fact("`public`, `internal` or `admin`."),
  url: fact("Its URL."),
});

export const authScope = dataSource("openstack_identity_auth_scope_v3", {
  doc: "Tells who the provider is logged in as, with which scope and roles.",
  fields: {
    name: string("Any label. It becomes the id.").required(),
    set_token_id: bool("Exports `token_id`, which puts the token into the state, unencrypted."),
    token_id: fact("The provider's token, if `set_token_id` is true.").sensitive().whenEmpty({ stored: "null" }),
    user_id: fact("The user's id."),
    user_name: fact("The user's name."),
    user_domain_id: fact("The id of the user's domain."),
    user_domain_name: fact("The name of the user's domain."),
    domain_id: fact("The domain's id, if the scope is a domain."),
    domain_name: fact("The domain's name, if the scope is a domain."),
    project_id: fact("The project's id, if the scope is a project."),
    project_name: fact("The project's name, if the scope is a project."),
    project_domain_id: fact("The id of the project's domain."),
    project_domain_name: fact("The name of the project's domain."),
    roles: block("The user's roles in the scope.", { role_id: fact("The role's id."), role_name: fact("Its name.") })
      .list()
      .computed(),
    service_catalog: block("The services that the token lists.", {
      id: fact("The service's id."),
      name: fact("Its name."),
      type: fact("Its type, such as `compute`."),
      endpoints: endpoint.list().computed(),
    })
      .list()
      .computed(),
  },
  async read({ cloud, want }) {
    const identity = await cloud.connection.identity(cloud.deadline.signal);
    return {
      id: want.name,
      name: want.name,
      set_token_id: want.set_token_id,
      token_id: want.set_token_id ? identity.token : undefined,
      user_id: identity.userId,
      user_name: identity.userName,
      user_domain_id: identity.userDomainId,
      user_domain_name: identity.userDomainName,
      domain_id: identity.domainId,
      domain_name: identity.domainName,
      project_id: identity.projectId,
      project_name: identity.projectName,
      project_domain_id: identity.projectDomainId,
      project_domain_name: identity.projectDomainName,
      roles: identity.roles.map(({ id, name }) => ({ role_id: id, role_name: name })),
      service_catalog: identity.catalog.map(({ endpoints, ...service }) => ({
        ...service,
        endpoints: endpoints.map(({ regionId, ...rest }) => ({ ...rest, region_id: regionId })),
      })),
    };
  },
});
