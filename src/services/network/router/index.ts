import { lookup } from "../../../kit/lookup.ts";
import { restResource } from "../../../kit/rest-resource.ts";
import { valueSpecs } from "../../../kit/value-specs.ts";
import { plainRegion } from "../../../schema/definition.ts";
import { block, bool, ref, string } from "../../../schema/field.ts";
import { extension, routers } from "../api.ts";
import { blockingPorts, description, name, neutronTimeouts, onFirstFreeSubnet, tenantId } from "../common.ts";
import { routeFields } from "../route-fields.ts";
import { neutronTags } from "../tags.ts";
import { neutronUsage } from "../usage.ts";
import { gateway, onSubnet, setsGatewayLater } from "./gateway.ts";

export const router = restResource("openstack_networking_router_v2", routers, {
  doc: "Routes traffic between subnets and out to an external network.",
  usage: neutronUsage("router"),
  fields: {
    name,
    description,
    tenant_id: tenantId,
    admin_state_up: bool("Whether it forwards traffic.").auto(),
    distributed: bool("Whether it runs on every compute host. Only an administrator sets or sees it.")
      .whenEmpty({ stored: "zero" })
      .needs(extension("dvr"), () => true)
      .auto()
      .forceNew(),
    flavor_id: string("The Neutron flavor, which picks the back end that implements it.")
      .needs(extension("l3-flavors"))
      .whenEmpty({ stored: "null" })
      .auto()
      .forceNew(),
    availability_zone_hints: string("The availability zones to place it in.").list().unordered().auto().forceNew(),
  },
  ready: ["ACTIVE", "DOWN"],
  timeouts: neutronTimeouts,
  blockers: ({ cloud, id }) =>
    blockingPorts(cloud, { device_id: id }, (port) => port.device_owner !== "network:router_gateway"),
})
  .with(gateway)
  .with(neutronTags(routers))
  .with(valueSpecs)
  .override((base) => ({
    create: (op) =>
      onFirstFreeSubnet(setsGatewayLater(op.want) ? [] : op.want.external_subnet_ids, (subnetId) =>
        base.create({ ...op, want: onSubnet(op.want, subnetId) }),
      ),
  }));

export const routerLookup = lookup(router, {
  doc: "Finds one router.",
  filters: ["name", "description", "admin_state_up", "distributed", "tenant_id", "tags", "flavor_id"],
  outputs: [
    "flavor_id",
    "external_network_id",
    "external_qos_policy_id",
    "external_fixed_ip",
    "availability_zone_hints",
    "all_tags",
  ],
  fields: {
    region: plainRegion,
    router_id: ref(routers, "Its id.").api("id"),
    status: string("Its status, such as `ACTIVE`."),
    enable_snat: bool("Whether it translates outgoing source addresses.").providerOnly().auto(),
    routes: block("Its static routes.", routeFields).list().computed(),
  },
  refine: (rows, { want: { enable_snat } }) =>
    rows.filter(
      (row) => enable_snat === undefined || enable_snat === (row.external_gateway_info?.enable_snat ?? false),
    ),
  read: (row) => ({ enable_snat: row.external_gateway_info?.enable_snat }),
});
