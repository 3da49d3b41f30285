// A project whose limits a test may set without limiting any other test.
import { afterAll, onTestFinished } from "vitest";
import { type TestCloud, uniqueName } from "../support/cloud.ts";
import { Http, type Json, logIn, type Service } from "../support/http.ts";

const QUOTAS = {
  compute: ["os-quota-sets", "quota_set"],
  volume: ["os-quota-sets", "quota_set"],
  share: ["quota-sets", "quota_set"],
  "load-balancer": ["lbaas/quotas", "quota"],
  network: ["quotas", "quota"],
} as const;

export const MANILA_VERSION = { "x-openstack-manila-api-version": "2.62" };

export interface QuotaProject {
  id: string;
  /** As a member of the project. */
  http(service: Service): Http;
  /** Sets limits until the test ends, and gives the reply. */
  limit(service: keyof typeof QUOTAS, limits: Json): Promise<Json>;
}

async function newMember(cloud: TestCloud): Promise<Record<string, string>> {
  const keystone = cloud.http("identity", "admin");
  const [name, password] = [uniqueName(), uniqueName()];
  const { project } = await keystone.post("projects", { project: { name } });
  const { user } = await keystone.post("users", { user: { name, password } });
  afterAll(async () => {
    const neutron = cloud.http("network", "admin");
    const { security_groups } = await neutron.get(`security-groups?project_id=${project.id}`);
    for (const { id } of security_groups) await neutron.delete(`security-groups/${id}`);
    await keystone.delete(`users/${user.id}`);
    await keystone.delete(`projects/${project.id}`);
  });
  const [role] = (await keystone.get("roles?name=member")).roles;
  await keystone.put(`projects/${project.id}/users/${user.id}/roles/${role.id}`);
  return { ...cloud.env("admin"), OS_USER_ID: user.id, OS_PASSWORD: password, OS_PROJECT_ID: project.id };
}

/** A sandbox serves one test file, so there the demo project will do. */
export async function quotaProject(cloud: TestCloud): Promise<QuotaProject> {
  const session = await logIn(cloud.kind === "devcloud" ? await newMember(cloud) : cloud.env());
  return {
    id: session.projectId,
    http: (service) => new Http(async () => session, service),
    limit(service, limits) {
      const [collection, envelope] = QUOTAS[service];
      const [admin, path] = [cloud.http(service, "admin"), `${collection}/${session.projectId}`];
      onTestFinished(() => admin.delete(path, MANILA_VERSION));
      return admin.request("PUT", path, { [envelope]: limits }, MANILA_VERSION);
    },
  };
}

/** The status and message of a refusal, in any service's shape. */
export function refusal({ status, body }: { status: number; body: Json }): string {
  return `${status} ${body.faultstring ?? Object.values<Json>(body)[0]?.message}`;
}
