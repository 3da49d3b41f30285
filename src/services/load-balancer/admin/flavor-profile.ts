import { lookup } from "../../../kit/lookup.ts";
import { restResource } from "../../../kit/rest-resource.ts";
import { jsonObject } from "../../../kit/text-fields.ts";
import { string } from "../../../schema/field.ts";
import { flavorProfiles } from "./api.ts";

export const flavorProfile = restResource("openstack_lb_flavorprofile_v2", flavorProfiles, {
  doc: "The driver settings behind load balancer flavors. It needs admin. While a flavor uses it, only its name can change.",
  fields: {
    name: string("Its name.").required(),
    provider_name: string("The Octavia driver, such as `amphora`.").required(),
    flavor_data: jsonObject("The driver's settings, as a JSON object.").required(),
  },
  timeouts: { create: "10m", update: "10m", delete: "10m" },
});

export const flavorProfileLookup = lookup(flavorProfile, {
  doc: "Finds one load balancer flavor profile. It needs admin.",
  filters: ["name", "provider_name"],
  outputs: ["name", "provider_name", "flavor_data"],
  fields: { flavorprofile_id: string("Its id.").api("id").auto().conflicts("name", "provider_name") },
});
