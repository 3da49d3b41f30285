import { expect } from "vitest";
import { logIn } from "../../support/http.ts";
import { scenario } from "../../support/scenario.ts";

const directory = (name, first) => `
  resource "openstack_identity_project_v3" "domain" {
    name      = "${name}"
    is_domain = true
  }
  resource "openstack_identity_project_v3" "team" {
    name      = "${name}-${first ? "team" : "crew"}"
    domain_id = openstack_identity_project_v3.domain.id
    ${first ? `description = "A team"` : ""}
    tags      = ${first ? `["a", "b"]` : `["b", "${name}"]`}
  }
  resource "openstack_identity_project_v3" "child" {
    name      = "${name}-child"
    domain_id = openstack_identity_project_v3.domain.id
    parent_id = openstack_identity_project_v3.team.id
    enabled   = ${!first}
  }
  resource "openstack_identity_user_v3" "user" {
    name               = "${name}"
    domain_id          = openstack_identity_project_v3.domain.id
    default_project_id = openstack_identity_project_v3.team.id
    password           = ${first ? "null" : `"second-Secret-1"`}
    description        = "${first ? "New" : "Known"}"
    extra              = { email = "${first ? "a" : "b"}@example.org" }

    ignore_change_password_upon_first_use = true
    ignore_password_expiry                = ${first}
    ignore_lockout_failure_attempts       = ${!first}
    multi_factor_auth_enabled             = ${first}
    multi_factor_auth_rule { rule = ["password", "totp"] }
    ${first ? `multi_factor_auth_rule { rule = ["password"] }` : ""}
  }
  resource "openstack_identity_group_v3" "group" {
    name      = "${name}-${first ? "one" : "two"}"
    domain_id = openstack_identity_project_v3.domain.id
    ${first ? `description = "A group"` : ""}
  }
  resource "openstack_identity_user_membership_v3" "membership" {
    user_id  = openstack_identity_user_v3.user.id
    group_id = openstack_identity_group_v3.group.id
  }
  resource "openstack_identity_role_v3" "role" { name = "${name}-${first ? "one" : "two"}" }
  resource "openstack_identity_role_v3" "local" {
    name      = "${name}-local"
    domain_id = openstack_identity_project_v3.domain.id
  }
  resource "openstack_identity_role_assignment_v3" "direct" {
    user_id    = openstack_identity_user_v3.user.id
    project_id = openstack_identity_project_v3.team.id
    role_id    = openstack_identity_role_v3.role.id
  }
  resource "openstack_identity_role_assignment_v3" "on_domain" {
    group_id  = openstack_identity_group_v3.group.id
    domain_id = openstack_identity_project_v3.domain.id
    role_id   = openstack_identity_role_v3.role.id
  }
  resource "openstack_identity_inherit_role_assignment_v3" "inherited" {
    ${first ? "user_id = openstack_identity_user_v3.user.id" : "group_id = openstack_identity_group_v3.group.id"}
    ${first ? "domain_id = openstack_identity_project_v3.domain.id" : "project_id = openstack_identity_project_v3.team.id"}
    role_id = openstack_identity_role_v3.role.id
  }
  resource "openstack_identity_ec2_credential_v3" "keys" {
    user_id    = openstack_identity_user_v3.user.id
    project_id = openstack_identity_project_v3.team.id
  }`;

const lookups = (name) => `
  data "openstack_identity_project_v3" "by_name" {
    name      = openstack_identity_project_v3.team.name
    domain_id = openstack_identity_project_v3.domain.id
    parent_id = openstack_identity_project_v3.domain.id
  }
  data "openstack_identity_project_v3" "by_id" { project_id = openstack_identity_project_v3.domain.id }
  data "openstack_identity_project_ids_v3" "tagged" {
    tags       = openstack_identity_project_v3.team.tags
    name_regex = "^${name}-"
  }
  data "openstack_identity_user_v3" "user" {
    name      = openstack_identity_user_v3.user.name
    domain_id = openstack_identity_project_v3.domain.id
    enabled   = true
  }
  data "openstack_identity_group_v3" "group" {
    name      = openstack_identity_group_v3.group.name
    domain_id = openstack_identity_project_v3.domain.id
  }
  data "openstack_identity_role_v3" "role" { name = openstack_identity_role_v3.role.name }`;

scenario("a domain with its projects, users, groups and roles", {
  needs: ["admin"],
  steps: [
    {
      hcl: ({ name }) => directory(name, true),
      import: true,
      async check({ fetch, state, id }) {
        expect(await fetch("child")).toMatchObject({ parent_id: id("team"), domain_id: id("domain"), enabled: false });
        expect(await fetch("user")).toMatchObject({
          email: "a@example.org",
          options: { ignore_password_expiry: true, multi_factor_auth_rules: [["password", "totp"], ["password"]] },
        });
        expect(await fetch("inherited")).toBeDefined();
        expect(id("direct")).toBe(`/${id("team")}//${id("user")}/${id("role")}`);
        expect(id("membership")).toBe(`${id("user")}/${id("group")}`);
        expect(await fetch("keys")).toMatchObject({ secret: state("keys").secret, tenant_id: id("team") });
      },
    },
    {
      hcl: ({ name }) => directory(name, false) + lookups(name),
      updates: ["team", "child", "user", "group", "role"],
      replaces: ["inherited"],
      async check({ name, cloud, fetch, state, id }) {
        const team = await fetch("team");
        expect([team.description, team.tags.sort()]).toEqual(["", ["b", name]]);
        expect((await fetch("user")).options).toMatchObject({
          ignore_lockout_failure_attempts: true,
          multi_factor_auth_enabled: false,
          multi_factor_auth_rules: [["password", "totp"]],
        });
        // Only the new password, the membership and the inherited role together allow this login.
        const login = { OS_USER_ID: id("user"), OS_PASSWORD: "second-Secret-1", OS_PROJECT_ID: id("child") };
        expect((await logIn({ ...cloud.env("admin"), ...login })).projectId).toBe(id("child"));

        expect(state("data.by_name")).toMatchObject({ project_id: id("team"), tags: ["b", name] });
        expect(state("data.by_id")).toMatchObject({ name, is_domain: true });
        expect(state("data.tagged").ids).toEqual([id("team")]);
        expect(state("data.user")).toMatchObject({ id: id("user"), default_project_id: id("team") });
        expect([id("data.group"), id("data.role")]).toEqual([id("group"), id("role")]);
      },
    },
  ],
  // An imported user's password is set again, so only the first step imports with no changes.
  import: false,
  recover: ["membership", "direct", "inherited", "keys"],
});
