import { lookup } from "../../kit/lookup.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { plainRegion } from "../../schema/definition.ts";
import { bool, int } from "../../schema/field.ts";
import { addressScopes, extension } from "./api.ts";
import { name, neutronTimeouts, tenantId } from "./common.ts";

const ipVersion = int("The IP version of its subnet pools.").oneOf(4, 6);

export const addressScope = restResource("openstack_networking_addressscope_v2", addressScopes, {
  doc: "A space in which the prefixes of subnet pools do not overlap, and are routed without NAT.",
  needs: extension("address-scope"),
  fields: {
    name: name.required(),
    ip_version: ipVersion.default(4).forceNew(),
    shared: bool("Whether every project may use it. Neutron cannot turn this off again.").auto(),
    project_id: tenantId,
  },
  timeouts: neutronTimeouts,
});

export const addressScopeLookup = lookup(addressScope, {
  doc: "Finds one address scope.",
  filters: ["name", "shared", "project_id"],
  outputs: [],
  fields: { region: plainRegion, ip_version: ipVersion.whenEmpty({ zero: "unset" }) },
});
