// The kinds that a stack can declare. The library exports each under the same name.
// Written by `npm run kinds`. To change a kind, declare it in its service's converge.ts.
import { kind } from "../kit/kind.ts";
import * as computeTypes from "./compute/index.ts";
import * as containerInfraTypes from "./container-infra/index.ts";
import * as databaseTypes from "./database/index.ts";
import * as dnsTypes from "./dns/index.ts";
import * as identityTypes from "./identity/index.ts";
import * as imageTypes from "./image/index.ts";
import * as keyManagerTypes from "./key-manager/index.ts";
import * as loadBalancerTypes from "./load-balancer/index.ts";
import * as networkTypes from "./network/index.ts";
import * as shareTypes from "./share/index.ts";
import * as volumeTypes from "./volume/index.ts";
import * as workflowTypes from "./workflow/index.ts";

export * from "./compute/converge.ts";
export * from "./container-infra/converge.ts";
export * from "./database/converge.ts";
export * from "./dns/converge.ts";
export * from "./identity/converge.ts";
export * from "./image/converge.ts";
export * from "./key-manager/converge.ts";
export * from "./load-balancer/converge.ts";
export * from "./network/converge.ts";
export * from "./object-store/converge.ts";
export * from "./orchestration/converge.ts";
export * from "./share/converge.ts";
export * from "./volume/converge.ts";

export const computeQuota = kind({ name: "compute quota" }, computeTypes.computeQuota);
export const flavor = kind({ name: "flavor" }, computeTypes.flavor);
export const flavorAccess = kind({ name: "flavor access" }, computeTypes.flavorAccess);
export const clusterTemplate = kind({ name: "cluster template" }, containerInfraTypes.clusterTemplate);
export const nodeGroup = kind({ name: "node group" }, containerInfraTypes.nodeGroup);
export const databaseConfiguration = kind({ name: "database configuration" }, databaseTypes.configuration);
export const zoneShare = kind({ name: "zone share" }, dnsTypes.zoneShare);
export const applicationCredential = kind({ name: "application credential" }, identityTypes.applicationCredential);
export const endpoint = kind({ name: "endpoint" }, identityTypes.endpoint);
export const group = kind({ name: "group" }, identityTypes.group);
export const identityProvider = kind({ name: "identity provider" }, identityTypes.identityProvider);
export const inheritedRoleAssignment = kind(
  { name: "inherited role assignment" },
  identityTypes.inheritedRoleAssignment,
);
export const mapping = kind({ name: "mapping" }, identityTypes.mapping);
export const membership = kind({ name: "membership" }, identityTypes.membership);
export const protocol = kind({ name: "protocol" }, identityTypes.protocol);
export const registeredLimit = kind({ name: "registered limit" }, identityTypes.registeredLimit);
export const role = kind({ name: "role" }, identityTypes.role);
export const roleAssignment = kind({ name: "role assignment" }, identityTypes.roleAssignment);
export const service = kind({ name: "service" }, identityTypes.service);
export const user = kind({ name: "user" }, identityTypes.user);
export const imageAccess = kind({ name: "image access" }, imageTypes.imageAccess);
export const imageAccessAccept = kind({ name: "image access accept" }, imageTypes.imageAccessAccept);
export const secretContainer = kind({ name: "secret container" }, keyManagerTypes.container);
export const loadBalancerFlavor = kind({ name: "load balancer flavor" }, loadBalancerTypes.flavor);
export const flavorProfile = kind({ name: "flavor profile" }, loadBalancerTypes.flavorProfile);
export const addressGroup = kind({ name: "address group" }, networkTypes.addressGroup);
export const addressScope = kind({ name: "address scope" }, networkTypes.addressScope);
export const bgpPeer = kind({ name: "BGP peer" }, networkTypes.bgpPeer);
export const bgpSpeaker = kind({ name: "BGP speaker" }, networkTypes.bgpSpeaker);
export const bgpVpn = kind({ name: "BGP VPN" }, networkTypes.bgpVpn);
export const bgpVpnNetworkAssociation = kind(
  { name: "BGP VPN network association" },
  networkTypes.bgpVpnAssociations[0],
);
export const bgpVpnRouterAssociation = kind({ name: "BGP VPN router association" }, networkTypes.bgpVpnAssociations[1]);
export const bgpVpnPortAssociation = kind({ name: "BGP VPN port association" }, networkTypes.bgpVpnAssociations[2]);
export const vpnEndpointGroup = kind({ name: "VPN endpoint group" }, networkTypes.endpointGroup);
export const firewallGroup = kind({ name: "firewall group" }, networkTypes.firewallGroup);
export const firewallPolicy = kind({ name: "firewall policy" }, networkTypes.firewallPolicy);
export const firewallRule = kind({ name: "firewall rule" }, networkTypes.firewallRule);
export const ikePolicy = kind({ name: "IKE policy" }, networkTypes.ikePolicy);
export const ipsecPolicy = kind({ name: "IPsec policy" }, networkTypes.ipsecPolicy);
export const networkQuota = kind({ name: "network quota" }, networkTypes.networkQuota);
export const portForwarding = kind({ name: "port forwarding" }, networkTypes.portForwarding);
export const qosPolicy = kind({ name: "QoS policy" }, networkTypes.qosPolicy);
export const qosBandwidthLimitRule = kind({ name: "QoS bandwidth limit rule" }, networkTypes.qosRuleResources[0]);
export const qosDscpMarkingRule = kind({ name: "QoS dscp marking rule" }, networkTypes.qosRuleResources[1]);
export const qosMinimumBandwidthRule = kind({ name: "QoS minimum bandwidth rule" }, networkTypes.qosRuleResources[2]);
export const rbacPolicy = kind({ name: "RBAC policy" }, networkTypes.rbacPolicy);
export const segment = kind({ name: "segment" }, networkTypes.segment);
export const vpnSiteConnection = kind({ name: "VPN site connection" }, networkTypes.siteConnection);
export const subnetPool = kind({ name: "subnet pool" }, networkTypes.subnetPool);
export const tapMirror = kind({ name: "tap mirror" }, networkTypes.tapMirror);
export const trunk = kind({ name: "trunk" }, networkTypes.trunk);
export const vpnService = kind({ name: "VPN service" }, networkTypes.vpnService);
export const securityService = kind({ name: "security service" }, shareTypes.securityService);
export const accessRule = kind({ name: "access rule" }, shareTypes.shareAccess);
export const shareType = kind({ name: "share type" }, shareTypes.shareType);
export const shareTypeAccess = kind({ name: "share type access" }, shareTypes.shareTypeAccess);
export const volumeQos = kind({ name: "volume QoS" }, volumeTypes.qos);
export const qosAssociation = kind({ name: "qos association" }, volumeTypes.qosAssociation);
export const volumeQuota = kind({ name: "volume quota" }, volumeTypes.volumeQuota);
export const volumeType = kind({ name: "volume type" }, volumeTypes.volumeType);
export const volumeTypeAccess = kind({ name: "volume type access" }, volumeTypes.volumeTypeAccess);
export const volumeTypeEncryption = kind({ name: "volume type encryption" }, volumeTypes.volumeTypeEncryption);
export const cronTrigger = kind({ name: "cron trigger" }, workflowTypes.cronTrigger);
