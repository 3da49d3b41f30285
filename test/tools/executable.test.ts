import { once } from "node:events";
import { createServer } from "node:https";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { withEngine } from "../../scripts/rig/engine.ts";
import { cleanEnvironment } from "../../src/engine-cli/environment.ts";
import { createIdentity } from "../../src/provider/wire/certificate.ts";
import { providerFolder } from "../support/programs.ts";
import { workspace } from "./workspace.ts";

const CONFIGURATION = `resource "openstack_networking_floatingip_v2" "a" {}
data "openstack_networking_secgroup_v2" "a" { name = "a" }`;

async function planErrors(env) {
  const executable = join(await providerFolder(), "terraform-provider-openstack");
  const { errors } = await withEngine(executable, CONFIGURATION, (engine) => engine.run("plan", env));
  return errors.map(({ text }) => text);
}

test.each([
  ["NODE_EXTRA_CA_CERTS", true, ""],
  ["SSL_CERT_FILE", true, "--use-bundled-ca"],
  ["UNRELATED", false, ""],
])("the executable heeds OS_POOL_NAME, and its trust in %s is %s", async (variable, trusted, NODE_OPTIONS) => {
  const { key, cert } = createIdentity();
  const paths = [];
  const server = createServer({ key, cert }, ({ url }, reply) => {
    paths.push(url);
    reply.writeHead(401).end();
  });
  onTestFinished(() => void server.close());
  await once(server.listen(0, "localhost"), "listening");
  const env = {
    ...cleanEnvironment(),
    NODE_OPTIONS,
    [variable]: join(workspace({ "ca.pem": cert }), "ca.pem"),
    OS_AUTH_URL: `https://localhost:${server.address().port}/v3`,
    OS_APPLICATION_CREDENTIAL_ID: "a",
    OS_APPLICATION_CREDENTIAL_SECRET: "hunter2",
    OS_POOL_NAME: "public",
  };
  expect(await planErrors(env)).toEqual([expect.stringMatching(trusted ? /401/ : /cacert_file/)]);
  expect(paths.includes("/v3/auth/tokens")).toBe(trusted);
});

test.each([
  [{ PATH: "/nowhere" }, "needs node on PATH"],
  [{ TF_DISABLE_PLUGIN_TLS: "1" }, "Unset TF_DISABLE_PLUGIN_TLS"],
])("with %o the engine shows why the provider does not start", async (env, cause) => {
  expect((await planErrors({ ...cleanEnvironment(), ...env })).join()).toContain(cause);
});
