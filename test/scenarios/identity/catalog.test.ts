import { expect } from "vitest";
import { logIn } from "../../support/http.ts";
import { scenario } from "../../support/scenario.ts";

const catalog = (name, first) => `
  data "openstack_identity_auth_scope_v3" "me" { name = "me" }
  resource "openstack_identity_service_v3" "service" {
    name    = "${name}"
    type    = "${name}-${first ? "one" : "two"}"
    enabled = ${first}
    ${first ? `description = "Made up"` : ""}
  }
  resource "openstack_identity_endpoint_v3" "endpoint" {
    name            = "${name}-${first ? "one" : "two"}"
    service_id      = openstack_identity_service_v3.service.id
    endpoint_region = data.openstack_identity_auth_scope_v3.me.region
    url             = "http://127.0.0.1:9/${first ? "one" : "two"}"
    ${first ? "" : `interface = "internal"`}
  }
  resource "openstack_identity_project_v3" "project" { name = "${name}" }
  resource "openstack_identity_registered_limit_v3" "overridden" {
    service_id    = openstack_identity_service_v3.service.id
    resource_name = "widgets"
    default_limit = 10
  }
  resource "openstack_identity_registered_limit_v3" "free" {
    service_id    = openstack_identity_service_v3.service.id
    resource_name = "${first ? "gadgets" : "gizmos"}"
    default_limit = ${first ? 0 : -1}
    ${first ? `description = "${name}"` : ""}
  }
  resource "openstack_identity_limit_v3" "limit" {
    project_id     = openstack_identity_project_v3.project.id
    service_id     = openstack_identity_service_v3.service.id
    resource_name  = openstack_identity_registered_limit_v3.overridden.resource_name
    resource_limit = ${first ? 5 : 7}
    description    = "${name}-${first ? "one" : "two"}"
  }
  resource "openstack_identity_application_credential_v3" "generated" {
    name         = "${name}-generated"
    unrestricted = true
  }
  resource "openstack_identity_application_credential_v3" "narrow" {
    name        = "${name}-narrow"
    description = "Reads"
    secret      = "given-Secret-1"
    roles       = ["reader"]
    expires_at  = "2099-01-31T12:00:00Z"
    access_rules {
      service = "${name}"
      method  = "GET"
      path    = "/${first ? "one" : "two"}/**"
    }
  }`;

const lookups = `
  data "openstack_identity_service_v3" "service" {
    name    = openstack_identity_service_v3.service.name
    type    = openstack_identity_service_v3.service.type
    enabled = true
  }
  data "openstack_identity_endpoint_v3" "endpoint" {
    name            = openstack_identity_endpoint_v3.endpoint.name
    endpoint_region = openstack_identity_endpoint_v3.endpoint.endpoint_region
    service_name    = openstack_identity_service_v3.service.name
  }`;

scenario("a service with its endpoint and limits, and application credentials", {
  needs: ["real", "admin"],
  steps: [
    {
      hcl: ({ name }) => catalog(name, true) + lookups,
      async check({ name, cloud, fetch, state, id }) {
        expect(state("data.service")).toMatchObject({ id: id("service"), description: "Made up" });
        expect(state("data.endpoint")).toMatchObject({ url: "http://127.0.0.1:9/one", service_type: `${name}-one` });
        expect(await fetch("limit")).toMatchObject({ resource_limit: 5, region_id: state("limit").region });
        for (const label of ["generated", "narrow"]) {
          const { id, secret, project_id } = state(label);
          const login = { OS_APPLICATION_CREDENTIAL_ID: id, OS_APPLICATION_CREDENTIAL_SECRET: secret };
          expect((await logIn({ ...cloud.env("admin"), ...login })).projectId).toBe(project_id);
        }
      },
    },
    {
      hcl: ({ name }) => catalog(name, false),
      updates: ["service", "endpoint", "free", "limit"],
      replaces: ["narrow"],
      async check({ name, fetch, http, state }) {
        expect(await fetch("service")).toMatchObject({ type: `${name}-two`, enabled: false, description: "" });
        expect(await fetch("endpoint")).toMatchObject({ interface: "internal", url: "http://127.0.0.1:9/two" });
        expect(await fetch("free")).toMatchObject({ resource_name: "gizmos", default_limit: -1 });
        expect(await fetch("limit")).toMatchObject({ resource_limit: 7, description: `${name}-two` });
        const { access_rules } = await http("identity").get(`users/${state("data.me").user_id}/access_rules`);
        expect(access_rules.filter(({ service }) => service === name)).toMatchObject([{ path: "/two/**" }]);
      },
    },
  ],
  unlisted: ["limit"], // Keystone lists it only to a login in its project
  recover: ["endpoint", "limit", "generated"],
});
