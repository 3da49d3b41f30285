import { describe, expect, onTestFinished, test, vi } from "vitest";
import { PASSWORD, reply, reset, scriptedCloud } from "../../../test/support/scripted-cloud.ts";
import { ApiError } from "../errors.ts";

const GET = { service: "network", method: "GET", path: ["ports"] } as const;
const refusal = (code) => reply(code, { error: { code, title: "No", message: "Not you." } });
const many = (connection) => Promise.all(Array.from({ length: 12 }, () => connection.request(GET)));
const inDefault = (name) => ({ name, domain: { id: "default" } });
const noPassword = { password: undefined };

describe("login", () => {
  test.each([
    [{}, { password: { user: { ...inDefault("ada"), password: PASSWORD } } }, { project: inDefault("web") }],
    [
      { user_id: "u", tenant_id: "p" },
      { password: { user: { id: "u", password: PASSWORD } } },
      { project: { id: "p" } },
    ],
    [{ token: "t", tenant_name: "", system_scope: true }, { token: { id: "t" } }, { system: { all: true } }],
    [{ token: "t", tenant_name: "", domain_name: "d" }, { token: { id: "t" } }, { domain: { name: "d" } }],
    [
      { ...noPassword, application_credential_id: "a", application_credential_secret: "s" },
      { application_credential: { id: "a", secret: "s" } },
      undefined,
    ],
    [
      { ...noPassword, application_credential_name: "a", application_credential_secret: "s" },
      { application_credential: { name: "a", secret: "s", user: inDefault("ada") } },
      undefined,
    ],
  ])("with %j", async (args, proof, scope) => {
    const { open, keystone } = await scriptedCloud();
    const connection = await open(args);
    expect(keystone.seen).toEqual([]);
    expect(await connection.identity()).toMatchObject({ userId: "u1", projectId: "p1", token: "token-1" });
    expect(keystone.seen[0].url).toBe("/v3/auth/tokens");
    expect(JSON.parse(keystone.seen[0].body).auth).toEqual({
      identity: { methods: Object.keys(proof), ...proof },
      scope,
    });
  });

  test("a token without a scope is used as it is", async () => {
    const { open, keystone, api } = await scriptedCloud();
    await (await open({ token: "mine", tenant_name: undefined })).request(GET);
    expect(keystone.seen).toMatchObject([{ method: "GET", headers: { "x-subject-token": "mine" } }]);
    expect(api.seen[0].headers["x-auth-token"]).toBe("mine");
  });

  test("a refusal names user, domain, project and URL, and is not repeated", async () => {
    const { open, keystone } = await scriptedCloud();
    keystone.script(refusal(401));
    const connection = await open({}, { env: { OS_USER_DOMAIN_NAME: "corp" } });
    const { message } = await many(connection).catch((error) => error);
    for (const part of [keystone.url, '"ada"', '"corp" from OS_USER_DOMAIN_NAME', 'project "web"', "Not you"]) {
      expect(message).toContain(part);
    }
    expect(message).not.toContain(PASSWORD);
    await expect(connection.request(GET)).rejects.toThrow(message);
    expect(keystone.seen).toHaveLength(1);
  });

  test.each([
    [refusal(404), "404"],
    [reply(200, "<html>Dashboard</html>"), "not valid JSON"],
    [reply(201, { token: { user: {} } }, { "x-subject-token": "t" }), "token.expires_at"],
  ])("a bad reply is a failed login, never a missing object: case %#", async (responder, words) => {
    const { open, keystone } = await scriptedCloud();
    keystone.script(responder);
    const error = await (await open()).request(GET).catch((error) => error);
    expect(error).not.toBeInstanceOf(ApiError);
    expect(error.message).toContain(words);
  });

  test("rides out passing failures", async () => {
    const { open, keystone, issue } = await scriptedCloud();
    keystone.script(reset, reply(502), issue);
    await open({ delayed_auth: false });
    expect(keystone.seen).toHaveLength(3);
  });
});

