import { randomInt } from "node:crypto";
import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";

// Tunnel ids are unique in the whole cloud.
const TUNNEL = 2 * randomInt(1, 500);

const mirror = (name, settings, directions) => `
  resource "openstack_networking_network_v2" "network" {
    name = "${name}"
  }
  resource "openstack_networking_port_v2" "port" {
    network_id = openstack_networking_network_v2.network.id
    binding {
      host_id = "mirrored"
    }
  }
  resource "openstack_taas_tap_mirror_v2" "subject" {
    name        = "${name}"
    port_id     = openstack_networking_port_v2.port.id
    mirror_type = "gre"
    remote_ip   = "192.0.2.50"
    ${settings}
    directions {
      ${directions}
    }
  }`;

scenario("a tap mirror", {
  needs: ["real", "admin", "extension:tap-mirror"],
  steps: [
    {
      hcl: ({ name }) => mirror(name, "", `in = ${TUNNEL}`),
      check: async ({ fetch }) =>
        expect(await fetch("subject")).toMatchObject({ directions: { IN: `${TUNNEL}` }, description: "" }),
    },
    { hcl: ({ name }) => mirror(name, 'description = "audit"', `in = ${TUNNEL}`), updates: ["subject"] },
    { hcl: ({ name }) => mirror(name, "", ""), refused: /needs in or out/ },
    {
      hcl: ({ name }) => mirror(name, "", `in = ${TUNNEL}\nout = ${TUNNEL + 1}`),
      replaces: ["subject"],
      check: async ({ fetch }) =>
        expect((await fetch("subject")).directions).toEqual({ IN: `${TUNNEL}`, OUT: `${TUNNEL + 1}` }),
    },
  ],
});
