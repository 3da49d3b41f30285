import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { prepareLogin } from "../auth/methods.ts";
import { resolveSettings } from "./settings.ts";

const CLOUDS = `clouds:
  a:
    region_name: one
    auth:
      auth_url: https://a.example:5000
      username: ada
      password: secret-a
      project_name: web
  b:
    auth: {auth_url: "https://b.example/identity/v3/", username: bob, project_id: 0123}
`;
const OPENRC = { OS_AUTH_URL: "https://c.example/v3", OS_USERNAME: "cy", OS_PASSWORD: "secret-c", OS_PROJECT_ID: "pc" };

/** What would be sent, and where; nothing is. */
async function resolve(args, env = {}, files = { "clouds.yaml": CLOUDS }) {
  const cwd = mkdtempSync(join(tmpdir(), "settings-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  for (const [name, content] of Object.entries({ ".config/openstack/secure.yml": "", ...files })) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), content);
  }
  const warnings = [];
  const log = (level, message) => level === "warn" && warnings.push(message);
  const settings = await resolveSettings(args, { env: { HOME: cwd, ...env }, cwd }, log);
  const { identity, scope } = (await prepareLogin(settings.credentials).run(async (request) => request)).body.auth;
  const { name, password, domain } = identity.password?.user ?? {};
  const login = [settings.credentials.authUrl.value, name, password, scope?.project?.id ?? scope?.project?.name];
  return { ...settings, login, scope, domain, identity, warnings };
}

const A = ["https://a.example:5000/v3", "ada", "secret-a", "web"];
const C = ["https://c.example/v3", "cy", "secret-c", "pc"];
const withEntry = (more) => ({ "clouds.yaml": CLOUDS.replace("    region_name: one\n", `    ${more}\n`) });

describe("sources", () => {
  const full = { auth_url: C[0], user_name: "cy", password: "secret-c", tenant_id: "pc" };
  test.each([
    ["an openrc", {}, OPENRC, C],
    ["an openrc saved on Windows", {}, { ...OPENRC, OS_PASSWORD: "secret-c\r" }, C],
    ["empty arguments", { password: "", cloud: "" }, OPENRC, C],
    ["OS_CLOUD", {}, { OS_CLOUD: "a" }, A],
    ["the block's cloud over OS_CLOUD", { cloud: "a" }, { OS_CLOUD: "b" }, A],
    ["the block's cloud over another openrc", { cloud: "a" }, OPENRC, A],
    ["OS_CLOUD over another openrc", {}, { ...OPENRC, OS_CLOUD: "a" }, A],
    ["the block's cloud over an exported project", { cloud: "a" }, { OS_PROJECT_ID: "x" }, A],
    ["the block's project over the entry's", { cloud: "a", tenant_name: "db" }, {}, A.with(3, "db")],
    ["the block's project name over an exported id", { tenant_name: "db" }, OPENRC, C.with(3, "db")],
    ["a full block over OS_CLOUD", full, { OS_CLOUD: "a" }, C],
    ["a full block with a stale OS_CLOUD", full, { OS_CLOUD: "gone" }, C],
    ["the block's password over an exported token", full, { OS_TOKEN: "t" }, C],
    [
      "an exported password",
      { cloud: "b" },
      { OS_PASSWORD: "p" },
      ["https://b.example/identity/v3", "bob", "p", "0123"],
    ],
  ])("%s", async (_, args, env, login) => {
    expect((await resolve(args, env)).login).toEqual(login);
  });

  test("an exported project does not re-point OS_CLOUD", async () => {
    expect((await resolve({}, { OS_CLOUD: "a", OS_PROJECT_NAME: "db" })).login).toEqual(A);
  });

  test.each([
    [{ cloud: "b" }, OPENRC],
    [{ cloud: "b" }, { OS_CLOUD: "a", OS_PASSWORD: "for-a" }],
    [{ auth_url: "https://b.example", user_name: "bob" }, OPENRC],
    [{ auth_url: "https://b.example" }, { OS_CLOUD: "a" }],
  ])("one cloud's credentials never go to another: %j", async (args, env) => {
    await expect(resolve(args, env)).rejects.toThrow(/were not used, because .* names another host/);
  });

  test("another cloud's openrc does not turn verification off", async () => {
    expect((await resolve({ cloud: "a" }, { ...OPENRC, OS_INSECURE: "true" })).tls.verify).toBe(true);
  });

  test("domains and scopes", async () => {
    expect(await resolve({ domain_name: "d", tenant_name: "p" }, OPENRC)).toMatchObject({
      domain: { name: "d" },
      scope: { project: { name: "p", domain: { name: "d" } } },
    });
    expect((await resolve({}, { ...OPENRC, OS_DEFAULT_DOMAIN: "x" })).domain).toEqual({ id: "x" });
    expect((await resolve({}, { ...OPENRC, OS_TRUST_ID: "t" })).scope).toEqual({ "OS-TRUST:trust": { id: "t" } });
    expect((await resolve({ system_scope: true }, OPENRC)).scope).toEqual({ system: { all: true } });
    const env = { ...OPENRC, OS_PROJECT_ID: "", OS_SYSTEM_SCOPE: "all" };
    expect((await resolve({}, env)).scope).toEqual({ system: { all: true } });
  });

  test.each([
    [{}, {}, "No cloud is configured"],
    [{ cloud: "z" }, {}, /"z", named by the provider argument cloud.*has "a", "b"/],
    [{ cloud: "a", clouds_file: "none.yaml" }, {}, /none.yaml that the provider argument clouds_file/],
    [{ cloud: "a", clouds_file: CLOUDS }, {}, /^Cannot read the file that the provider argument clouds_file/],
    [{ clouds_file: "clouds.yaml" }, OPENRC, "set cloud or OS_CLOUD"],
    [{ swauth: true }, OPENRC, "Swift's own login"],
    [{ auth_url: "https://c.example/v2.0/" }, OPENRC, "Identity v2"],
    [{}, { ...OPENRC, OS_AUTH_TYPE: "v2password" }, "Identity v2"],
    [{}, { OS_AUTH_URL: C[0], OS_AUTH_TYPE: "v3samlpassword" }, '"v3samlpassword" in OS_AUTH_TYPE is not supported'],
    [{ auth_url: "c.example:5000" }, {}, /https:\/\/ .* auth_url/],
    [{ endpoint_type: "outer" }, OPENRC, "endpoint_type"],
    [{ endpoint_overrides: { network: "c.example/v2.0" } }, OPENRC, 'endpoint_overrides["network"]'],
    [{ max_retries: -1 }, OPENRC, "max_retries"],
    [{}, { ...OPENRC, OS_INSECURE: "maybe" }, "OS_INSECURE"],
    [{}, { ...OPENRC, OS_CACERT: "~/none.pem" }, /none.pem that OS_CACERT/],
    [{ cacert_file: "clouds.yaml" }, OPENRC, "a CA certificate in PEM form"],
  ])("%j %j is refused", async (args, env, message) => {
    await expect(resolve(args, env)).rejects.toThrow(message);
  });
});

describe("clouds.yaml", () => {
  test.each([
    ["a BOM and CRLF", `\ufeff${CLOUDS.replaceAll("\n", "\r\n")}`],
    ["old key names", CLOUDS.replace("project_name", "tenant-name")],
    ["a repeated key", CLOUDS.replace("      password", "      password: old\n      password")],
    ["a null", CLOUDS.replace("      password", "      project_id: null\n      password")],
    ["anchors", `base: &base {username: ada, password: old}\n${CLOUDS.replace("username: ada", "<<: *base")}`],
  ])("with %s", async (_, content) => {
    expect((await resolve({ cloud: "a" }, {}, { "clouds.yaml": content })).login).toEqual(A);
  });

  test.each(["007", "1e5", "12345678901234567890", "yes", "1.10"])(
    "keeps the password %s as typed",
    async (password) => {
      const files = { "clouds.yaml": CLOUDS.replace("secret-a", password) };
      expect((await resolve({ cloud: "a" }, {}, files)).login[2]).toBe(password);
    },
  );

  test.each([
    ['verify: "false"', false],
    ["verify: no", false],
    ["insecure: True", false],
    ["verify: true", true],
  ])("%s", async (line, verify) => {
    expect((await resolve({ cloud: "a" }, {}, withEntry(line))).tls.verify).toBe(verify);
    expect((await resolve({ cloud: "a", insecure: false }, {}, withEntry(line))).tls.verify).toBe(true);
  });

  test.each(["*hunter2", "!hunter2", "{hunter2}", '"hunter2\\q"', "@hunter2", "hunter2: x", "[hunter2]"])(
    "names the line of the broken value %s without showing it",
    async (password) => {
      const files = { "clouds.yaml": CLOUDS.replace("secret-a", password) };
      const { message } = await resolve({ cloud: "a" }, {}, files).catch((error) => error);
      expect(message).toContain("clouds.yaml, line 7");
      expect(message).not.toContain("hunter2");
    },
  );

  test("is refused past its size limit, or in another encoding", async () => {
    await expect(resolve({ cloud: "a" }, {}, { "clouds.yaml": "#".repeat(3e6) })).rejects.toThrow("2 MiB");
    const utf16 = Buffer.from(`\ufeff${CLOUDS}`, "utf16le");
    await expect(resolve({ cloud: "a" }, {}, { "clouds.yaml": utf16 })).rejects.toThrow("not UTF-8");
  });

  test("is merged with its profile, secure.yaml and the chosen region", async () => {
    const files = {
      "named.yaml": `clouds:
  a:
    profile: vendor
    auth: {username: ada, password: old, project_name: web}
    regions: [one, {name: two, values: {auth: {auth_url: "https://other.example"}}}]`,
      "clouds.yaml": CLOUDS,
      "clouds-public.yaml":
        'public-clouds: {vendor: {interface: admin, auth: {auth_url: "https://{region_name}.example"}}}',
      ".config/openstack/secure.yaml": "clouds: {a: {auth: {password: new}}}",
    };
    const env = { OS_CLIENT_CONFIG_FILE: "named.yaml" };
    const first = await resolve({ cloud: "a" }, env, files);
    expect(first).toMatchObject({ region: "one", login: ["https://one.example/v3", "ada", "new", "web"] });
    expect(first.route("network").interface).toBe("admin");
    expect((await resolve({ cloud: "a", region: "two" }, env, files)).login[0]).toBe("https://other.example/v3");
  });

  test("is the one that clouds_file names, with no secure.yaml but its own", async () => {
    const files = {
      "clouds.yaml": "clouds: [",
      "team/prod.yaml": CLOUDS,
      ".config/openstack/secure.yaml": "clouds: {a: {auth: {password: for-another-cloud}}}",
    };
    const env = { OS_CLIENT_CONFIG_FILE: "clouds.yaml", OS_CLOUD: "a" };
    expect((await resolve({ clouds_file: "team/prod.yaml" }, env, files)).login).toEqual(A);
    const beside = { ...files, "team/secure.yaml": "clouds: {a: {auth: {password: new}}}" };
    expect((await resolve({ clouds_file: "~/team/prod.yaml", cloud: "a" }, env, beside)).login).toEqual(
      A.with(2, "new"),
    );
  });

  test.each(["[v3password, v3totp]", "v3password, v3totp"])("takes the auth_methods %s", async (methods) => {
    const files = withEntry(`auth_type: v3multifactor\n    auth_methods: ${methods}\n    passcode: 001234`);
    const { identity } = await resolve({ cloud: "a" }, {}, files);
    expect(identity).toMatchObject({ methods: ["password", "totp"], totp: { user: { passcode: "001234" } } });
    const fresh = await resolve({ cloud: "a" }, { OS_PASSCODE: "654321" }, files);
    expect(fresh.identity.totp.user.passcode).toBe("654321");
  });

  test("takes the first of regions over region_name, and says so", async () => {
    const files = withEntry("region_name: two\n    regions: [one, two]");
    const warnings = [expect.stringMatching(/"one" from .*, not "two"/)];
    expect(await resolve({ cloud: "a" }, {}, files)).toMatchObject({ region: "one", warnings });
    expect(await resolve({ cloud: "a", region: "two" }, {}, files)).toMatchObject({ region: "two", warnings: [] });
  });

  test("sets the interface per service", async () => {
    const { route } = await resolve(
      { cloud: "a" },
      {},
      withEntry("interface: admin\n    block_storage_interface: internal"),
    );
    expect([route("volume").interface, route("network").interface]).toEqual(["internal", "admin"]);
  });
});

test("a token is used beside an auth type that only another tool can serve", async () => {
  const { identity } = await resolve(
    {},
    { OS_AUTH_URL: C[0], OS_PROJECT_ID: "pc", OS_AUTH_TYPE: "v3fedkerb", OS_TOKEN: "t1" },
  );
  expect(identity).toEqual({ methods: ["token"], token: { id: "t1" } });
});
