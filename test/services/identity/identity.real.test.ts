// What only a real Keystone shows, and a scenario cannot: lost replies, refusals and others' changes.

import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { Connection } from "../../../src/cloud/connection.ts";
import { OutcomeUnknownError } from "../../../src/cloud/errors.ts";
import { UNKNOWN } from "../../../src/schema/values.ts";
import { createsFirst } from "../../lifecycle/same-run.ts";
import { driver } from "../../support/driver.ts";
import { logIn } from "../../support/http.ts";
import { setUp } from "../../support/real.ts";

async function asAdmin(context) {
  const { cloud, run, create, name } = await setUp(context, ["admin"], { default_tags: ["managed"] });
  const make = (type, config) => create(`identity_${type}_v3`, config);
  return { cloud, admin: run, make, name, http: cloud.http("identity", "admin") };
}

/** The next POST is performed, and its reply is lost. */
function loseNextReply() {
  const send = Connection.prototype.request;
  const spy = vi.spyOn(Connection.prototype, "request").mockImplementation(async function (this: Connection, request) {
    const reply = await send.call(this, request);
    if (request.method !== "POST") return reply;
    spy.mockRestore();
    throw new OutcomeUnknownError("The reply was lost.");
  });
}

test("a lost reply leaves exactly one usable object", async (context) => {
  const { cloud, make, name, http } = await asAdmin(context);
  const makeUnanswered = (type, config) => {
    loseNextReply();
    return make(type, config);
  };
  const domain = await makeUnanswered("project", { name, is_domain: true });
  const domain_id = domain.state.id;
  await makeUnanswered("role", { name, domain_id });
  const user = await makeUnanswered("user", { name, domain_id, password: "a-Secret-1", extra: { email: "a@b.org" } });
  const keys = await makeUnanswered("ec2_credential", { user_id: user.state.id });
  const { credentials } = await http.get(`users/${user.state.id}/credentials/OS-EC2`);
  expect(credentials).toMatchObject([{ access: keys.state.id, secret: keys.state.secret }]);

  const config = { name, roles: ["member"], expires_at: "2099-01-31T14:00:00+02:00" };
  const credential = await makeUnanswered("application_credential", config);
  const { id, secret, project_id } = credential.state;
  const login = { OS_APPLICATION_CREDENTIAL_ID: id, OS_APPLICATION_CREDENTIAL_SECRET: secret };
  expect((await logIn({ ...cloud.env("admin"), ...login })).projectId).toBe(project_id);
});

test("a user's write-only password, extra keys and rules", async (context) => {
  const { cloud, admin, make, name, http } = await asAdmin(context);
  const project = await make("project", { name, tags: ["own"] });
  expect([project.state.tags, project.state.all_tags.sort()]).toEqual([["own"], ["managed", "own"]]);
  const user = await make("user", {
    name,
    password_wo: "first-Secret-1",
    password_wo_version: 1,
    extra: { email: "a@example.org" },
    multi_factor_auth_rule: [{ rule: ["password", "totp"] }],
  });
  const { id } = user.state;
  await http.request("PATCH", `users/${id}`, { user: { desk: "12" } });
  await user.updates({ name, password_wo: "second-Secret-1", password_wo_version: 2 });
  expect(JSON.stringify(user.state)).not.toContain("Secret-1");
  expect((await http.get(`users/${id}`)).user).toMatchObject({ email: null, desk: "12" });

  const reader = await admin.data("identity_role_v3", { name: "reader" });
  const ends = { user_id: id, project_id: project.state.id, role_id: reader.id };
  const assignment = await make("role_assignment", ends);
  await expect(make("role_assignment", ends)).rejects.toThrow(`.<name> ${assignment.state.id}`);

  const env = { ...cloud.env("admin"), OS_USERNAME: name, OS_PASSWORD: "second-Secret-1", OS_PROJECT_NAME: name };
  const own = await (await driver({ env })).data("identity_project_v3", { name });
  expect(own.id).toBe(project.state.id);

  const imported = await admin.import("identity_user_v3", id);
  await imported.settles({ name, extra: { desk: "12" } });
  await imported.updates({ name, password: "third-Secret-1" });
  expect((await logIn({ ...env, OS_PASSWORD: "third-Secret-1" })).projectId).toBe(project.state.id);
});

