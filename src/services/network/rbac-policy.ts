import { restResource } from "../../kit/rest-resource.ts";
import { string } from "../../schema/field.ts";
import { rbacPolicies } from "./api.ts";
import { neutronUsage } from "./usage.ts";

export const rbacPolicy = restResource("openstack_networking_rbac_policy_v2", rbacPolicies, {
  doc: "Lets another project use a network, a security group or another Neutron object.",
  usage: neutronUsage("rbac_policy"),
  fields: {
    object_type: string("The kind of object.")
      .oneOf("address_group", "address_scope", "bgpvpn", "network", "qos_policy", "security_group", "subnetpool")
      .required()
      .forceNew(),
    object_id: string("The object's id.").required().forceNew(),
    action: string("The use that is allowed. Only a network can be external.")
      .oneOf("access_as_shared", "access_as_external")
      .required()
      .forceNew(),
    target_tenant: string("The id of the project that may use it, or `*` for all.").required(),
    project_id: string("The project that owns the policy.").computed(),
  },
}).findBy([["object_type", "object_id", "action", "target_tenant"]]);
