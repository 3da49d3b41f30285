import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";

const SIGNS = "(a|b) [c]+ \\ é*";

const server = (name, hostname) => `
  resource "openstack_compute_instance_v2" "subject" {
    name         = ${JSON.stringify(`${name} ${SIGNS}`)}
    hostname     = "${hostname}"
    image_name   = "cirros"
    flavor_name  = "m1.tiny"
    network_mode = "none"
    tags         = ["one", "two"]
    metadata     = { role = "web", tier = "front" }
  }
  data "openstack_compute_instance_v2" "found" {
    name       = openstack_compute_instance_v2.subject.name
    tags       = ["one"]
    metadata   = { role = "web" }
    depends_on = [openstack_compute_instance_v2.subject]
  }`;

const hasHostname =
  (hostname) =>
  async ({ http, id, state }) => {
    const { server } = await http("compute").get(`servers/${id("subject")}`, {
      "openstack-api-version": "compute 2.90",
    });
    expect(server["OS-EXT-SRV-ATTR:hostname"]).toBe(hostname);
    const all = { tags: ["one", "two"], metadata: { role: "web", tier: "front" } };
    expect(state("data.found")).toMatchObject({ id: id("subject"), hostname, ...all });
  };

scenario("a server's hostname changes in place, and the server is found by a name that is full of signs", {
  needs: ["compute:2.94"],
  steps: [
    { hcl: ({ name }) => server(name, "web.example.org"), check: hasHostname("web.example.org") },
    { hcl: ({ name }) => server(name, "web-2"), updates: ["subject"], check: hasHostname("web-2") },
  ],
  recover: [],
});