test("a run goes on after it has revoked its own token", async (context) => {
  const { cloud, admin, make, name } = await asAdmin(context);
  const project = await make("project", { name });
  const user = await make("user", { name, password: "a-Secret-1" });
  const role = await admin.data("identity_role_v3", { name: "reader" });
  await make("role_assignment", { user_id: user.state.id, project_id: project.state.id, role_id: role.id });
  const env = { ...cloud.env("admin"), OS_USERNAME: name, OS_PASSWORD: "a-Secret-1", OS_PROJECT_NAME: name };
  const own = await driver({ env });
  const group = await make("group", { name });
  // Leaving a group revokes every token of the user up to the end of that second.
  for (let round = 0; round < 3; round++) {
    await (await make("user_membership", { user_id: user.state.id, group_id: group.state.id })).destroy();
    expect((await own.data("identity_project_v3", { name })).id).toBe(project.state.id);
  }
});

test("a limit goes to 0 only as a new limit", async (context) => {
  const { make, name, http } = await asAdmin(context);
  const service = await make("service", { name, type: name });
  const project = await make("project", { name });
  const kind = { service_id: service.state.id, resource_name: "widgets" };
  loseNextReply();
  await make("registered_limit", { ...kind, default_limit: 10 });
  const config = { ...kind, project_id: project.state.id };
  const limit = await make("limit", { ...config, resource_limit: 5 });
  await expect(limit.apply({ ...config, resource_limit: 0 })).rejects.toThrow(/resource_limit.*tofu taint/);
  expect((await http.get(`limits/${limit.state.id}`)).limit.resource_limit).toBe(5);
  await limit.destroy();
  const next = await make("limit", { ...config, resource_limit: 0 });
  expect((await http.get(`limits/${next.state.id}`)).limit.resource_limit).toBe(0);
});

test("a domain's limit settles under either argument", async (context) => {
  const { admin, make, name, http } = await asAdmin(context);
  const service_id = (await make("service", { name, type: name })).id;
  const domain = await make("project", { name, is_domain: true });
  for (const resource_name of ["domain_id", "project_id"]) {
    await make("registered_limit", { service_id, resource_name, default_limit: 10 });
    const config = { service_id, resource_name, [resource_name]: domain.id };
    const limit = await make("limit", { ...config, resource_limit: 5 });
    await limit.updates({ ...config, resource_limit: 6 });
    expect((await http.get(`limits/${limit.id}`)).limit).toMatchObject({ domain_id: domain.id, resource_limit: 6 });
    await (await admin.import("identity_limit_v3", limit.id)).settles({ ...config, resource_limit: 6 });
  }
});

test("another project's limit is named after a lost reply only with system scope", async (context) => {
  const { make, name } = await asAdmin(context);
  if (process.env.STACKWRIGHT_TEST_CLOUD) context.skip("needs the local cloud");
  const kind = { service_id: (await make("service", { name, type: name })).id, resource_name: "widgets" };
  await make("registered_limit", { ...kind, default_limit: 10 });
  const config = { ...kind, project_id: (await make("project", { name })).id, resource_limit: 5 };
  const env = { OS_PROJECT_NAME: undefined, OS_PROJECT_DOMAIN_NAME: undefined, OS_SYSTEM_SCOPE: "all" };
  const system = await driver({ user: "admin", env });
  loseNextReply();
  // Its service and project are older than this run, so nothing proves that the limit is the run's own.
  const { message } = await system.create("identity_limit_v3", config).catch((error) => error);
  const limit = await system.import("identity_limit_v3", /tofu import \S+ (\w+)/.exec(message)[1]);
  onTestFinished(() => limit.destroy());
  await limit.settles(config);
  await expect(make("limit", config)).rejects.toThrow(/system scope.*import it/);
});

