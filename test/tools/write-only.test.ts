import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { encode } from "../../src/provider/codec.ts";
import { resources } from "../../src/services/index.ts";
import { actions, bootRequest, cirros, networkId, SERVER, small } from "../services/compute/servers.ts";
import { cloud } from "../services/network/networking.ts";
import { driver } from "../support/driver.ts";
import { unexpectedInconsistencies } from "../support/tolerated.ts";
import { Workspace } from "../support/workspace.ts";

const secret = (admin_pass_wo, admin_pass_wo_version) => ({ ...small, admin_pass_wo, admin_pass_wo_version });

test("a write-only password is sent on create, and again only when its version changes", async () => {
  const d = await driver();
  const server = await d.create(SERVER, secret("one", 0));
  expect(bootRequest(d).body.server.adminPass).toBe("one");
  await server.settles(secret("two", 0));
  await server.updates({ ...secret("two", 0), name: "renamed" });
  expect(actions(d)).toEqual([]);
  await server.updates(secret("two", 1));
  expect(d.writes().at(-1)?.body).toEqual({ changePassword: { adminPass: "two" } });
});

test("a refused password is sent again by the next apply", async () => {
  const d = await driver();
  const server = await d.create(SERVER, secret("one", 1));
  d.inject({
    path: /action$/,
    times: 1,
    respond: { status: 400, body: { badRequest: { code: 400, message: "No." } } },
  });
  expect((await server.tryApply(secret("two", 2))).errors).toHaveLength(1);
  expect((await server.updates(secret("two", 2))).changed).toContain("admin_pass_wo_version");
});

test.each([
  ["plain", []],
  ["another", ["changePassword"]],
])("moving to the write-only form with the password %s keeps the server and clears the state", async (next, sent) => {
  const d = await driver();
  const server = await d.create(SERVER, { ...small, admin_pass: "plain" });
  await server.updates(secret(next, 1));
  expect(actions(d)).toEqual(sent);
  expect(JSON.stringify(server.state)).not.toMatch(/plain|another/);
});

test.each([
  [{ ...secret("one", 1), admin_pass: "one" }, /cannot be used together with admin_pass/],
  [secret("one", null), /needs admin_pass_wo_version/],
  [secret(null, 1), /needs admin_pass_wo to/],
])("a half-made write-only password is refused", async (config, problem) => {
  expect((await (await driver()).resource(SERVER).tryPlan(config)).errors.join()).toMatch(problem);
});

test("an engine without write-only arguments is told so, if one is used", async () => {
  const { provider } = await driver();
  const typeName = `openstack_${SERVER}`;
  const check = async (values) => {
    const config = encode(resources.get(typeName).fields, values);
    const { diagnostics } = await provider.validateResourceConfig({ typeName, config, clientCapabilities: undefined });
    return diagnostics.map(({ detail }) => detail);
  };
  expect(await check(small)).toEqual([]);
  expect(await check(secret("one", 1))).toEqual([expect.stringMatching(/^admin_pass_wo .*OpenTofu 1.11/)]);
});

test("the ephemeral token is the login's", async () => {
  const { token, expires_at, user_id, project_id } = await (await driver()).ephemeral("identity_token_v3");
  const shown = (await cloud.http("identity").get("auth/tokens", { "x-subject-token": token })).token;
  expect([user_id, project_id]).toEqual([shown.user.id, shown.project.id]);
  expect(Date.parse(expires_at)).toBe(Date.parse(shown.expires_at));
});

test("through the engine, secrets reach the cloud but neither the saved plan nor the state", async () => {
  const d = await driver();
  const workspace = new Workspace({ ...cloud.env(), TF_VAR_password: "hush-write-only" });
  workspace.write(
    "main.tf",
    `variable "password" { ephemeral = true }
    ephemeral "openstack_identity_token_v3" "login" {}
    resource "openstack_compute_instance_v2" "web" {
      name                  = "web"
      flavor_id             = "1"
      image_id              = "${cirros}"
      admin_pass_wo         = "\${var.password} \${ephemeral.openstack_identity_token_v3.login.token}"
      admin_pass_wo_version = 1
      network { uuid = "${networkId}" }
    }`,
  );
  const plan = await workspace.plan();
  expect(plan.errors).toEqual([]);
  expect(unexpectedInconsistencies(plan.log, [])).toEqual([]);
  const saved = await workspace.engine("show", "-json", "last.plan");
  expect(await workspace.engine("apply", "last.plan")).toMatchObject({ ok: true, stderr: "" });

  const { body, headers } = bootRequest(d);
  expect(body.server.adminPass).toBe(`hush-write-only ${headers["x-auth-token"]}`);
  const tokens = d.requests().flatMap((request) => request.headers["x-auth-token"] ?? []);
  for (const kept of [saved.stdout, readFileSync(join(workspace.folder, "terraform.tfstate"), "utf8")]) {
    expect(kept).toContain("admin_pass_wo_version");
    expect(["hush-write-only", ...tokens].filter((each) => kept.includes(each))).toEqual([]);
  }
  expect(await workspace.plan()).toMatchObject({ ok: true, changes: {} });
});
