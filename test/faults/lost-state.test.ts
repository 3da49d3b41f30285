// Once the cloud has issued an id, it reaches the state, whatever fails next.
import { describe, expect, test } from "vitest";
import { resources } from "../../src/services/index.ts";
import {
  exists,
  GROUP,
  NETWORK,
  neutron,
  PORT_GROUPS,
  ROUTES,
  refusal,
  samples,
  show,
} from "../services/network/networking.ts";
import { driver } from "../support/driver.ts";

const fieldsOf = (type) => resources.get(`openstack_${type}`).fields;
const isWrite = ({ service, method }) => service === "network" && method !== "GET";
const soon = { timeouts: { create: "30ms" } };

const showing = (status) => ({
  service: "network",
  rewrite(reply) {
    for (const object of Object.values(reply)) if (object?.status) object.status = status;
  },
});

/** The fault sweep, or tests on the real cloud, cover these. */
const WITHOUT_SAMPLE =
  /_(address_?(group|scope)|bgp_.*|portforwarding|qos_.*|quota|rbac_policy|segment|subnetpool|trunk)_v2$/;

test("every core networking type has a sample", () => {
  const types = [...resources.keys()].filter(
    (type) => /^openstack_networking_/.test(type) && !WITHOUT_SAMPLE.test(type),
  );
  // These make no object of their own, and their own test files cover their failed creates.
  const covered = [...samples.map(({ type }) => type), "networking_port_manage_v2", "networking_secgroup_rules_v2"];
  expect(covered.map((type) => `openstack_${type}`).sort()).toEqual(types.sort());
});

describe.each(samples)("$type", (sample) => {
  const { type, path, waits } = sample;
  const tagged = "tags" in fieldsOf(type) ? { tags: ["a"] } : undefined;

  async function start(extra = {}) {
    const d = await driver();
    const config = { ...(await sample.config(d)), ...extra };
    d.mark();
    return { d, config, it: d.resource(type) };
  }

  /** `arm` gives the faults under which the create must fail and still leave its id. */
  async function failsTainted(extra, arm, message) {
    const { d, config, it } = await start(extra);
    const removers = arm(d).map((fault) => d.inject(fault));
    const { errors } = await it.tryApply(config);
    for (const remove of removers) remove();
    expect(errors).toEqual([expect.stringMatching(message)]);
    expect([it.tainted, await exists(sample, config, it.id)]).toEqual([true, true]);
    expect(errors[0]).toContain(it.id);
    await it.in(await driver()).destroy();
    expect(await exists(sample, config, it.id)).toBe(false);
  }

  test("is created, settles and is destroyed", async () => {
    const { d, config, it } = await start(tagged);
    const { id } = await it.apply(config);
    d.mark();
    expect((await it.plan(config)).action).toBe("none");
    expect(d.writes()).toEqual([]);
    await it.destroy();
    expect(await exists(sample, config, id)).toBe(false);
  });

  test("keeps its id if everything after the first write fails", async () => {
    const { d, config, it } = await start(tagged);
    const wrote = () => d.writes().some(({ status }) => status > 0);
    const remove = d.inject({ when: wrote, respond: refusal(403, "PolicyNotAuthorized") });
    const { errors } = await it.tryApply(config);
    remove();
    expect([it.tainted, await exists(sample, config, it.id)]).toEqual([errors.length > 0, true]);
    const { id } = it;
    await it.destroy();
    expect(await exists(sample, config, id)).toBe(false);
  });

  test("keeps its id if the run is interrupted during the write", async () => {
    const { d, config, it } = await start(tagged);
    d.inject({ when: isWrite, times: 1, before: () => d.stop() });
    await it.tryApply(config);
    expect(await exists(sample, config, it.id)).toBe(true);
    await it.in(await driver()).destroy();
    expect(await exists(sample, config, it.id)).toBe(false);
  });

  test("leaves no state if the write is refused", async () => {
    const { d, config, it } = await start();
    d.inject({ when: isWrite, respond: refusal(409, "OverQuota", "Quota exceeded.") });
    expect((await it.tryApply(config)).errors).toEqual([expect.stringMatching(/Quota exceeded.*req-/s)]);
    expect([it.state, d.writes().length]).toEqual([undefined, 1]);
  });

  test("a lost reply never leaves an object that nobody is told of", async () => {
    const { d, config, it } = await start();
    d.inject({ when: isWrite, times: 1, loseReply: "reset" });
    const { id } = await it.apply(config);
    if (path) expect(d.writes().filter((write) => !write.path.endsWith(id))).toHaveLength(1);
    await it.destroy();
    expect(await exists(sample, config, id)).toBe(false);
  });

  test("a failing read is an error, and never taken as gone", async () => {
    const { d, config, it } = await start();
    const { id } = await it.apply(config);
    d.inject({ service: "network", respond: { status: 404, body: "<html>No such site</html>" } });
    expect((await it.tryPlan(config)).errors).toHaveLength(1);
    expect((await it.tryDestroy({ refresh: false })).errors).toHaveLength(1);
    expect(it.id).toBe(id);
  });

  test("what is already gone is planned again, and can be destroyed without a refresh", async () => {
    const { d, config, it } = await start();
    await it.apply(config);
    const [stale, unrefreshed] = [it.in(d), it.in(d)];
    await it.destroy();
    expect((await stale.plan(config)).action).toBe(type === ROUTES || type === PORT_GROUPS ? "update" : "create");
    expect((await unrefreshed.tryDestroy({ refresh: false })).errors).toEqual([]);
  });

  if (tagged) {
    test("keeps its id if tagging fails", () =>
      failsTainted(tagged, () => [{ path: /tags$/, respond: refusal(400, "BadRequest", "No tags.") }], /No tags/));

    test("believes no replica that denies the new object", async () => {
      const { d, config, it } = await start(tagged);
      const lagging = { path: new RegExp(`/${path}/.`), times: 1, respond: refusal(404, "NotFound") };
      for (const method of ["GET", "PUT"]) d.inject({ ...lagging, method });
      await it.apply(config);
      expect(d.writes().filter(({ method }) => method === "POST")).toHaveLength(1);
      expect(it.state.all_tags).toEqual(["a"]);
    });
  }

  if (waits) {
    const polled = () => {
      let polls = type.includes("interface") ? -1 : 0;
      return { method: "GET", path: new RegExp(`/${path}/.`), when: () => polls++ >= 0 };
    };

    test("keeps its id in status ERROR", () => failsTainted({}, () => [showing("ERROR")], /status ERROR.*req-/s));

    test("keeps its id if the wait times out", () => failsTainted(soon, () => [showing("BUILD")], /Timed out.*BUILD/));

    test("keeps its id if polls get a 500 with no body", () =>
      failsTainted({}, () => [{ ...polled(), respond: { status: 500 } }, showing("BUILD")], /500/));

    test("keeps its id if the wait is interrupted", () =>
      failsTainted({}, (d) => [{ ...polled(), before: () => d.stop() }, showing("BUILD")], /Interrupted/));
  }
});

