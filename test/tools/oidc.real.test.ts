// Logins through a real OpenID provider, Apache's OIDC module and Keystone's federation.
import { readFileSync } from "node:fs";
import { Agent, request } from "undici";
import { expect, test } from "vitest";
import { driver } from "../support/driver.ts";
import { setUp } from "../support/real.ts";

/** Keystone's web server and the provider are at fixed places beside the profile's HAProxy. */
async function federation(context) {
  const { cloud } = await setUp(context, ["oidc"]);
  const { OS_AUTH_URL, OS_CACERT } = cloud.env();
  const { origin, port } = new URL(OS_AUTH_URL);
  const login = {
    OS_AUTH_URL: `http://127.0.0.1:${Number(port) - 2}/v3`,
    OS_USERNAME: undefined,
    OS_PASSWORD: undefined,
    OS_IDENTITY_PROVIDER: "devcloud",
    OS_PROTOCOL: "openid",
  };
  async function works(env) {
    const run = await driver({ env: { ...login, ...env } });
    const scope = await run.data("identity_auth_scope_v3", { name: "me" });
    expect(scope).toMatchObject({ user_name: "pipeline", project_name: "demo" });
    await (await run.create("networking_network_v2", {})).destroy();
  }
  return { works, issuer: `${origin}/oidc`, ca: readFileSync(OS_CACERT) };
}

test("a client logs in with its credentials", async (context) => {
  const { works, issuer } = await federation(context);
  await works({
    OS_AUTH_TYPE: "v3oidcclientcredentials",
    OS_DISCOVERY_ENDPOINT: `${issuer}/.well-known/openid-configuration`,
    OS_CLIENT_ID: "pipeline",
    OS_CLIENT_SECRET: "devcloud",
  });
});

test("an access token logs in", async (context) => {
  const { works, issuer, ca } = await federation(context);
  const reply = await request(`${issuer}/token`, {
    dispatcher: new Agent({ connect: { ca } }),
    method: "POST",
    headers: {
      authorization: `Basic ${btoa("pipeline:devcloud")}`,
      "content-type": "application/x-www-form-urlencoded",
    },
    body: "grant_type=client_credentials",
  });
  await works({ OS_AUTH_TYPE: "v3oidcaccesstoken", OS_ACCESS_TOKEN: (await reply.body.json()).access_token });
});