describe("renewal", () => {
  test("happens once for all refused requests", async () => {
    const { open, keystone, api } = await scriptedCloud();
    api.script((response, request) =>
      (request.headers["x-auth-token"] === "token-1" ? refusal(401) : reply(200, {}))(response, request),
    );
    await many(await open());
    expect(keystone.seen).toHaveLength(2);
  });

  test("outlasts the second in which Keystone revokes a user's tokens", async () => {
    const { open, keystone, api, issue } = await scriptedCloud();
    const secondOf = [];
    keystone.script((response, request) => {
      secondOf.push(Math.floor(Date.now() / 1000));
      issue(response, request);
    });
    api.script((response, request) =>
      (secondOf.at(-1) > secondOf[0] ? reply(200, {}) : refusal(401))(response, request),
    );
    await expect((await open({}, { backoffMs: undefined })).request(GET)).resolves.toMatchObject({ status: 200 });
  });

  test.each([
    [true, 2],
    [false, 1],
  ])("with allow_reauth = %s a steady 401 takes %i logins", async (allow_reauth, logins) => {
    const { open, keystone, api } = await scriptedCloud();
    api.script(refusal(401));
    await expect((await open({ allow_reauth })).request(GET)).rejects.toMatchObject({ status: 401 });
    expect(keystone.seen).toHaveLength(logins);
  });

  test("comes before expiry, and a good token outlives a failed renewal", async () => {
    vi.useFakeTimers({ toFake: ["Date"] });
    onTestFinished(() => void vi.useRealTimers());
    const { open, keystone } = await scriptedCloud();
    const connection = await open({ delayed_auth: false });
    const tokenAfter = async (minutes) => {
      vi.setSystemTime(Date.now() + minutes * 60_000);
      return (await connection.identity()).token;
    };
    expect(await tokenAfter(57)).toBe("token-1");
    expect(await tokenAfter(2)).toBe("token-2");
    keystone.script(refusal(401));
    expect(await tokenAfter(59)).toBe("token-2");
    await expect(tokenAfter(2)).rejects.toThrow("Login to");
  });
});

describe("the catalog", () => {
  const at = "https://cloud.example";
  async function withCatalog(catalog, args = {}, env = {}) {
    const cloud = await scriptedCloud();
    cloud.catalog = catalog;
    return cloud.open(args, { env });
  }

  test.each([
    ["network", [["network", `${at}:9696/`]], ":9696/v2.0"],
    ["network", [["network", `${at}/v2.0/`]], "/v2.0"],
    ["network", [["network", `${at}/v1/net`]], "/v1/net/v2.0"],
    ["identity", [["identity", `${at}/identity/v2.0`]], "/identity/v3"],
    ["compute", [["compute", `${at}/v2.1/p1`]], "/v2.1/p1"],
    [
      "volume",
      [
        ["volume", `${at}/v1/p1`],
        ["block-storage", `${at}/volume`],
      ],
      "/volume/v3",
    ],
    [
      "share",
      [
        ["share", `${at}/v1/p1`],
        ["sharev2", `${at}/v2`],
      ],
      "/v2",
    ],
    [
      "share",
      [
        ["sharev2", `${at}/v2`],
        ["share", `${at}/v1/p1`],
      ],
      "/v2",
    ],
  ])("gives %s its versioned base: case %#", async (service, catalog, base) => {
    expect(await (await withCatalog(catalog)).endpoint(service)).toBe(at + base);
  });

  test("is searched by region and interface, and a miss says what there is", async () => {
    const catalog = [
      ["network", `${at}/1`, "one"],
      ["network", `${at}/2`, "two"],
      ["network", `${at}/2i`, "two", "internal"],
    ];
    const connection = await withCatalog(catalog, { region: "two" }, { OS_INTERFACE: "internalURL" });
    expect(await connection.endpoint("network")).toBe(`${at}/2i/v2.0`);
    expect([await connection.offers("network"), await connection.offers("dns")]).toEqual([true, false]);
    await expect(connection.endpoint("network", "one")).rejects.toThrow(
      /no internal network endpoint .* region "one".*public in "one", public in "two", internal in "two"/,
    );
  });

  test("yields to overrides", async () => {
    const endpoint_overrides = { network: `${at}/net/`, volumev3: "evs", volumev2: `${at}/v2/p1` };
    const env = { OS_IMAGE_ENDPOINT_OVERRIDE: `${at}/img`, OS_COMPUTE_ENDPOINT_OVERRIDE: `${at}/v2.1/%(project_id)s` };
    const connection = await withCatalog([["evs", `${at}/v3/p1`]], { endpoint_overrides }, env);
    const bases = await Promise.all(["network", "volume", "image", "compute"].map((name) => connection.endpoint(name)));
    expect(bases).toEqual([`${at}/net`, `${at}/v3/p1`, `${at}/img/v2`, `${at}/v2.1/p1`]);
  });
});