test("a poll that is never answered is given up, and the id is kept", async () => {
  const d = await driver({ stallMs: 500 });
  d.inject(showing("BUILD"));
  d.inject({ method: "GET", path: /networks\/./, times: 1, stall: true });
  const network = d.resource(NETWORK);
  expect((await network.tryApply(soon)).errors).toHaveLength(1);
  expect(network.tainted).toBe(true);
});

test("a create reply that is malformed beyond its id still gives the id", async () => {
  const d = await driver();
  d.inject({ service: "network", rewrite: ({ network }) => ({ network: { ...network, tags: 7 } }) });
  const network = d.resource(NETWORK);
  expect((await network.tryApply({})).errors).toEqual([expect.stringContaining("tags is not of the expected type")]);
  expect(network.tainted).toBe(true);
});

test("a group whose default rules cannot be deleted is tainted, and the next apply replaces it", async () => {
  const d = await driver();
  const config = { name: "g", delete_default_rules: true };
  const remove = d.inject({ method: "DELETE", respond: refusal(403, "PolicyNotAuthorized") });
  const group = d.resource(GROUP);
  await group.tryApply(config);
  remove();
  const { id, tainted } = group;
  await group.apply(config);
  expect([tainted, await neutron.find(`security-groups/${id}`)]).toEqual([true, undefined]);
  expect((await show("security-groups", group.id)).security_group_rules).toEqual([]);
});

test("an update that fails halfway records what took effect, and the next apply does the rest", async () => {
  const d = await driver();
  const network = await d.create(NETWORK, { name: "old", tags: ["a"] });
  const config = { name: "new", tags: ["b"] };
  d.inject({ method: "PUT", path: /tags/, times: 1, respond: refusal(400, "BadRequest") });
  expect((await network.tryApply(config)).errors).toHaveLength(1);
  expect([network.tainted, network.state.name, network.state.all_tags]).toEqual([false, "new", []]);
  expect((await network.apply(config)).state.all_tags).toEqual(["b"]);
});
