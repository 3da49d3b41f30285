import { describe, expect, onTestFinished, test, vi } from "vitest";
import { PASSWORD, reply, reset, scriptedCloud, serve, stall } from "../../../test/support/scripted-cloud.ts";
import { createIdentity } from "../../provider/wire/certificate.ts";

const GET = { service: "network", method: "GET", path: ["ports"] } as const;
const granted = reply(200, { access_token: "access-1", id_token: "id-1" });
const form = ({ body }) => Object.fromEntries(new URLSearchParams(body));
const BASIC = btoa("ci:s3cret&more");

async function federation(tls = undefined) {
  const cloud = await scriptedCloud(tls);
  const idp = await serve(tls);
  idp.script(granted);
  const open = (variables = {}, args = {}, options = {}) => {
    const env = {
      OS_AUTH_TYPE: "v3oidcclientcredentials",
      OS_IDENTITY_PROVIDER: "corp sso",
      OS_PROTOCOL: "openid",
      OS_CLIENT_ID: "ci",
      OS_CLIENT_SECRET: "s3cret&more",
      OS_ACCESS_TOKEN_ENDPOINT: `${idp.url}/token`,
      OS_PASSWORD: PASSWORD,
      ...variables,
    };
    return cloud.open({ password: undefined, ...args }, { env, ...options });
  };
  const failure = async (...args) => (await (await open(...args)).identity().catch((error) => error)).message;
  const discovery = { OS_ACCESS_TOKEN_ENDPOINT: "", OS_DISCOVERY_ENDPOINT: `${idp.url}/.well-known/x` };
  return { ...cloud, idp, open, failure, discovery };
}

