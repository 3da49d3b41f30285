import { expect, test } from "vitest";
import { testCloud } from "../support/cloud.ts";
import { ownProject } from "./own-project.ts";

const cloud = await testCloud();
const asAdmin = test.skipIf(await cloud.lacks(["admin"]));
const send = (method: string, path: string, body?) => cloud.http("identity", "admin").request(method, path, body);
const status = async (method: string, path: string, body?) => (await send(method, path, body)).status;

asAdmin("a login needs the password, a role, and an enabled user and project", async () => {
  const { project, user, password, grant, role, make } = await ownProject();
  const logIn = (secret = password) => {
    const identity = { methods: ["password"], password: { user: { id: user, password: secret } } };
    return send("POST", "auth/tokens", { auth: { identity, scope: { project: { id: project } } } });
  };
  // The Victoria cloud has a member imply the roles that its Barbican and Octavia ask for.
  const implied = cloud.isOld ? ["creator", "load-balancer_member"] : [];
  expect((await logIn()).body.token.roles.map(({ name }) => name).sort()).toEqual([...implied, "member", "reader"]);
  for (const [kind, id] of Object.entries({ project, user })) {
    await send("PATCH", `${kind}s/${id}`, { [kind]: { enabled: false } });
    expect((await logIn()).status).toBe(401);
    await send("PATCH", `${kind}s/${id}`, { [kind]: { enabled: true } });
  }
  expect([await status("DELETE", grant), await status("DELETE", grant), (await logIn()).status]).toEqual([
    204, 404, 401,
  ]);

  const group = await make("group");
  await send("PUT", `groups/${group}/users/${user}`);
  await send("PUT", `projects/${project}/groups/${group}/roles/${role}`);
  const changed = await send("PATCH", `users/${user}`, { user: { password: "another" } });
  expect(changed.body.user).not.toHaveProperty("password");
  expect([(await logIn()).status, (await logIn("another")).status]).toEqual([401, 201]);
  expect((await send("GET", `role_assignments?scope.project.id=${project}`)).body.role_assignments).toMatchObject([
    { group: { id: group }, role: { id: role }, scope: { project: { id: project } } },
  ]);
});

asAdmin("names are unique, the tree of projects holds together, and a member changes nothing", async () => {
  const { name, project, user, role, grant, make, http } = await ownProject();
  const child = await make("project", { name: `${name}-child`, parent_id: project });
  expect([
    await status("POST", "projects", { project: { name: name.toUpperCase() } }),
    await status("POST", "users", { user: { name } }),
    await status("POST", "projects", { project: {} }),
    await status("DELETE", `projects/${project}`),
    await status("PATCH", `projects/${project}`, { project: { enabled: false } }),
    await status("PATCH", `projects/${child}`, { project: { parent_id: "default" } }),
    await status("PUT", `projects/${project}/users/${"0".repeat(32)}/roles/${role}`),
  ]).toEqual([409, 409, 400, 403, 403, 403, 404]);
  const asMember = async (method: string, path: string, body?) =>
    (await http("identity").request(method, path, body)).status;
  expect([
    await asMember("GET", `users/${user}`),
    await asMember("GET", `projects/${child}`),
    await asMember("PATCH", `projects/${project}`, { project: { description: "mine" } }),
    await asMember("POST", "roles", { role: { name } }),
    await asMember("DELETE", grant),
  ]).toEqual([200, 403, 403, 403, 403]);
});
