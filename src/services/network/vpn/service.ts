import { canonicalPrefix } from "../../../kit/addresses.ts";
import { firstUpdated, referrers } from "../../../kit/in-use.ts";
import { restResource } from "../../../kit/rest-resource.ts";
import { valueSpecs } from "../../../kit/value-specs.ts";
import type { Feature } from "../../../schema/feature.ts";
import { bool, ref, string } from "../../../schema/field.ts";
import { routers, subnets } from "../api.ts";
import { description, name, tenantId } from "../common.ts";
import { neutronUsage } from "../usage.ts";
import { commonDeclaration, endpointGroups, siteConnections, vpnServices } from "./api.ts";

/** Neutron refuses to update a pending service, and only a connection ends that status. */
const hasStarted = (id: string): Feature => ({
  name: "a VPN service that has started",
  async absence(cloud) {
    const isPending = (await cloud.fetch(vpnServices, id))?.status === "PENDING_CREATE";
    if (!isPending || (await referrers(cloud, siteConnections, ["vpnservice_id"], id)).length > 0) return undefined;
    return "and this one has no site connection yet. Add that in an earlier apply, or run `tofu taint` on the service";
  },
});

const fields = {
  name,
  description,
  tenant_id: tenantId,
  admin_state_up: bool("Whether it runs.").default(true),
  router_id: ref(routers, "The router that it runs on, which needs a gateway.").required().forceNew(),
  subnet_id: ref(subnets, "The one local subnet. Omit it to use endpoint groups.").forceNew(),
  status: string("`PENDING_CREATE` until it has a site connection.").computed(),
  external_v4_ip: string("The IPv4 address that peers connect to.").computed(),
  external_v6_ip: string("The IPv6 address that peers connect to.").computed(),
};

export const vpnService = restResource("openstack_vpnaas_service_v2", vpnServices, {
  ...commonDeclaration,
  doc: "The VPN gateway on a router.",
  usage: neutronUsage("vpnservice"),
  fields: { ...fields, status: fields.status.follows("name", "description", "admin_state_up") },
  blockers: ({ cloud, id }) => referrers(cloud, siteConnections, ["vpnservice_id"], id),
})
  .with(valueSpecs)
  .override(() => ({
    plan(draft) {
      const changed = firstUpdated(draft, { ...fields, ...valueSpecs.fields });
      if (changed && draft.prior) draft.needs(changed, hasStarted(draft.prior.id), "cannot change now: that");
    },
  }));

/** The engine deletes before it updates, so the connection's update in the same apply comes too late. */
const FREEING = "give the endpoint group create_before_destroy";

export const endpointGroup = restResource("openstack_vpnaas_endpoint_group_v2", endpointGroups, {
  ...commonDeclaration,
  doc: "The subnets or CIDRs at one end of a VPN. Give it `create_before_destroy`, since it cannot go while in use.",
  usage: neutronUsage("endpoint_group"),
  fields: {
    name,
    description,
    tenant_id: tenantId,
    type: string("`subnet` for the local end, and `cidr` for the peer's.")
      .oneOf("subnet", "cidr", "vlan", "network", "router")
      .auto()
      .forceNew(),
    endpoints: string("Subnet ids or CIDRs, as `type` says.").canonical(canonicalPrefix).set().forceNew(),
  },
  async blockers({ cloud, id }) {
    const users = await referrers(cloud, siteConnections, ["local_ep_group_id", "peer_ep_group_id"], id);
    return users.map((user) => `${user} (${FREEING})`);
  },
}).with(valueSpecs);
