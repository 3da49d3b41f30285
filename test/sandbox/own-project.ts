import { onTestFinished } from "vitest";
import { testCloud, uniqueName } from "../support/cloud.ts";
import { Http, type Json, logIn, type Service } from "../support/http.ts";

/** A new project with a new member, which go when the test ends. */
export async function ownProject() {
  const cloud = await testCloud();
  const keystone = cloud.http("identity", "admin");
  const name = uniqueName();
  async function make(kind: string, fields: Json = {}): Promise<string> {
    const { id } = (await keystone.post(`${kind}s`, { [kind]: { name, ...fields } }))[kind];
    onTestFinished(() => keystone.delete(`${kind}s/${id}`));
    return id;
  }
  const password = uniqueName();
  const [project, user] = [await make("project"), await make("user", { password })];
  const role = (await keystone.get("roles?name=member")).roles[0].id;
  const grant = `projects/${project}/users/${user}/roles/${role}`;
  await keystone.request("PUT", grant);
  const env = { ...cloud.env("admin"), OS_USERNAME: name, OS_PASSWORD: password, OS_PROJECT_NAME: name };
  const session = await logIn(env);
  const http = (service: Service): Http => new Http(async () => session, service);
  return { name, password, project, user, role, grant, make, http };
}
