import { expect, onTestFinished, test } from "vitest";
import { testCloud, uniqueName } from "../support/cloud.ts";
import type { Json } from "../support/http.ts";

const cloud = await testCloud();
const { OS_USERNAME, OS_PASSWORD, OS_PROJECT_NAME } = cloud.env();
const keystone = cloud.http("identity");
const domain = { id: "default" };
const project = { name: OS_PROJECT_NAME, domain };
const password = (user = {}) => ({ user: { name: OS_USERNAME, password: OS_PASSWORD, domain, ...user } });
const logIn = (method: string, proof: Json, scope?: Json) =>
  keystone.request("POST", "auth/tokens", { auth: { identity: { methods: [method], [method]: proof }, scope } });

test.each([
  ["a wrong password", 401, password({ password: "wrong" }), undefined],
  ["an unknown user", 401, password({ name: "nobody-here" }), undefined],
  ["a user name without a domain", 400, password({ domain: undefined }), undefined],
  ["an unknown domain", 401, password({ domain: { name: "nowhere" } }), undefined],
  ["an unknown project", 401, password(), { project: { name: "nowhere", domain } }],
  ["a project name without a domain", 400, password(), { project: { name: OS_PROJECT_NAME } }],
  ["someone else's project", 401, password(), { project: { name: "admin", domain } }],
  ["system scope for a member", 401, password(), { system: { all: true } }],
  ["two scopes", 400, password(), { project, domain }],
])("a login with %s gets %i", async (_, code, proof, scope) => {
  expect(await logIn("password", proof, scope)).toMatchObject({ status: code, body: { error: { code } } });
});

test("an unscoped token can be scoped, validated and revoked", async () => {
  const unscoped = await logIn("password", password());
  expect(unscoped.body.token).not.toHaveProperty("catalog");
  const scoped = await logIn("token", { id: unscoped.headers["x-subject-token"] }, { project });
  expect(scoped.body.token).toMatchObject({ project, expires_at: unscoped.body.token.expires_at });
  const subject = { "x-subject-token": String(scoped.headers["x-subject-token"]) };
  expect((await keystone.get("auth/tokens", subject)).token.catalog.map(({ type }) => type)).toContain("network");
  await keystone.delete("auth/tokens", subject);
  expect(await keystone.find("auth/tokens", subject)).toBeUndefined();
  expect((await logIn("token", { id: "nonsense" })).status).toBe(404);
});

test("an application credential brings its own scope", async () => {
  const user = { id: (await logIn("password", password())).body.token.user.id };
  const path = `users/${user.id}/application_credentials`;
  const made = await keystone.post(path, { application_credential: { name: uniqueName() } });
  const { id, name, secret } = made.application_credential;
  onTestFinished(() => keystone.delete(`${path}/${id}`));
  const use = (proof, scope?) => logIn("application_credential", proof, scope);
  const first = await use({ id, secret });
  expect(first.body.token).toMatchObject({ project, application_credential: { id, restricted: true } });
  const replies = [
    await use({ name, secret, user }),
    await use({ id, secret: "wrong" }),
    await use({ id: "0".repeat(32), secret }),
    await use({ id, secret }, { project }),
    await logIn("token", { id: first.headers["x-subject-token"] }, { project }),
    await logIn("token", { id: first.headers["x-subject-token"] }),
  ];
  const rescoped = cloud.isOld ? 500 : 403;
  expect(replies.map(({ status }) => status)).toEqual([201, 401, 404, 401, rescoped, rescoped]);
});

test("a member reads only its own project, and no service takes a bad token", async () => {
  expect((await keystone.get(`projects/${await cloud.projectId()}`)).project.name).toBe(OS_PROJECT_NAME);
  expect((await keystone.request("GET", "projects")).status).toBe(403);
  expect((await keystone.get("auth/projects")).projects.map(({ name }) => name)).toContain(OS_PROJECT_NAME);
  const reply = await cloud.http("network").request("GET", "networks", undefined, { "x-auth-token": "nonsense" });
  expect(reply).toMatchObject({ status: 401, body: { error: { code: 401, title: "Unauthorized" } } });
});

test.skipIf(await cloud.lacks(["admin"]))("an admin gets system scope", async () => {
  const admin = cloud.env("admin");
  const scope = { system: { all: true } };
  const reply = await logIn("password", password({ name: admin.OS_USERNAME, password: admin.OS_PASSWORD }), scope);
  expect(reply.body.token).toMatchObject(scope);
  expect(reply.body.token).not.toHaveProperty("project");
});
