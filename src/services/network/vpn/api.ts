import type { ApiError } from "../../../cloud/errors.ts";
import type { Collection, Row } from "../../../cloud/rest/collection.ts";
import type { Recovery } from "../../../cloud/rest/recovery-rules.ts";
import { row } from "../../../cloud/rest/shapes.ts";
import { described, extension, neutron } from "../api.ts";
import { neutronTimeouts } from "../common.ts";

function vpnaas<Name extends string>(
  name: Name,
  envelope: string,
  plural: string,
  recovery: Recovery = described,
): Collection<Row, Name> {
  return {
    ...neutron(name, envelope, row({}), [], recovery),
    path: ["vpn", plural.replaceAll("_", "-")],
    listEnvelope: plural,
    isBusy: (error: ApiError): boolean => error.type === "VPNStateInvalidToUpdate",
  };
}

export const ikePolicies = vpnaas("IKE policy", "ikepolicy", "ikepolicies");
export const ipsecPolicies = vpnaas("IPsec policy", "ipsecpolicy", "ipsecpolicies");
export const endpointGroups = vpnaas("VPN endpoint group", "endpoint_group", "endpoint_groups");

export const vpnServices = {
  // It takes no update until it has a connection, so a token could not be removed.
  ...vpnaas("VPN service", "vpnservice", "vpnservices", { parents: ["router_id"], key: described.key }),
  // It stays PENDING_CREATE until it has a connection, so that status is not waited for.
  status: { key: "status", failed: /^ERROR$/ },
};

export const siteConnections = vpnaas("VPN site connection", "ipsec_site_connection", "ipsec_site_connections", {
  ...described,
  parents: ["vpnservice_id"],
  key: [...described.key, "peer_address", "peer_id"],
});

export const commonDeclaration = { needs: extension("vpnaas"), timeouts: { ...neutronTimeouts, update: "10m" } };
