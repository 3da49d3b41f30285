import { expect, onTestFinished, test } from "vitest";
import { Connection } from "../../src/cloud/connection.ts";
import { testCloud, uniqueName } from "../support/cloud.ts";

test("a trustee without a role works in the trustor's project", async ({ skip }) => {
  const cloud = await testCloud();
  if (await cloud.lacks(["admin"])) skip();
  const [admin, demo] = [cloud.http("identity", "admin"), cloud.http("identity")];
  const open = async (env) => {
    const connection = await Connection.open({}, { env });
    onTestFinished(() => connection.close());
    return connection;
  };
  const trustor = await (await open(cloud.env())).identity();
  const password = `${uniqueName()}-P4ss`;
  const { user } = await admin.post("users", { user: { name: uniqueName(), password } });
  // Its trusts go with it.
  onTestFinished(() => admin.delete(`users/${user.id}`));
  const { trust } = await demo.post("OS-TRUST/trusts", {
    trust: {
      trustor_user_id: trustor.userId,
      trustee_user_id: user.id,
      project_id: trustor.projectId,
      impersonation: false,
      roles: trustor.roles.map(({ id }) => ({ id })),
    },
  });

  const trustee = {
    ...cloud.env(),
    OS_AUTH_TYPE: "v3password",
    OS_USER_ID: user.id,
    OS_PASSWORD: password,
    OS_TRUST_ID: trust.id,
  };
  const connection = await open(trustee);
  expect(await connection.identity()).toMatchObject({ userId: user.id, projectId: trustor.projectId });
  expect((await connection.request({ service: "network", method: "GET", path: ["networks"] })).status).toBe(200);

  await demo.delete(`OS-TRUST/trusts/${trust.id}`);
  await expect((await open(trustee)).identity()).rejects.toThrow(`trust id "${trust.id}" from OS_TRUST_ID`);
});