describe("OpenID Connect", () => {
  const user = { grant_type: "password", username: "ada", password: PASSWORD, client_id: "ci" };
  test.each([
    [{}, { grant_type: "client_credentials" }, `Basic ${BASIC}`, "access-1"],
    [{ OS_AUTH_TYPE: "v3oidcpassword" }, user, `Basic ${BASIC}`, "access-1"],
    [
      {
        OS_AUTH_TYPE: "v3oidcpassword",
        OS_CLIENT_SECRET: "",
        OS_OPENID_SCOPE: "openid",
        OS_ACCESS_TOKEN_TYPE: "id_token",
      },
      { ...user, scope: "openid" },
      undefined,
      "id-1",
    ],
    [
      { OS_AUTH_TYPE: "v3oidcpassword", OS_IDP_OTP_KEY: "totp", OS_PASSCODE: "012345" },
      { ...user, totp: "012345" },
      `Basic ${BASIC}`,
      "access-1",
    ],
  ])("with %j", async (variables, sent, authorization, bearer) => {
    const { open, idp, keystone, api } = await federation();
    await (await open(variables)).request(GET);
    expect(idp.seen.map(form)).toEqual([{ scope: "openid profile", ...sent }]);
    expect(idp.seen[0].headers.authorization).toBe(authorization);
    expect(keystone.seen[0]).toMatchObject({
      method: "POST",
      url: "/v3/OS-FEDERATION/identity_providers/corp%20sso/protocols/openid/auth",
      headers: { authorization: `Bearer ${bearer}` },
    });
    expect(JSON.parse(keystone.seen[1].body).auth).toEqual({
      identity: { methods: ["token"], token: { id: "token-1" } },
      scope: { project: { name: "web", domain: { id: "default" } } },
    });
    expect(api.seen[0].headers["x-auth-token"]).toBe("token-2");
    expect(JSON.stringify(keystone.seen)).not.toMatch(/s3cret|horse/);
  });

  test("an access token goes straight to Keystone, and without a project nothing is scoped", async () => {
    const { open, idp, keystone } = await federation();
    const variables = { OS_AUTH_TYPE: "v3oidcaccesstoken", OS_ACCESS_TOKEN: "mine\n" };
    expect((await (await open(variables, { tenant_name: "" })).identity()).token).toBe("token-1");
    expect(keystone.seen).toMatchObject([{ headers: { authorization: "Bearer mine" } }]);
    expect(idp.seen).toEqual([]);
  });

  test("a password in the block goes to the identity provider, unless the block has its own user", async () => {
    const { open, idp, keystone } = await federation();
    const variables = { OS_AUTH_TYPE: "v3oidcpassword", OS_USERNAME: "sso" };
    await (await open(variables, { user_name: "", password: "for-sso" })).identity();
    await (await open(variables, { password: "local" })).identity();
    expect(idp.seen.map(form)).toMatchObject([{ username: "sso", password: "for-sso" }]);
    expect(JSON.stringify(keystone.seen)).not.toContain("for-sso");
    expect(keystone.seen.at(-1).body).toContain('"local"');
  });

  test("finds the token endpoint in the discovery document", async () => {
    const { open, idp, discovery } = await federation();
    idp.script(reply(302, "", { location: "/moved" }), reply(200, { token_endpoint: `${idp.url}/found` }), granted);
    await (await open(discovery)).identity();
    expect(idp.seen.map(({ url }) => url)).toEqual(["/.well-known/x", "/moved", "/found"]);
    expect(idp.seen[0].headers.authorization).toBeUndefined();
  });

  test.each([
    [{}, "no token_endpoint"],
    [{ token_endpoint: "http://127.0.0.1", grant_types_supported: ["implicit"] }, '"client_credentials" is not among'],
    ["<html>", "not OAuth's JSON (text/html)"],
  ])("the discovery document %j is refused", async (document, words) => {
    const { failure, idp, discovery } = await federation();
    idp.script(reply(200, document));
    expect(await failure(discovery)).toContain(words);
    expect(idp.seen.every(({ method }) => method === "GET")).toBe(true);
  });

  test("renews through the identity provider, which never sees Keystone's token", async () => {
    vi.useFakeTimers({ toFake: ["Date"] });
    onTestFinished(() => void vi.useRealTimers());
    const { open, idp, api } = await federation();
    const connection = await open();
    await connection.request(GET);
    vi.setSystemTime(Date.now() + 59 * 60_000);
    await connection.request(GET);
    expect(api.seen.map(({ headers }) => headers["x-auth-token"])).toEqual(["token-2", "token-4"]);
    expect(idp.seen).toHaveLength(2);
    expect(JSON.stringify(idp.seen)).not.toContain("token-");
  });

  test("the identity provider is verified, and gets no client certificate", async () => {
    const [{ cert, key }, client] = [createIdentity(), createIdentity()];
    const tls = { cert, key, ca: client.cert, requestCert: true, rejectUnauthorized: false };
    const { open, failure, idp, keystone } = await federation(tls);
    expect(await failure()).toMatch(/At the identity provider.*self.signed/);
    const certified = [];
    for (const { server } of [idp, keystone]) server.on("request", ({ socket }) => certified.push(socket.authorized));
    await (await open({}, { cacert_file: cert, cert: client.cert, key: client.key })).identity();
    expect(certified).toEqual([false, true, true]);
  });

  test("credentials follow no redirect to another host, nor a discovery document down to HTTP", async () => {
    const { cert, key } = createIdentity();
    const { failure, idp, discovery } = await federation({ cert, key });
    const other = await serve();
    idp.script(reply(307, "", { location: other.url }));
    expect(await failure({}, { cacert_file: cert })).toContain("was not followed");
    idp.script(reply(200, { token_endpoint: other.url }));
    expect(await failure(discovery, { cacert_file: cert })).toContain("is not HTTPS");
    expect(other.seen).toEqual([]);
  });

  test("rides out passing failures", async () => {
    const { open, idp } = await federation();
    idp.script(reset, reply(503), reply(429), stall, reply(200, "<html>"), granted);
    await (await open({}, {}, { stallMs: 200 })).identity();
    expect(idp.seen).toHaveLength(6);
  });

  test("a refusal names the cause without a secret, and is not repeated", async () => {
    const { open, idp, log } = await federation();
    idp.script((response, request) => {
      const error_description = `Bad user: ${request.body} ${request.headers.authorization} s3cret&more`;
      reply(400, { error: "invalid_grant", error_description })(response, request);
    });
    const connection = await open({ OS_AUTH_TYPE: "v3oidcpassword" });
    const { message } = await connection.identity().catch((error) => error);
    expect(message).toMatch(/At the identity provider, POST .*\/token: 400 Bad Request: invalid_grant: Bad user/);
    expect(message).toContain('client "ci" from OS_CLIENT_ID');
    expect(message + log).not.toMatch(new RegExp(`horse|s3cret|${BASIC}`));
    await new Promise((resolve) => setTimeout(resolve, 100));
    await expect(connection.identity()).rejects.toThrow(message);
    expect(idp.seen).toHaveLength(1);
  });

  test.each([
    [reply(401, "<html>access-1</html>"), "did not accept the identity provider's token (status 401)"],
    [reply(302, "", { location: "/sign-in?t=access-1" }), "did not accept the identity provider's token (status 302)"],
    [reply(404, { error: { code: 404, message: "No such provider for access-1" } }), "No such provider for ***"],
  ])("the cloud's refusal of the access token is explained: case %#", async (responder, words) => {
    const { failure, keystone, log } = await federation();
    keystone.script(responder);
    const message = await failure();
    expect(message).toContain(words);
    expect(message + log).not.toContain("access-1");
  });

  test("a reply without the wanted token says what it has", async () => {
    const { failure, idp } = await federation();
    idp.script(reply(200, { access_token: "access-1" }));
    expect(await failure({ OS_ACCESS_TOKEN_TYPE: "id_token" })).toContain('no usable "id_token". It has access_token:');
  });

  test.each([
    [{ OS_ACCESS_TOKEN_ENDPOINT: "" }, "discovery_endpoint or access_token_endpoint"],
    [{ OS_ACCESS_TOKEN_ENDPOINT: "sso/token" }, /https:.* OS_ACCESS_TOKEN_ENDPOINT/],
    [{ OS_PROTOCOL: "" }, "without protocol in clouds.yaml, or OS_PROTOCOL"],
    [{ OS_AUTH_TYPE: "v3oidcaccesstoken", OS_ACCESS_TOKEN: "a\nb" }, "line breaks, in OS_ACCESS_TOKEN"],
  ])("%j is refused before any request", async (variables, words) => {
    await expect((await federation()).open(variables)).rejects.toThrow(words);
  });
});
