import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";

const vpn = ({ name, cloud }, { ike = "", ipsec = "", service = "", connection }) => `
  data "openstack_networking_network_v2" "external" {
    name = "${cloud.externalNetwork}"
  }
  resource "openstack_networking_network_v2" "network" {
    name = "${name}"
  }
  resource "openstack_networking_subnet_v2" "subnet" {
    network_id = openstack_networking_network_v2.network.id
    cidr       = "10.62.0.0/24"
  }
  resource "openstack_networking_router_v2" "router" {
    name                = "${name}"
    external_network_id = data.openstack_networking_network_v2.external.id
  }
  resource "openstack_networking_router_interface_v2" "interface" {
    router_id = openstack_networking_router_v2.router.id
    subnet_id = openstack_networking_subnet_v2.subnet.id
  }
  resource "openstack_vpnaas_ike_policy_v2" "ike" {
    name = "${name}"
    ${ike}
  }
  resource "openstack_vpnaas_ipsec_policy_v2" "ipsec" {
    name = "${name}"
    ${ipsec}
  }
  resource "openstack_vpnaas_service_v2" "service" {
    name      = "${name}"
    router_id = openstack_networking_router_interface_v2.interface.router_id
    ${service}
  }
  resource "openstack_vpnaas_endpoint_group_v2" "local" {
    name      = "${name}-local"
    type      = "subnet"
    endpoints = [openstack_networking_subnet_v2.subnet.id]
  }
  resource "openstack_vpnaas_endpoint_group_v2" "peer" {
    name      = "${name}-peer"
    type      = "cidr"
    endpoints = ["192.168.7.0/24", "192.168.8.0/24"]
  }
  ${connection === undefined ? "" : site(name, connection)}`;

const site = (name, settings) => `
  resource "openstack_vpnaas_site_connection_v2" "subject" {
    name              = "${name}"
    vpnservice_id     = openstack_vpnaas_service_v2.service.id
    ikepolicy_id      = openstack_vpnaas_ike_policy_v2.ike.id
    ipsecpolicy_id    = openstack_vpnaas_ipsec_policy_v2.ipsec.id
    local_ep_group_id = openstack_vpnaas_endpoint_group_v2.local.id
    peer_ep_group_id  = openstack_vpnaas_endpoint_group_v2.peer.id
    peer_address      = "198.51.100.7"
    peer_id           = "198.51.100.7"
    ${settings}
  }`;

const ike = `
  auth_algorithm       = "sha512"
  encryption_algorithm = "aes-256"
  pfs                  = "group14"
  ike_version          = "v2"
  lifetime {
    value = 1200
  }`;
const ipsec = `
  encapsulation_mode = "transport"
  pfs                = "group14"
  lifetime {
    units = "seconds"
    value = 1800
  }`;
const tuned = `
  initiator = "response-only"
  mtu       = 1400
  local_id  = "edge"
  dpd {
    action   = "restart"
    interval = 20
  }`;
const service = 'description = "up"';

scenario("a VPN", {
  needs: ["real", "extension:vpnaas"],
  steps: [
    {
      hcl: (context) => vpn(context, { connection: undefined }),
      async check({ fetch, state }) {
        const safe = { auth_algorithm: "sha256", encryption_algorithm: "aes-128", description: "" };
        expect(await fetch("ike")).toMatchObject(safe);
        expect(await fetch("ipsec")).toMatchObject(safe);
        expect(state("service").external_v4_ip).toMatch(/^\d+\./);
      },
    },
    { hcl: (context) => vpn(context, { service, connection: undefined }), refused: /no site connection yet/ },
    {
      hcl: (context) => vpn(context, { ike, ipsec, connection: 'psk = "first"\ndescription = "office"' }),
      updates: ["ike", "ipsec"],
      import: true,
      async check({ fetch }) {
        expect(await fetch("ike")).toMatchObject({ pfs: "group14", lifetime: { units: "seconds", value: 1200 } });
        expect(await fetch("ipsec")).toMatchObject({ encapsulation_mode: "transport", lifetime: { value: 1800 } });
        expect(await fetch("subject")).toMatchObject({ psk: "first", description: "office" });
      },
    },
    {
      hcl: (context) => vpn(context, { ike: 'pfs = "group15"', connection: 'psk = "first"' }),
      refused: /cannot change now.*used by VPN site connection/s,
    },
    {
      hcl: (context) =>
        vpn(context, { ike, ipsec, service, connection: `psk_wo = "second"\npsk_wo_version = 1${tuned}` }),
      updates: ["service", "subject"],
      async check({ fetch, state }) {
        expect(await fetch("subject")).toMatchObject({
          psk: "second",
          mtu: 1400,
          dpd: { action: "restart", interval: 20 },
        });
        expect(JSON.stringify(state("subject"))).not.toMatch(/first|second"/);
        expect((await fetch("service")).description).toBe("up");
      },
    },
    {
      // A policy that has the older default keeps it.
      hcl: (context) => vpn(context, { ike: ike.replace(/auth_.*/, ""), ipsec, service, connection: 'psk = "third"' }),
      updates: ["subject"],
      async check({ fetch }) {
        expect((await fetch("ike")).auth_algorithm).toBe("sha512");
        expect(await fetch("subject")).toMatchObject({ psk: "third", local_id: "" });
      },
    },
  ],
});
