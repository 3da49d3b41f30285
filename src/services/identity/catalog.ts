import type { Cloud } from "../../cloud/cloud.ts";
import { lookup } from "../../kit/lookup.ts";
import { part } from "../../kit/part.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { bool, ref, string } from "../../schema/field.ts";
import { endpoints, services } from "./api.ts";
import { description, nameFilter } from "./fields.ts";

export const service = restResource("openstack_identity_service_v3", services, {
  doc: "A service in the catalog. Deleting it deletes its endpoints too.",
  fields: {
    name: string("Its name.").required(),
    type: string("Its type, by which clients find it, such as `compute`.").required(),
    description,
    enabled: bool("Whether the catalog shows it.").default(true),
  },
}).findBy([["type", "name"]]);

export const serviceLookup = lookup(service, {
  doc: "Finds one service of the catalog.",
  filters: ["type", "enabled"],
  outputs: ["description"],
  fields: { name: nameFilter },
});

const serviceName = string("The name of its service.");
const serviceType = string("The type of its service.");

async function readService(cloud: Cloud, id: string): Promise<Record<"service_name" | "service_type", string>> {
  const { name, type } = await cloud.require(services, id);
  return { service_name: name, service_type: type };
}

const endpointInterface = string("Whom it is for.").default("public").oneOf("public", "internal", "admin");

const endpointFields = {
  name: string("Its name."),
  service_id: ref(services, "Its service.").required(),
  endpoint_region: string("The region that it serves. Keystone makes one that is missing.").api("region").required(),
  interface: endpointInterface,
  url: string("The URL.").required(),
};

export const endpoint = restResource("openstack_identity_endpoint_v3", endpoints, {
  doc: "A URL of a service in the catalog.",
  fields: endpointFields,
})
  .with(
    part(endpoints, {
      // The apply that changes an endpoint may also rename its service.
      fields: {
        service_name: serviceName.computed().follows(...Object.keys(endpointFields)),
        service_type: serviceType.computed().follows(...Object.keys(endpointFields)),
      },
      read: (row, { cloud }) => readService(cloud, row.service_id),
    }),
  )
  .findBy([["service_id", "endpoint_region", "interface"]]);

export const endpointLookup = lookup(endpoint, {
  doc: "Finds one endpoint of the catalog.",
  filters: ["name", "service_id"],
  outputs: ["url"],
  fields: {
    endpoint_region: string("The region that it serves.").api("region"),
    interface: endpointInterface,
    service_name: serviceName.providerOnly(),
    service_type: serviceType.providerOnly(),
  },
  query: (want) => ({ region_id: want.endpoint_region }),
  async refine(rows, { cloud, want }) {
    const fitting = await cloud.list(services, { name: want.service_name, type: want.service_type });
    const ids = new Set(fitting.map(({ id }) => id));
    return rows.filter((row) => ids.has(row.service_id));
  },
  read: (row, { cloud }) => readService(cloud, row.service_id),
});
