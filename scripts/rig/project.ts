import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { startSandbox } from "../../src/sandbox/index.ts";
import { type Client, type Env, logIn } from "./client.ts";
import { clear } from "./contents.ts";

/** An empty project, and a member of it whom nobody else uses. */
export interface Project {
  env: Env;
  client: Client;
}

export type WithProject = <T>(use: (project: Project) => Promise<T>) => Promise<T>;

const DEVCLOUD = join(import.meta.dirname, "../../tools/devcloud/devcloud");
const ROLES = ["member", "load-balancer_member"];

function adminLogin(): Env {
  const exported = Object.entries(parseEnv(execFileSync(DEVCLOUD, ["env", "admin"], { encoding: "utf8" })));
  return Object.fromEntries(
    exported.flatMap(([name, value]) => (name === "OS_CLIENT_CONFIG_FILE" || !value ? [] : [[name, value]])),
  );
}

/** Removes the project and the user of this name, as far as they exist. */
async function removeAccounts(admin: Client, name: string): Promise<void> {
  for (const { id } of await admin.list("identity", `users?name=${name}`, "users")) {
    await admin.send("identity", "DELETE", `users/${id}`);
  }
  for (const { id } of await admin.list("identity", `projects?name=${name}`, "projects")) {
    // Only an admin may delete the default group.
    for (const group of await admin.list("network", `security-groups?project_id=${id}`, "security_groups")) {
      await admin.send("network", "DELETE", `security-groups/${group.id}`);
    }
    await admin.send("identity", "DELETE", `projects/${id}`);
  }
}

async function addUser(admin: Client, projectId: string, name: string, roleNames: string[]): Promise<Env> {
  const password = randomBytes(16).toString("hex");
  const user = await admin.create("identity", "users", "user", { name, password, domain_id: "default" });
  const roles = await admin.list("identity", "roles", "roles");
  for (const role of roles.filter((each) => roleNames.includes(each.name))) {
    await admin.send("identity", "PUT", `projects/${projectId}/users/${user.id}/roles/${role.id}`);
  }
  return { OS_USERNAME: name, OS_PASSWORD: password };
}

/** Makes a project on tools/devcloud, and returns its member's login. */
export async function createDevcloudProject(): Promise<Env> {
  const adminEnv = adminLogin();
  const admin = await logIn(adminEnv);
  const name = `scratch-${randomBytes(4).toString("hex")}`;
  try {
    const project = await admin.create("identity", "projects", "project", { name, domain_id: "default" });
    // Key pairs belong to a user, not to a project.
    return { ...adminEnv, ...(await addUser(admin, project.id, name, ROLES)), OS_PROJECT_NAME: name };
  } catch (error) {
    await removeAccounts(admin, name);
    throw error;
  }
}

/** Empties and removes a project. One that cannot be emptied stays, so that its objects keep an owner. */
export async function removeDevcloudProject(env: Env): Promise<void> {
  const name = String(env.OS_PROJECT_NAME);
  if (!/^scratch-[0-9a-f]{8}$/.test(name)) throw new Error(`${name} is not a scratch project.`);
  const admin = await logIn(adminLogin());
  const exists = (await admin.list("identity", `users?name=${name}`, "users")).length > 0;
  if (exists) await clear(await logIn(env));
  await removeAccounts(admin, name);
}

/** Calls `use` with a new project on tools/devcloud, then empties and removes it, whatever happened. */
export const withDevcloudProject: WithProject = async (use) => {
  const env = await createDevcloudProject();
  try {
    return await use({ env, client: await logIn(env) });
  } finally {
    await removeDevcloudProject(env);
  }
};

/** Calls `use` with an admin of the project. Never `clear` as that user, whose lists can hold others' objects. */
export async function withAdminOf<T>({ env, client }: Project, use: (admin: Project) => Promise<T>): Promise<T> {
  const admin = await logIn(adminLogin());
  const name = `${env.OS_PROJECT_NAME}-admin`;
  try {
    const login = { ...env, ...(await addUser(admin, client.projectId, name, ["admin"])) };
    return await use({ env: login, client: await logIn(login) });
  } finally {
    await removeAccounts(admin, name);
  }
}

/** Calls `use` with the member's project of a new sandbox. */
export const withSandboxProject: WithProject = async (use) => {
  const sandbox = await startSandbox();
  try {
    return await use({ env: sandbox.env(), client: await logIn(sandbox.env()) });
  } finally {
    await sandbox.close();
  }
};
