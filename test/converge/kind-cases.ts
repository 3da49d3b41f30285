// Each case gives what it needs of the cloud, a stack that says a text, and how many of its objects are held for their data.
import * as sw from "../../src/index.ts";

function lan(s, name) {
  const network_id = s.add(sw.network, { name });
  return { network_id, subnet_id: s.add(sw.subnet, { name, network_id, cidr: "10.5.0.0/24" }) };
}

function routed(s, name, gateway = {}) {
  const { network_id, subnet_id } = lan(s, name);
  const router_id = s.add(sw.router, { name, ...gateway });
  return { network_id, subnet_id, router_id, link: s.add(sw.routerInterface, { router_id, subnet_id }) };
}

export const CASES = {
  "containers and objects": [
    ["object-store"],
    (s, name, text) => {
      const box = s.add(sw.container, { name, metadata: { team_name: text } });
      s.add(sw.storageObject, {
        container_name: box.attr("name"),
        name: "a/b",
        content: "hush",
        metadata: { k: text },
      });
    },
    2,
  ],
  "trunks, pools and routes": [
    ["extension:trunk"],
    (s, name, description) => {
      const { network_id, subnet_id } = lan(s, name);
      s.add(sw.trunk, { name, description, port_id: s.add(sw.port, { name, network_id }) });
      s.add(sw.subnetRoute, { subnet_id, destination_cidr: "10.6.0.0/24", next_hop: "10.5.0.9" });
      s.add(sw.subnetPool, { name, description, prefixes: ["10.7.0.0/16"] });
      s.add(sw.addressScope, { name, ip_version: 4 });
    },
    0,
  ],
  "images and secrets": [
    ["key-manager"],
    (s, name, text, local_file_path) => {
      s.add(sw.image, { name, container_format: "bare", disk_format: "raw", local_file_path, tags: [text] });
      s.add(sw.secret, { name, payload: "hush", payload_content_type: "text/plain", metadata: { k: text } });
    },
    2,
  ],
  "identity and quotas": [
    ["admin"],
    (s, name, description) => {
      const project_id = s.add(sw.project, { name, description });
      const user_id = s.add(sw.user, { name, description, password: "hush-Hush-1" });
      s.add(sw.membership, { user_id, group_id: s.add(sw.group, { name }) });
      s.add(sw.roleAssignment, { user_id, project_id, role_id: s.add(sw.role, { name }) });
      s.add(sw.networkQuota, { project_id: project_id.id, port: description.length });
      s.add(sw.qosBandwidthLimitRule, {
        qos_policy_id: s.add(sw.qosPolicy, { name }),
        max_kbps: description.length,
        direction: "egress",
      });
    },
    1,
  ],
  shares: [
    ["share"],
    (s, name, description) => {
      const { network_id, subnet_id } = lan(s, name);
      const service = s.add(sw.securityService, { name, description, type: "ldap", user: "joiner", password: "hush" });
      const share_network_id = s.add(sw.shareNetwork, {
        name,
        description,
        neutron_net_id: network_id,
        neutron_subnet_id: subnet_id,
        security_service_ids: [service],
      });
      const share_id = s.add(sw.share, { name, description, share_proto: "NFS", size: 1, share_network_id });
      s.add(sw.accessRule, { share_id, access_type: "ip", access_to: "10.5.0.0/24", access_level: "rw" });
      s.add(sw.shareSnapshot, { name, description, share_id });
    },
    6,
  ],
  firewalls: [
    ["extension:fwaas_v2"],
    (s, name, description) => {
      const rule = s.add(sw.firewallRule, { name, description, action: "allow", protocol: "tcp" });
      const ingress_firewall_policy_id = s.add(sw.firewallPolicy, { name, description, rules: [rule] });
      const ports = [routed(s, name).link.attr("port_id")];
      s.add(sw.firewallGroup, { name, description, ingress_firewall_policy_id, ports });
    },
    0,
  ],
  VPNs: [
    ["extension:vpnaas"],
    (s, name, description) => {
      const { subnet_id, router_id, link } = routed(s, name, { external_network_id: sw.named(sw.network, "public") });
      const group = (type, endpoint) =>
        s.add(sw.vpnEndpointGroup, { name: `${name}-${type}`, description, type, endpoints: [endpoint] });
      s.add(sw.vpnSiteConnection, {
        name,
        description,
        vpnservice_id: s.add(sw.vpnService, { name, router_id }, { dependsOn: [link] }),
        ikepolicy_id: s.add(sw.ikePolicy, { name }),
        ipsecpolicy_id: s.add(sw.ipsecPolicy, { name }),
        local_ep_group_id: group("subnet", subnet_id.id),
        peer_ep_group_id: group("cidr", "192.168.7.0/24"),
        peer_address: "127.0.1.1",
        peer_id: "127.0.1.1",
        psk: "hush",
      });
    },
    0,
  ],
  "BGP and BGP VPNs": [
    ["admin", "extension:bgp", "extension:bgpvpn-routes-control"],
    (s, name, text) => {
      const peer = s.add(sw.bgpPeer, {
        name,
        peer_ip: "127.0.1.1",
        remote_as: 64514,
        auth_type: "md5",
        password: "hush",
      });
      s.add(sw.bgpSpeaker, { name, local_as: 64512, peers: [peer], advertise_tenant_networks: text === "first" });
      const bgpvpn_id = s.add(sw.bgpVpn, { name, route_targets: [`64512:${text.length}`] });
      const network = (label) => s.add(sw.network, { name: `${name}-${label}` });
      s.add(sw.bgpVpnNetworkAssociation, { bgpvpn_id, network_id: network("whole") });
      s.add(sw.bgpVpnRouterAssociation, { bgpvpn_id, router_id: s.add(sw.router, { name }) });
      s.add(sw.bgpVpnPortAssociation, { bgpvpn_id, port_id: s.add(sw.port, { name, network_id: network("part") }) });
    },
    0,
  ],
  "forwarded ports": [
    ["extension:floating-ip-port-forwarding"],
    (s, name, description) => {
      const { network_id, subnet_id, link } = routed(s, name, { external_network_id: sw.named(sw.network, "public") });
      const fixed_ip = [{ subnet_id, ip_address: "10.5.0.10" }];
      const forwarding = {
        description,
        floatingip_id: s.add(sw.floatingIp, { pool: "public", description: name }),
        protocol: "tcp",
        external_port: 2222,
        internal_port_id: s.add(sw.port, { name, network_id, fixed_ip }),
        internal_ip_address: "10.5.0.10",
        internal_port: 22,
      };
      s.add(sw.portForwarding, forwarding, { dependsOn: [link] });
    },
    0,
  ],
  "a shared address group": [
    ["extension:rbac-address-group"],
    (s, name, description) => {
      const object_id = s.add(sw.addressGroup, { name, description, addresses: ["192.0.2.0/24"] }).id;
      const target_tenant = "0".repeat(32);
      s.add(sw.rbacPolicy, { object_type: "address_group", object_id, action: "access_as_shared", target_tenant });
    },
    0,
  ],
  "a Heat stack": [
    ["orchestration"],
    (s, name, text) => {
      const Bin = "heat_template_version: 2018-08-31\nparameters:\n  text: { type: string }\n";
      s.add(sw.heatStack, { name, template_opts: { Bin }, parameters: { text: `hush-${text}` } });
    },
    1,
  ],
  "a Magnum cluster": [
    ["container-infra"],
    (s, name, text) => {
      const cluster_template_id = s.add(sw.clusterTemplate, {
        name,
        coe: "kubernetes",
        image: "kubernetes",
        flavor: "m1.tiny",
        master_flavor: "m1.tiny",
        external_network_id: "public",
      });
      const cluster_id = s.add(sw.cluster, { name, cluster_template_id });
      s.add(sw.nodeGroup, { name, cluster_id, node_count: text === "first" ? 1 : 2 });
    },
    2,
  ],
  "a Trove instance": [
    ["database"],
    (s, name, description) => {
      const { network_id, link } = routed(s, name);
      const datastore = [{ type: "mysql", version: "8.0" }];
      const configuration = [{ name: "max_connections", value: "20" }];
      const instance = {
        name,
        datastore,
        flavor_id: sw.named(sw.flavor, "m1.small"),
        size: 1,
        network: [{ uuid: network_id }],
        configuration_id: s.add(sw.databaseConfiguration, { name, description, datastore, configuration }),
      };
      const instance_id = s.add(sw.databaseInstance, instance, { dependsOn: [link] });
      const databases = [s.add(sw.database, { instance_id, name: "shop" }).attr("name")];
      s.add(sw.databaseUser, { instance_id, name: "app", password: "hush", databases });
    },
    5,
  ],
  "flavors and types": [
    ["admin", "share"],
    (s, name, description) => {
      const project_id = s.add(sw.project, { name }).id;
      const flavor_id = s.add(sw.flavor, { name, description, ram: 64, vcpus: 1, disk: 0 });
      s.add(sw.flavorAccess, { flavor_id, tenant_id: project_id });
      s.add(sw.hostAggregate, { name, metadata: { note: description } });
      const volume_type_id = s.add(sw.volumeType, { name, description, is_public: false });
      s.add(sw.volumeTypeAccess, { volume_type_id, project_id });
      s.add(sw.volumeTypeEncryption, { volume_type_id, encryption_provider: "luks" });
      s.add(sw.qosAssociation, { volume_type_id, qos_id: s.add(sw.volumeQos, { name, consumer: "front-end" }) });
      const extra_specs = { driver_handles_share_servers: "False" };
      s.add(sw.shareTypeAccess, { share_type_id: s.add(sw.shareType, { name, description, extra_specs }), project_id });
    },
    1,
  ],
  "the catalog and federation": [
    ["admin"],
    (s, name, description) => {
      const service_id = s.add(sw.service, { name, description, type: name, enabled: false });
      s.add(sw.endpoint, {
        name,
        service_id,
        endpoint_region: "RegionOne",
        interface: "public",
        url: "https://127.0.0.1:9/",
      });
      s.add(sw.registeredLimit, { service_id, description, resource_name: "widgets", default_limit: 10 });
      const rules = JSON.stringify([{ local: [{ user: { name: "{0}" } }], remote: [{ type: "REMOTE_USER" }] }]);
      s.add(sw.protocol, {
        name,
        identity_provider_id: s.add(sw.identityProvider, { name, description, domain_id: "default" }),
        mapping_id: s.add(sw.mapping, { name, rules }),
      });
      s.add(sw.applicationCredential, { name, secret: "hush-Hush-1" });
    },
    0,
  ],
  "a project's quotas": [
    ["admin", "dns", "load-balancer"],
    (s, name, text) => {
      const project_id = s.add(sw.project, { name }).id;
      s.add(sw.computeQuota, { project_id, cores: text.length });
      s.add(sw.volumeQuota, { project_id, volumes: text.length });
      s.add(sw.dnsQuota, { project_id, zones: text.length });
      s.add(sw.loadBalancerQuota, { project_id, pool: text.length });
      s.add(sw.inheritedRoleAssignment, {
        project_id,
        group_id: s.add(sw.group, { name }),
        role_id: s.add(sw.role, { name }),
      });
    },
    1,
  ],
  "Neutron's and Octavia's settings": [
    ["admin", "load-balancer", "extension:tap-mirror", "extension:segment"],
    (s, name, description) => {
      const qos_policy_id = s.add(sw.qosPolicy, { name });
      s.add(sw.qosDscpMarkingRule, { qos_policy_id, dscp_mark: 2 * description.length + 4 });
      s.add(sw.qosMinimumBandwidthRule, { qos_policy_id, min_kbps: description.length, direction: "egress" });
      const network_id = s.add(sw.network, { name });
      s.add(sw.segment, { name, description, network_id, network_type: "vlan", physical_network: "physnet2" });
      const port_id = s.add(sw.port, { name, network_id, binding: [{ host_id: "mirrored" }] });
      // Tunnel ids are unique in the whole cloud.
      const directions = [{ in: Number.parseInt(name.slice(-6), 16) }];
      s.add(sw.tapMirror, { name, description, port_id, mirror_type: "gre", remote_ip: "127.0.1.1", directions });
      const flavor_data = '{"loadbalancer_topology":"SINGLE"}';
      const flavor_profile_id = s.add(sw.flavorProfile, { name, provider_name: "amphora", flavor_data });
      s.add(sw.loadBalancerFlavor, { name, description, flavor_profile_id });
    },
    0,
  ],
  "what is shared with another project": [
    ["admin", "dns:2.1", "key-manager"],
    (s, name, description, local_file_path) => {
      const guest = s.add(sw.project, { name }).id;
      const image = { name, container_format: "bare", disk_format: "raw", local_file_path, visibility: "shared" };
      s.add(sw.imageAccess, { image_id: s.add(sw.image, image), member_id: guest });
      const zone = (label) => s.add(sw.dnsZone, { name: `${label}.${name}.test.`, email: "ops@example.test" });
      s.add(sw.zoneShare, { zone_id: zone("shared"), target_project_id: guest });
      s.add(sw.transferRequest, { zone_id: zone("offered"), target_project_id: guest, description });
      const secret = s.add(sw.secret, { name, payload: "hush", payload_content_type: "text/plain" });
      s.add(sw.secretContainer, {
        name,
        type: "generic",
        secret_refs: [{ name: "a", secret_ref: secret.attr("secret_ref") }],
      });
    },
    5,
  ],
  "routes, NICs and bound addresses": [
    [],
    (s, name, description) => {
      const { network_id, router_id, link } = routed(s, name, { external_network_id: sw.named(sw.network, "public") });
      const after = { dependsOn: [link] };
      s.add(sw.routerRoute, { router_id, destination_cidr: "10.6.0.0/24", next_hop: "10.5.0.9" }, after);
      const port_id = s.add(sw.port, { name, description, network_id });
      const instance_id = s.add(sw.server, {
        name,
        image_name: "cirros",
        flavor_name: "m1.tiny",
        network_mode: "none",
      });
      s.add(sw.interfaceAttachment, { instance_id, port_id });
      const floating_ip = s.add(sw.floatingIp, { pool: "public", description: name }).attr("address");
      s.add(sw.floatingIpAssociation, { floating_ip, port_id }, after);
    },
    0,
  ],
};
