import { describe, expect, test } from "vitest";
import { testCloud } from "../../support/cloud.ts";
import { driver } from "../../support/driver.ts";
import { traffic } from "./listeners.ts";

const service = "load-balancer";
const fault = (status, faultstring) => ({ status, body: { faultcode: "Client", faultstring, debuginfo: null } });

describe.each([
  ["lb_listener_v2", "listeners", "listener"],
  ["lb_monitor_v2", "healthmonitors", "healthmonitor"],
  ["lb_l7policy_v2", "l7policies", "l7policy"],
  ["lb_l7rule_v2", "rules", "rule"],
])("%s", (type, plural, key) => {
  const reads = { service, method: "GET", path: new RegExp(`/${plural}/[^/]+$`) };
  const showing = (provisioning_status) => ({
    ...reads,
    rewrite: (reply) => void Object.assign(reply[key] ?? {}, { provisioning_status }),
  });

  async function start() {
    const { d, configs } = await traffic();
    const config = configs[type];
    const octavia = (await testCloud()).http(service);
    const path = (id) => `lbaas/${config.l7policy_id ? `l7policies/${config.l7policy_id}/` : ""}${plural}/${id}`;
    return { d, config, octavia, path, it: d.resource(type) };
  }

  test.each([
    ["it goes to ERROR", showing("ERROR"), {}, /ERROR/],
    ["a poll fails", { ...reads, respond: fault(403, "Policy says no") }, {}, /Policy says no/],
    ["the wait times out", showing("PENDING_CREATE"), { timeouts: { create: "1s" } }, /PENDING_/],
  ])("keeps its id if %s", async (_, injected, extra, message) => {
    const { d, config, it, octavia, path } = await start();
    const remove = d.inject(injected);
    const { errors } = await it.tryApply({ ...config, ...extra });
    remove();
    expect([errors, it.tainted]).toEqual([[expect.stringMatching(message)], true]);
    const { id } = it;
    expect(await octavia.find(path(id))).toBeDefined();
    await it.destroy();
    expect(await octavia.find(path(id))).toBeUndefined();
  });

  test("keeps its id if the run is interrupted during the write", async () => {
    const { d, config, it, octavia, path } = await start();
    d.inject({ service, method: "POST", times: 1, after: () => d.stop() });
    await it.tryApply(config);
    const { id } = it;
    expect(await octavia.find(path(id))).toBeDefined();
    await it.in(await driver()).destroy();
    expect(await octavia.find(path(id))).toBeUndefined();
  });

  test("is made once if a replica denies it at first", async () => {
    const { d, config, it } = await start();
    d.inject({ ...reads, times: 2, respond: fault(404, "Not found.") });
    await it.apply(config);
    expect(d.writes()).toHaveLength(1);
  });

  test("is not posted again if the reply is lost", async () => {
    const { d, config, it } = await start();
    d.inject({ service, method: "POST", times: 1, loseReply: "reset" });
    await (await it.apply(config)).settles(config);
    expect(d.writes()).toHaveLength(1);
  });

  test("is created disabled, and drift is repaired", async () => {
    const { d, config, it, octavia, path } = await start();
    const disabled = { ...config, admin_state_up: false };
    await it.apply(disabled);
    expect(d.writes()[0].body[key].admin_state_up).toBe(false);
    await octavia.put(path(it.id), { [key]: { admin_state_up: true } });
    expect((await it.updates(disabled)).changed).toEqual(["admin_state_up"]);
    expect((await octavia.get(path(it.id)))[key].admin_state_up).toBe(false);
  });

  test("warns of ERROR on refresh, and plans nothing", async () => {
    const { d, config, it } = await start();
    await it.apply(config);
    d.inject(showing("ERROR"));
    expect(await it.plan(config)).toMatchObject({ action: "none", warnings: [expect.stringMatching(/ERROR/)] });
  });

  test("recovers its parents on import", async () => {
    const { d, config, it } = await start();
    await it.apply(config);
    const imported = await d.import(type, config.l7policy_id ? `${config.l7policy_id}/${it.id}` : it.id);
    expect(imported.state).toEqual(it.state);
    await imported.settles(config);
  });
});
