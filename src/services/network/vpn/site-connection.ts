import { ipPrefix } from "../../../kit/addresses.ts";
import { part } from "../../../kit/part.ts";
import { restResource } from "../../../kit/rest-resource.ts";
import { atMostOne, singleBlock } from "../../../kit/single-block.ts";
import { valueSpecs } from "../../../kit/value-specs.ts";
import { writeOnlySecret } from "../../../kit/write-only.ts";
import { block, bool, int, ref, string } from "../../../schema/field.ts";
import { NOT_READ } from "../../../schema/values.ts";
import { description, name, tenantId } from "../common.ts";
import { neutronUsage } from "../usage.ts";
import { commonDeclaration, endpointGroups, ikePolicies, ipsecPolicies, siteConnections, vpnServices } from "./api.ts";

const key = part(siteConnections, {
  fields: {
    psk: string("The pre-shared key, which the state holds unencrypted.").sensitive().whenEmpty({ stored: "null" }),
    ...writeOnlySecret("psk", "The pre-shared key, kept out of plans and state."),
  },
  rules: { psk: ({ psk, psk_wo }) => !psk && !psk_wo && "or psk_wo is required" },
  createBody: ({ want }) => ({ psk: want.psk ?? want.psk_wo }),
  updateBody: ({ want }) => ({ psk: want.psk ?? want.psk_wo }),
  read: ({ psk }, { known }) => ({
    psk: known.psk_wo_version === undefined && typeof psk === "string" ? psk : known.psk,
    psk_wo: NOT_READ,
    psk_wo_version: NOT_READ,
  }),
});

const deadPeerDetection = block("What to do when the peer stops answering.", {
  action: string("The reaction.").oneOf("hold", "clear", "restart", "restart-by-peer", "disabled").auto(),
  interval: int("The seconds between probes.").whenEmpty({ zero: "unset" }).auto(),
  timeout: int("The seconds until the peer counts as dead.").whenEmpty({ zero: "unset" }).auto(),
})
  .set()
  .check(atMostOne)
  .auto();

export const siteConnection = restResource("openstack_vpnaas_site_connection_v2", siteConnections, {
  ...commonDeclaration,
  doc: "An IPsec tunnel from a VPN service to a peer.",
  usage: neutronUsage("ipsec_site_connection"),
  fields: {
    name,
    description,
    tenant_id: tenantId,
    admin_state_up: bool("Whether the tunnel is kept up.").default(true),
    vpnservice_id: ref(vpnServices, "The local gateway.").required().forceNew(),
    ikepolicy_id: ref(ikePolicies, "How the two ends agree on keys.").required().forceNew(),
    ipsecpolicy_id: ref(ipsecPolicies, "How packets are protected.").required().forceNew(),
    peer_address: string("The peer's public address or host name.").required(),
    peer_id: string("The identity that the peer presents, usually its address.").required(),
    local_id: string("The identity to present, in place of the router's address."),
    local_ep_group_id: ref(endpointGroups, "The local subnets."),
    peer_ep_group_id: ref(endpointGroups, "The peer's CIDRs."),
    peer_cidrs: ipPrefix("The peer's CIDRs, for a service that has a `subnet_id`.").list().unordered(),
    initiator: string("Whether this end may open the tunnel.").oneOf("bi-directional", "response-only").auto(),
    mtu: int("The largest packet, in bytes.").whenEmpty({ zero: "unset" }).auto(),
  },
})
  .with(key)
  .with(singleBlock("dpd", deadPeerDetection))
  .with(valueSpecs);
