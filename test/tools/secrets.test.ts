// Every secret here holds "hush", and the cloud quotes each request that it refuses.
import { expect, onTestFinished, test } from "vitest";
import { buildPackage } from "../../scripts/build-package.ts";
import { createIdentity } from "../../src/provider/wire/certificate.ts";
import { testCloud } from "../support/cloud.ts";
import { startApply } from "./built-provider.ts";
import { converge } from "./converge-command.ts";
import { workspace } from "./workspace.ts";

const cloud = await testCloud();
const USER_DATA = "#!/bin/sh\necho hush-data";
const { id: uuid } = (await cloud.http("network").post("networks", { network: {} })).network;
const CREDENTIAL = { OS_APPLICATION_CREDENTIAL_ID: "a", OS_APPLICATION_CREDENTIAL_SECRET: "hush-credential" };

/** Gives a check that the refusal was shown, and no secret with it. */
function echoing(where) {
  const respond = { status: 400, body: {} };
  const secrets = ["hush", btoa(USER_DATA)];
  const before = ({ body, headers }) => {
    const token = headers["x-auth-token"];
    if (token) secrets.push(token);
    respond.body = { badRequest: { code: 400, message: `Echo ${JSON.stringify(body)} ${token}` } };
  };
  onTestFinished(cloud.sandbox.inject({ method: "POST", ...where, before, respond }));
  return (output: string, ...more: string[]) => {
    expect(output).toMatch(/Echo.*\*\*\*/s);
    expect(output.split("\n").filter((line) => [...secrets, ...more].some((each) => line.includes(each)))).toEqual([]);
  };
}

test("a trace of the engine and the provider holds no secret", async () => {
  const checks = [
    echoing({ path: /servers$/ }),
    echoing({ when: ({ body }) => JSON.stringify(body ?? "").includes("hush-log") }),
  ];
  const { key, cert } = createIdentity();
  const logins = [
    'password = "hush-login"',
    'token = "hush-log-token"',
    'application_credential_id = "a"\napplication_credential_secret = "hush-log-credential"',
  ].map(
    (login, index) => `provider "openstack" {\nalias = "p${index}"\n${login}\n}
      resource "openstack_networking_network_v2" "n${index}" { provider = openstack.p${index} }\n`,
  );
  const { finished, saved } = await startApply(
    `${logins.join("")}
    variable "data" { sensitive = true }
    resource "openstack_compute_keypair_v2" "a" { name = "a" }
    resource "openstack_compute_instance_v2" "a" {
      name = "a"
      image_name = "cirros"
      flavor_id = "1"
      admin_pass = "hush-pass"
      user_data = var.data
      network { uuid = "${uuid}" }
    }`,
    { TF_LOG: "trace", TF_VAR_data: USER_DATA, OS_KEY: key, OS_CERT: cert },
  );
  // The engine itself quotes a value whose plan differs from it, and upstream's state holds user_data as a hash.
  const output = (await finished).output.replace(/^ +- \.user_data: planned value .*$/gm, "");
  expect(output).toMatch(/POST http\S+servers 400/);
  expect(output.match(/Login to \S+ failed/g).length).toBeGreaterThanOrEqual(3);
  const privateKey = saved().find(({ id }) => id === "a").private_key;
  for (const check of checks) check(output, key.split("\n")[1], privateKey.split("\n")[2]);
});

test("converge prints no secret that the cloud echoes", async () => {
  await buildPackage();
  const server = {
    name: "a",
    image_name: "cirros",
    flavor_id: "1",
    network: [{ uuid }],
    admin_pass: "hush-pass",
    user_data: USER_DATA,
  };
  const folder = workspace({
    "stack.ts": `import { server } from "stackwright"; export default (s) => { s.add(server, ${JSON.stringify(server)}); };`,
  });
  for (const [path, env] of [
    [/servers$/, {}],
    [/tokens$/, { OS_PASSWORD: "hush-login" }],
    [/tokens$/, CREDENTIAL],
  ]) {
    const check = echoing({ path });
    const { stdout, stderr } = await converge(folder, ["stack.ts", "--yes", "--json"], { TF_LOG: "trace", ...env });
    check(stdout + stderr);
  }
});
