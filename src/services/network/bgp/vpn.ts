import type { Row } from "../../../cloud/rest/collection.ts";
import { ipPrefix } from "../../../kit/addresses.ts";
import { type RestResource, restResource } from "../../../kit/rest-resource.ts";
import { between } from "../../../kit/text-fields.ts";
import { block, bool, type Field, int, ref, string } from "../../../schema/field.ts";
import type { Handle } from "../../../schema/inferred.ts";
import type { Fields } from "../../../schema/spec.ts";
import { extension, networks, ports, routers } from "../api.ts";
import { name, neutronTimeouts, tenantId } from "../common.ts";
import { neutronUsage } from "../usage.ts";
import { associationsWith, bgpVpns } from "./api.ts";

const routesControl = extension("bgpvpn-routes-control");

const communities = (doc: string): Field<string[], "auto", readonly string[]> =>
  string(`${doc} Each is written as \`64512:100\`. Only an administrator sets or sees them.`)
    .set()
    .whenEmpty({ zero: "clears" })
    .auto();

const localPreference = int("The BGP LOCAL_PREF of the routes that it announces.")
  .check(between(0, 2 ** 32 - 1))
  .whenEmpty({ zero: "unset" });

export const bgpVpn = restResource("openstack_bgpvpn_v2", bgpVpns, {
  doc: "Joins networks, routers and ports to an operator's BGP VPN. Only an administrator can create one.",
  usage: neutronUsage("bgpvpn"),
  needs: extension("bgpvpn"),
  fields: {
    name,
    project_id: tenantId,
    type: string("`l3` for an IP VPN, or `l2` for an Ethernet VPN.").oneOf("l2", "l3").auto().forceNew(),
    vni: int("The VXLAN id, where VXLAN carries it.")
      .whenEmpty({ zero: "unset", stored: "zero" })
      .needs(extension("bgpvpn-vni"))
      .forceNew(),
    local_pref: localPreference.needs(routesControl),
    route_distinguishers: communities("The route distinguishers to choose from."),
    route_targets: communities("The route targets that it both imports and exports."),
    import_targets: communities("Further route targets that it imports."),
    export_targets: communities("Further route targets that it exports."),
    networks: ref(networks, "The associated networks.").set().computed(),
    routers: ref(routers, "The associated routers.").set().computed(),
    ports: ref(ports, "The associated ports.").set().computed(),
    shared: bool("Whether every project may use it.").computed(),
  },
  timeouts: { ...neutronTimeouts, update: "10m" },
});

const common = {
  bgpvpn_id: ref(bgpVpns, "The BGP VPN.").required().forceNew().providerOnly(),
  project_id: tenantId,
};
type Joined<K extends string> = Record<`${K}_id`, Field<string, "required", string | Handle<K>>>;

function association<K extends "network" | "router" | "port", Own extends Fields>(
  kind: K,
  own: Own,
): RestResource<Row, typeof common & Joined<K> & Own> {
  const joined = { [`${kind}_id`]: ref({ name: kind }, `The ${kind}.`).required().forceNew() } as Joined<K>;
  return restResource(`openstack_bgpvpn_${kind}_associate_v2`, associationsWith(kind), {
    doc: `Joins a ${kind} to a BGP VPN.`,
    needs: kind === "port" ? routesControl : extension("bgpvpn"),
    fields: { ...common, ...joined, ...own },
    idHasParent: true,
  }).findBy([["bgpvpn_id", `${kind}_id`]]);
}

export const bgpVpnAssociations = [
  association("network", {}),
  association("router", {
    advertise_extra_routes: bool("Whether the router's static routes are announced.")
      .needs(routesControl, () => true)
      .auto(),
  }).override((base) => ({
    // Neutron takes this in a create, and stores it only in an update.
    async finish({ cloud, id, want }) {
      if (want.advertise_extra_routes !== false) return;
      await cloud.update(base.collectionOf(want), id, { advertise_extra_routes: false });
    },
  })),
  association("port", {
    advertise_fixed_ips: bool("Whether the port's addresses are announced.").auto(),
    routes: block("Further routes to announce through the port.", {
      type: string("`prefix` for a CIDR, or `bgpvpn` for the routes of another BGP VPN.")
        .sentAs((text) => (text === "bgpvpn_id" ? "bgpvpn" : text))
        .oneOf<"prefix" | "bgpvpn" | "bgpvpn_id">("prefix", "bgpvpn")
        .required(),
      prefix: ipPrefix("The CIDR."),
      bgpvpn_id: ref(bgpVpns, "The other BGP VPN.").whenEmpty({ stored: "zero" }),
      local_pref: localPreference.whenEmpty({ stored: "zero" }),
    }).set(),
  }),
] as const;
