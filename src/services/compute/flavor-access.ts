import type { Cloud } from "../../cloud/cloud.ts";
import type { Body } from "../../cloud/rest/collection.ts";
import { under } from "../../cloud/rest/collection.ts";
import { grant } from "../../kit/grant.ts";
import { linkedIds } from "../../kit/rest-listing.ts";
import { ref, string } from "../../schema/field.ts";
import { flavorProjects } from "./admin-api.ts";
import { flavors } from "./api.ts";

/** Before this microversion, Nova accepts access to a public flavor and never shows it. */
const REFUSES_PUBLIC = "2.7";

const act = (cloud: Cloud, flavorId: string, body: Body): Promise<unknown> =>
  cloud.call(flavors, [flavorId, "action"], { method: "POST", body, microversion: REFUSES_PUBLIC });

export const flavorAccess = grant("openstack_compute_flavor_access_v2", {
  doc: "Lets a project use a private flavor. It needs admin.",
  name: "flavor access",
  service: "compute",
  fields: {
    flavor_id: ref(flavors, "The private flavor.").required().forceNew(),
    tenant_id: string("The project.").required().forceNew(),
  },
  idParts: ["flavor_id", "tenant_id"],
  project: "tenant_id",
  all: async (op) => (await linkedIds(op, flavorProjects)).map(([flavor_id, tenant_id]) => ({ flavor_id, tenant_id })),
  exists: async (cloud, { flavor_id, tenant_id }) =>
    (await cloud.list(under(flavorProjects, flavor_id))).some(({ id }) => id === tenant_id),
  give: (cloud, { flavor_id, tenant_id: tenant }) => act(cloud, flavor_id, { addTenantAccess: { tenant } }),
  revoke: (cloud, { flavor_id, tenant_id: tenant }) => act(cloud, flavor_id, { removeTenantAccess: { tenant } }),
});
