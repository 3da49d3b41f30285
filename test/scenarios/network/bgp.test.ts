import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";

const routing = (name, password, speaker) => `
  resource "openstack_networking_network_v2" "external" {
    name     = "${name}"
    external = true
  }
  resource "openstack_networking_bgp_peer_v2" "open" {
    name      = "${name}-open"
    peer_ip   = "192.0.2.1"
    remote_as = 4200000000
  }
  resource "openstack_networking_bgp_peer_v2" "signed" {
    name      = "${name}-signed"
    peer_ip   = "192.0.2.2"
    remote_as = 64514
    auth_type = "md5"
    ${password}
  }
  data "openstack_networking_agent_v2" "agent" {
    agent_type = "BGP dynamic routing agent"
    alive      = true
  }
  resource "openstack_networking_bgp_speaker_v2" "subject" {
    name     = "${name}"
    local_as = 64512
    ${speaker}
  }
  data "openstack_networking_bgp_peer_v2" "found" {
    name = openstack_networking_bgp_peer_v2.signed.name
  }
  data "openstack_networking_bgp_speaker_v2" "speaker" {
    speaker_id = openstack_networking_bgp_speaker_v2.subject.id
    depends_on = [openstack_networking_bgp_speaker_v2.subject]
  }`;

const agentsOf = async ({ http, id }) =>
  (await http("network").get(`bgp-speakers/${id("subject")}/bgp-dragents`)).agents.map((agent) => agent.id);

scenario("a BGP speaker and its peers", {
  needs: ["real", "admin", "extension:bgp"],
  steps: [
    {
      hcl: ({ name }) =>
        routing(
          name,
          'password = "first"',
          `networks = [openstack_networking_network_v2.external.id]
           peers    = [openstack_networking_bgp_peer_v2.open.id]
           dragents = [data.openstack_networking_agent_v2.agent.id]`,
        ),
      async check(context) {
        const { fetch, id, name, state } = context;
        expect(await fetch("subject")).toMatchObject({ name, networks: [id("external")], peers: [id("open")] });
        expect(await agentsOf(context)).toEqual([id("data.agent")]);
        expect(state("data.agent")).toMatchObject({
          binary: "neutron-bgp-dragent",
          configurations: { bgp_peers: "0" },
        });
        expect(state("data.found")).toMatchObject({ id: id("signed"), remote_as: 64514, auth_type: "md5" });
        expect(state("data.speaker")).toMatchObject({ local_as: 64512, dragents: [id("data.agent")] });
      },
    },
    { hcl: ({ name }) => routing(name, "", ""), refused: /password or password_wo is required/ },
    {
      hcl: ({ name }) =>
        routing(
          name,
          'password_wo = "second"\npassword_wo_version = 1',
          "peers = [openstack_networking_bgp_peer_v2.signed.id]\nadvertise_tenant_networks = false",
        ),
      updates: ["subject", "signed"],
      async check({ fetch, id }) {
        expect(await fetch("subject")).toMatchObject({
          networks: [],
          peers: [id("signed")],
          advertise_tenant_networks: false,
        });
      },
    },
  ],
});

const vpn = (name, own, router, port) => `
  resource "openstack_networking_network_v2" "network" {
    count = 2
    name  = "${name}-\${count.index}"
  }
  resource "openstack_networking_port_v2" "port" {
    name       = "${name}"
    network_id = openstack_networking_network_v2.network[1].id
  }
  resource "openstack_networking_router_v2" "router" {
    name = "${name}"
  }
  resource "openstack_bgpvpn_v2" "vpn" {
    name = "${name}"
    ${own}
  }
  resource "openstack_bgpvpn_v2" "leaked" {
    name = "${name}-leaked"
  }
  resource "openstack_bgpvpn_network_associate_v2" "subject" {
    bgpvpn_id  = openstack_bgpvpn_v2.vpn.id
    network_id = openstack_networking_network_v2.network[0].id
  }
  resource "openstack_bgpvpn_router_associate_v2" "routed" {
    bgpvpn_id = openstack_bgpvpn_v2.vpn.id
    router_id = openstack_networking_router_v2.router.id
    ${router}
  }
  resource "openstack_bgpvpn_port_associate_v2" "attached" {
    bgpvpn_id = openstack_bgpvpn_v2.vpn.id
    port_id   = openstack_networking_port_v2.port.id
    ${port}
  }`;

const routes = (preference) => `
  routes {
    type   = "prefix"
    prefix = "192.168.9.0/24"
    ${preference}
  }`;

scenario("a BGP VPN and its associations", {
  needs: ["real", "admin", "extension:bgpvpn-routes-control"],
  recover: ["subject", "routed"],
  steps: [
    {
      hcl: ({ name }) =>
        vpn(
          name,
          'route_targets = ["64512:1", "64512:2"]\nimport_targets = ["64512:3"]\nlocal_pref = 50',
          "",
          routes("local_pref = 7"),
        ),
      async check({ fetch, id, name }) {
        expect(await fetch("vpn")).toMatchObject({ name, type: "l3", local_pref: 50, networks: [id("network[0]")] });
        expect((await fetch("attached")).routes).toEqual([{ type: "prefix", prefix: "192.168.9.0/24", local_pref: 7 }]);
      },
    },
    {
      hcl: ({ name }) =>
        vpn(
          name,
          'route_targets = ["64512:2"]\nimport_targets = []\nexport_targets = ["64512:4"]\nroute_distinguishers = ["64512:5"]',
          "advertise_extra_routes = false",
          `advertise_fixed_ips = false\n${routes("")}\nroutes {\ntype = "bgpvpn"\nbgpvpn_id = openstack_bgpvpn_v2.leaked.id\n}`,
        ),
      updates: ["vpn", "routed", "attached"],
      async check({ fetch, id }) {
        expect(await fetch("vpn")).toMatchObject({ local_pref: null, import_targets: [], export_targets: ["64512:4"] });
        expect((await fetch("routed")).advertise_extra_routes).toBe(false);
        const { routes, advertise_fixed_ips } = await fetch("attached");
        expect(advertise_fixed_ips).toBe(false);
        expect(routes.map((route) => route.bgpvpn_id ?? route.local_pref ?? "plain").sort()).toEqual(
          [id("leaked"), "plain"].sort(),
        );
      },
    },
  ],
});
