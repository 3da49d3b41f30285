import { lookup } from "../../../kit/lookup.ts";
import { restResource } from "../../../kit/rest-resource.ts";
import type { DataSourceDefinition } from "../../../schema/definition.ts";
import { bool, ref, string } from "../../../schema/field.ts";
import { flavorProfiles, loadBalancerFlavors } from "./api.ts";

export const flavor = restResource("openstack_lb_flavor_v2", loadBalancerFlavors, {
  doc: "A kind of load balancer that projects can choose. Managing one needs admin.",
  fields: {
    name: string("Its name.").required(),
    description: string("Its description."),
    flavor_profile_id: ref(flavorProfiles, "The profile that holds its settings.").required().forceNew(),
    enabled: bool("Whether new load balancers may use it.").auto(),
  },
  timeouts: { create: "10m", update: "10m", delete: "10m" },
});

export const flavorLookup = lookup(flavor, {
  doc: "Finds one load balancer flavor, by name or by id.",
  filters: [],
  outputs: ["description", "enabled", "flavor_profile_id"],
  fields: {
    flavor_id: string("Its id.").api("id").auto().conflicts("name"),
    name: string("Its name.").auto(),
  },
  rules: { name: ({ name, flavor_id }) => !name && !flavor_id && "is required unless flavor_id is set" },
});

export const deprecatedFlavorLookup: DataSourceDefinition = {
  ...flavorLookup,
  type: "openstack_loadbalancer_flavor_v2",
  doc: "The former name of `openstack_lb_flavor_v2`. It finds one load balancer flavor, by name or by id.",
  read(op) {
    op.warn(
      "openstack_loadbalancer_flavor_v2 is deprecated. Use openstack_lb_flavor_v2, which takes the same arguments.",
    );
    return flavorLookup.read(op);
  },
};