test("users are found by their federation, their expiry and whether they are enabled", async (context) => {
  const { admin, make, name, http } = await asAdmin(context);
  const domain_id = (await make("project", { name, is_domain: true })).id;
  const rules = [{ local: [{ user: { name: "{0}" } }], remote: [{ type: "REMOTE_USER" }] }];
  const provider = `OS-FEDERATION/identity_providers/${name}`;
  for (const [path, body] of [
    [`OS-FEDERATION/mappings/${name}`, { mapping: { rules } }],
    [provider, { identity_provider: { domain_id } }],
    [`${provider}/protocols/openid`, { protocol: { mapping_id: name } }],
  ] as const) {
    await http.put(path, body);
    onTestFinished(() => http.delete(path));
  }
  const federated = [{ idp_id: name, protocols: [{ protocol_id: "openid", unique_id: "ada" }] }];
  const { user } = await http.post("users", { user: { name, domain_id, federated } });
  const disabled = await make("user", { name: `${name}-off`, domain_id, enabled: false, password: "a-Secret-1" });
  const find = async (filters) => (await admin.data("identity_user_v3", { domain_id, ...filters })).id;
  for (const [key, value] of Object.entries({ idp_id: name, protocol_id: "openid", unique_id: "ada" })) {
    expect(await find({ [key]: value })).toBe(user.id);
    await expect(find({ [key]: "other" })).rejects.toThrow(/no user/i);
  }
  expect(await find({ enabled: false })).toBe(disabled.id);
  await expect(find({ enabled: false, password_expires_at: "lt:2020-01-01T00:00:00Z" })).rejects.toThrow(/no user/i);
});

test("projects, roles and endpoints are found by their rarer filters", async (context) => {
  const { admin, make, name } = await asAdmin(context);
  const find = (type, filters) => admin.data(`identity_${type}_v3`, filters);
  const domain_id = (await make("project", { name, is_domain: true })).id;
  const on = await make("project", { name, domain_id });
  const off = await make("project", { name: `${name}-off`, domain_id, parent_id: on.id, enabled: false });
  expect((await find("project", { name, is_domain: true })).id).toBe(domain_id);
  expect((await find("project", { domain_id, enabled: false })).id).toBe(off.id);
  expect((await find("project_ids", { name, is_domain: true })).ids).toEqual([domain_id]);
  expect((await find("project_ids", { domain_id })).ids).toEqual([on.id]);
  expect((await find("project_ids", { parent_id: on.id, enabled: false })).ids).toEqual([off.id]);
  const role = await make("role", { name, domain_id });
  expect((await find("role", { name, domain_id })).id).toBe(role.id);

  const { id: service_id, region: endpoint_region } = await find("service", { type: "identity" });
  const internal = await find("endpoint", { service_id, endpoint_region, interface: "internal" });
  expect(internal).toMatchObject({ service_type: "identity", interface: "internal" });
  expect((await find("endpoint", { service_type: "identity", endpoint_region })).id).not.toBe(internal.id);

  expect((await find("auth_scope", { name })).token_id).toBeNull();
  expect((await find("auth_scope", { name, set_token_id: true })).token_id).toBe(
    (await admin.ephemeral("identity_token_v3")).token,
  );
});

test.each(["a/b/c", "d/p//u/r", "/p/g/u/r", "/p//u/", "///u/r"])("%s is no role assignment's id", async (id) => {
  await expect((await driver()).import("identity_role_assignment_v3", id)).rejects.toThrow("must have the form");
});

test("a project is in its parent's domain, and a grant waits for the run to delete its like", async (context) => {
  const { admin, make, name } = await asAdmin(context);
  const domain = await make("project", { name, is_domain: true });
  const parent = await make("project", { name: "parent", parent_id: domain.id });
  const child = await make("project", { name: "child", parent_id: parent.id });
  expect([parent.state.domain_id, child.state.domain_id]).toEqual([domain.id, domain.id]);
  const [group, role] = [await make("group", { name }), await make("role", { name })];
  await createsFirst(admin, "identity_role_assignment_v3", {
    group_id: group.id,
    role_id: role.id,
    project_id: child.id,
  });
  await createsFirst(admin, "identity_project_v3", { name: "twin", parent_id: parent.id });
});

test("a rename waits for the same run to free the name", async (context) => {
  const { make, name } = await asAdmin(context);
  const [leaving, staying] = [await make("group", { name }), await make("group", { name: `${name}-next` })];
  const renamed = staying.apply({ name });
  await sleep(1000);
  await leaving.destroy();
  expect((await renamed).state.name).toBe(name);
});

test("roles that are merely unknown keep an application credential", async (context) => {
  const { make, name } = await asAdmin(context);
  const credential = await make("application_credential", { name, roles: ["reader"] });
  expect((await credential.plan({ name, roles: UNKNOWN })).action).toBe("update");
});
