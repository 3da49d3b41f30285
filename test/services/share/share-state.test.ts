// No object of Manila's is lost, doubled or replaced without need.
import { describe, expect, test } from "vitest";
import { driver } from "../../support/driver.ts";
import { WITH_RULES } from "../../support/objects/share.ts";
import {
  ACCESS,
  manila,
  networkConfig,
  refusal,
  ruleConfig,
  SERVICE,
  SHARE,
  SHARE_NETWORK,
  shareConfig,
} from "./shares.ts";

const samples = [
  {
    type: SHARE,
    path: "shares",
    passing: { status: "creating" },
    failed: { status: "error" },
    make: () => shareConfig({ metadata: { a: "1" } }),
  },
  {
    type: ACCESS,
    path: "share-access-rules",
    passing: { state: "applying" },
    failed: { state: "error" },
    make: async (d) => ruleConfig((await d.create(SHARE, shareConfig())).id),
  },
  {
    type: SHARE_NETWORK,
    path: "share-networks",
    make: async (d) => ({
      ...(await networkConfig(d)),
      security_service_ids: [(await d.create(SERVICE, { type: "ldap" })).id],
    }),
  },
  { type: SERVICE, path: "security-services", make: () => ({ type: "LDAP", ou: "a", password: "hidden-word" }) },
];

describe.each(samples)("$type", ({ type, path, make, passing, failed }) => {
  const exists = async (id) => (await manila.find(`${path}/${id}`, WITH_RULES)) !== undefined;
  const reads = { service: "sharev2", method: "GET", path: new RegExp(`/${path}/[^/]+$`) };

  async function start() {
    const d = await driver();
    const config = await make(d);
    d.mark();
    return { d, config, it: d.resource(type) };
  }

  async function leavesNothing(it) {
    const { id } = it;
    expect(await exists(id)).toBe(true);
    await it.in(await driver()).destroy();
    expect(await exists(id)).toBe(false);
  }

  test("settles, also when imported or read from state alone", async () => {
    const { d, config, it } = await start();
    await it.apply(config);
    d.mark();
    await it.settles(config);
    await d.open(type, it.state).settles(config);
    await (await d.import(type, type === ACCESS ? `${config.share_id}/${it.id}` : it.id)).settles(config);
    expect(d.writes()).toEqual([]);
    await leavesNothing(it);
  });

  test("deleted from outside, it is planned again and destroy succeeds", async () => {
    const { d, config, it } = await start();
    await it.apply(config);
    const [planning, destroying] = [it.in(d), it.in(d)];
    await it.destroy();
    expect((await planning.plan(config)).action).toBe("create");
    expect((await destroying.tryDestroy({ refresh: false })).errors).toEqual([]);
  });

  test("keeps its id if everything after the first write fails", async () => {
    const { d, config, it } = await start();
    const remove = d.inject({
      when: () => d.writes().some(({ status }) => status > 0),
      respond: refusal(403, "forbidden", "No."),
    });
    const { errors } = await it.tryApply(config);
    remove();
    expect(it.tainted).toBe(errors.length > 0);
    await leavesNothing(it);
  });

  test("keeps its id if the run is interrupted", async () => {
    const { d, config, it } = await start();
    d.inject({ service: "sharev2", method: "POST", times: 1, after: () => d.stop() });
    await it.tryApply(config);
    await leavesNothing(it);
  });

  test("a create whose reply is lost is not repeated", async () => {
    const { d, config, it } = await start();
    d.inject({ service: "sharev2", method: "POST", times: 1, loseReply: "reset" });
    await (await it.apply(config)).settles(config);
    const [create] = d.writes();
    expect(d.writes().filter((write) => write.path === create.path)).toHaveLength(1);
  });

  if (!passing) return;

  test("a lagging replica's 404 is not believed", async () => {
    const { d, config, it } = await start();
    d.inject({ ...reads, times: 2, respond: refusal(404, "itemNotFound", "Not found.") });
    await it.apply(config);
    await leavesNothing(it);
  });

  test.each([
    [passing, "200ms", /Timed out/],
    [failed, "1m", /status error.*request req-/],
  ])("is tainted if it stays at %o", async (shown, create, message) => {
    const { d, config, it } = await start();
    const remove = d.inject({ ...reads, rewrite: (reply) => void Object.assign(Object.values(reply)[0], shown) });
    const { errors } = await it.tryApply({ ...config, timeouts: { create } });
    remove();
    expect([errors, it.tainted]).toEqual([[expect.stringMatching(message)], true]);
    await leavesNothing(it);
  });

  test("an error status gives a warning on refresh, and destroy works", async () => {
    const { d, config, it } = await start();
    await it.apply(config);
    d.sandbox.patch(path, it.id, failed);
    expect(await it.plan(config)).toMatchObject({ action: "none", warnings: [expect.stringMatching(/status error/)] });
    await leavesNothing(it);
  });
});
