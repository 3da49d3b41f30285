import { scenario } from "../../support/scenario.ts";

// Upstream cannot register a limit of 0.
const configuration = (name, n) => `
  resource "openstack_identity_service_v3" "service" {
    name        = "${name}"
    type        = "${name}"
    description = "step ${n}"
  }
  resource "openstack_identity_endpoint_v3" "endpoint" {
    name            = "${name}"
    service_id      = openstack_identity_service_v3.service.id
    endpoint_region = openstack_identity_service_v3.service.region
    url             = "http://127.0.0.1:9/${n}"
  }
  resource "openstack_identity_project_v3" "project" { name = "${name}" }
  resource "openstack_identity_registered_limit_v3" "default" {
    service_id    = openstack_identity_service_v3.service.id
    resource_name = "widgets"
    default_limit = 10
  }
  resource "openstack_identity_limit_v3" "limit" {
    project_id     = openstack_identity_project_v3.project.id
    service_id     = openstack_identity_service_v3.service.id
    resource_name  = openstack_identity_registered_limit_v3.default.resource_name
    resource_limit = ${n}
  }
  resource "openstack_identity_application_credential_v3" "narrow" {
    name       = "${name}"
    secret     = "made-up-1"
    roles      = ["reader"]
    expires_at = "2099-01-31T12:00:00Z"
    access_rules {
      service = "${name}"
      method  = "GET"
      path    = "/**"
    }
  }`;

const lookups = `
  data "openstack_identity_service_v3" "service" { name = openstack_identity_service_v3.service.name }
  data "openstack_identity_endpoint_v3" "endpoint" { service_id = openstack_identity_endpoint_v3.endpoint.service_id }`;

scenario("a plain service with its endpoint and limits, and a credential", {
  needs: ["real", "admin"],
  steps: [{ hcl: ({ name }) => configuration(name, 1) }, { hcl: ({ name }) => configuration(name, 2) + lookups }],
});
