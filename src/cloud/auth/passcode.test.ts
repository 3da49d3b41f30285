import { describe, expect, onTestFinished, test, vi } from "vitest";
import { PASSWORD, reply, scriptedCloud } from "../../../test/support/scripted-cloud.ts";

const GET = { service: "network", method: "GET", path: ["ports"] } as const;
const MULTI = { OS_AUTH_TYPE: "v3multifactor", OS_AUTH_METHODS: "v3password,v3totp", OS_PASSCODE: "012 345" };
const ada = { name: "ada", domain: { id: "default" } };
const password = { user: { ...ada, password: PASSWORD } };
const totp = { user: { ...ada, passcode: "012345" } };
const refusal = reply(401, { error: { code: 401, message: "Not with 012345." } });
const receipt = reply(401, { receipt: { methods: ["password"] }, required_auth_methods: [["password", "totp"]] });

async function secured() {
  const cloud = await scriptedCloud();
  const open = (env) => cloud.open({ password: undefined }, { env: { OS_PASSWORD: PASSWORD, ...env } });
  return { ...cloud, open, proofs: () => cloud.keystone.seen.map(({ body }) => JSON.parse(body).auth.identity) };
}

describe("a passcode", () => {
  test.each([
    [MULTI, { password, totp }],
    [{ ...MULTI, OS_AUTH_TYPE: "v3totp" }, { totp }],
    [{ ...MULTI, OS_PASSCODE: "", OS_TOKEN: "earlier" }, { token: { id: "earlier" } }],
  ])("with %j", async (env, proof) => {
    const { open, proofs } = await secured();
    await (await open(env)).identity();
    expect(proofs()).toEqual([{ methods: Object.keys(proof), ...proof }]);
  });

  test("is used at once, before it can expire", async () => {
    const { open, keystone } = await secured();
    await open(MULTI);
    await expect.poll(() => keystone.seen.length).toBe(1);
  });

  test("joins the block's password when Keystone asks for it", async () => {
    const { open, keystone, issue } = await scriptedCloud();
    keystone.script(receipt, issue);
    await (await open({}, { env: { OS_PASSCODE: "012345" } })).identity();
    expect(JSON.parse(keystone.seen[1].body).auth.identity).toEqual({ methods: ["password", "totp"], password, totp });
  });

  test("is asked for by name when it is missing", async () => {
    const { open, keystone } = await secured();
    keystone.script(receipt);
    await expect((await open({})).identity()).rejects.toThrow(/must log in with password and totp.*OS_PASSCODE/s);
  });

  test("that is refused is neither shown nor sent again", async () => {
    const { open, keystone, log } = await secured();
    keystone.script(refusal);
    const connection = await open(MULTI);
    const { message } = await connection.identity().catch((error) => error);
    expect(message).toMatch(/passcode from OS_PASSCODE.*lasts about a minute/s);
    expect(message + log).not.toContain("012345");
    await expect(connection.request(GET)).rejects.toThrow(message);
    expect(keystone.seen).toHaveLength(1);
  });

  test("gives one token, which outlives a service's refusal and is used to its end", async () => {
    vi.useFakeTimers({ toFake: ["Date"] });
    onTestFinished(() => void vi.useRealTimers());
    const { open, keystone, api } = await secured();
    const connection = await open(MULTI);
    api.script(refusal);
    await expect(connection.request(GET)).rejects.toMatchObject({ status: 401 });
    api.script(reply(200, {}));
    vi.setSystemTime(Date.now() + 59 * 60_000);
    await connection.request(GET);
    vi.setSystemTime(Date.now() + 2 * 60_000);
    await expect(connection.request(GET)).rejects.toThrow("The token has expired, and its passcode");
    expect(keystone.seen).toHaveLength(1);
  });

  test.each([
    [{ OS_PASSCODE: "12345" }, "six digits, with any leading zeros, in OS_PASSCODE"],
    [{ OS_PASSCODE: "" }, "without a passcode in OS_PASSCODE"],
    [{ OS_AUTH_METHODS: "" }, "without auth_methods"],
    [{ OS_AUTH_METHODS: "v3password,sms" }, 'v3totp in OS_AUTH_METHODS, not "v3password,sms"'],
  ])("%j is refused before any request", async (env, words) => {
    await expect((await secured()).open({ ...MULTI, ...env })).rejects.toThrow(words);
  });
});
