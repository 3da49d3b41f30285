import { scenario } from "../../support/scenario.ts";

// Upstream cannot change an offer that has been accepted.
const configuration = (name, n) => `
  resource "openstack_dns_zone_v2" "zone" {
    name        = "${name}.example.org."
    email       = "step-${n}@example.org"
    description = ${n > 1 ? "null" : '"soon cleared"'}
    ttl         = ${n}00
  }
  resource "openstack_dns_recordset_v2" "host" {
    zone_id = openstack_dns_zone_v2.zone.id
    name    = "www.${name}.example.org."
    type    = "A"
    records = ["192.0.2.${n}"]
    ttl     = ${n > 1 ? 0 : 60}
  }
  resource "openstack_dns_transfer_request_v2" "offer" {
    zone_id     = openstack_dns_zone_v2.zone.id
    description = "step ${n}"
  }`;

scenario("a plain zone with a record and an open offer", {
  needs: ["real", "dns"],
  steps: [1, 2].map((n) => ({ hcl: ({ name }) => configuration(name, n) })),
});
