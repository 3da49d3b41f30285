// What goes wrong with shares and the objects around them in the field.
import { describe, expect, test } from "vitest";
import { startSandbox } from "../../../src/sandbox/index.ts";
import { make } from "../../scenarios/volume/support.ts";
import { driver } from "../../support/driver.ts";
import { WITH_RULES } from "../../support/objects/share.ts";
import { GROUP, neutron } from "../network/networking.ts";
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

const show = async (id) => (await manila.find(`shares/${id}`))?.share;
const failure = (pattern) => [expect.stringMatching(pattern)];

async function start(extra = {}, user?) {
  const d = await driver({ user });
  const config = shareConfig(extra);
  return { d, config, it: await d.create(SHARE, config) };
}

describe("a share", () => {
  test("is not replaced over the spelling of its type or protocol", async () => {
    const { id } = (await manila.get("types")).share_types.find(({ name }) => name === "serverless");
    const { d, config, it } = await start({ share_type: id, share_proto: "nfs" });
    await it.settles(config);
    await it.settles({ ...config, share_type: "serverless", share_proto: "NFS" });
    await (await d.import(SHARE, it.id)).settles(config);
    expect((await it.plan({ ...config, share_type: "default" })).action).toBe("replace");
  });

  test("is not replaced after an operator migrates it", async () => {
    const { d, config, it } = await start({ availability_zone: "nova" });
    const moved = { availability_zone: "east", share_type: "other", share_type_name: "fast" };
    d.sandbox.patch("shares", it.id, moved);
    expect((await it.refresh()).warnings.join()).toMatch(/from nova to east/);
    await it.settles(config);
    await it.settles({ ...config, availability_zone: "east", share_type: "fast" });
    d.inject({ path: /availability-zones$/, rewrite: () => ({ availability_zones: [{ id: "w", name: "west" }] }) });
    expect((await it.plan({ ...config, availability_zone: "west" })).action).toBe("replace");
  });

  test("is held by its snapshot, and a copy stays when snapshot_id is dropped", async () => {
    const { d, config, it } = await start();
    const snapshot_id = await make(manila, "snapshot", { share_id: it.id });
    await (await d.create(SHARE, { ...config, snapshot_id })).settles(config);
    expect((await it.tryDestroy()).errors).toEqual(failure(`has snapshots.*${snapshot_id}`));
  });

  test("false and removed values are sent, and drift is repaired", async () => {
    const { d, config, it } = await start({ is_public: true, description: "old", size: 3 }, "admin");
    const next = { ...config, is_public: false, description: undefined, size: 2 };
    await it.updates(next);
    expect(it.state).toMatchObject({ is_public: false, size: 2, host: expect.stringContaining("@") });
    d.sandbox.patch("shares", it.id, { name: "other", is_public: true, size: 1 });
    expect((await it.updates(next)).changed).toEqual(["is_public", "name", "size"]);
  });

  test("metadata: its own keys are changed and repaired, and others' stay", async () => {
    const { d, config, it } = await start({ metadata: { a: "1", "b c?": "2" } });
    await manila.post(`shares/${it.id}/metadata`, { metadata: { theirs: "x" } });
    await it.settles(config);
    const next = { ...config, metadata: { a: "2" } };
    await it.updates(next);
    expect((await show(it.id)).metadata).toEqual({ a: "2", theirs: "x" });
    d.sandbox.patch("shares", it.id, { metadata: { theirs: "x" } });
    await it.updates(next);
    expect(it.state.all_metadata).toEqual({ a: "2", theirs: "x" });
  });

  test("a shrink that the back end refuses is an error, and the old size stays", async () => {
    const { d, config, it } = await start({ size: 2 });
    d.inject({ path: /action$/, after: () => d.sandbox.patch("shares", it.id, { status: "available" }) });
    expect((await it.tryApply({ ...config, size: 1 })).errors).toEqual(failure(/did not shrink.*still has 2 GB/));
    expect(it.state.size).toBe(2);
  });

  test.each(["migrating", "reverting", "extending"])("while %s it plans, and writes wait", async (status) => {
    const { d, config, it } = await start();
    const busy = () => {
      d.sandbox.patch("shares", it.id, { status });
      d.inject({
        path: /shares\/[^/]+$/,
        skip: 1,
        times: 1,
        after: () => d.sandbox.patch("shares", it.id, { status: "available" }),
      });
    };
    d.sandbox.patch("shares", it.id, { status });
    await it.settles(config);
    busy();
    await it.updates({ ...config, size: 2 });
    busy();
    await d.create(ACCESS, ruleConfig(it.id));
    busy();
    const { id } = it;
    await it.destroy();
    expect(await show(id)).toBeUndefined();
  });

  test("a delete whose reply is lost succeeds, and one that fails says so", async () => {
    const [{ d, it }, other] = [await start(), await start()];
    d.inject({ method: "DELETE", times: 1, loseReply: "reset" });
    await it.destroy();
    d.inject({ method: "DELETE", after: () => d.sandbox.patch("shares", other.it.id, { status: "error_deleting" }) });
    expect((await other.it.tryDestroy()).errors).toEqual(failure(/error_deleting/));
  });

  test("a failed create gives Manila's reason", async () => {
    const d = await driver();
    const { id } = await d.create(SHARE_NETWORK, { neutron_net_id: "none", neutron_subnet_id: "none" });
    const { errors } = await d.resource(SHARE).tryApply(shareConfig({ share_type: "default", share_network_id: id }));
    expect(errors).toEqual(failure(/status error[\s\S]*Could not find an existing share server/));
  });
});

describe("a share network", () => {
  test("moves while unused, swaps a service for one of its type, and sees one removed", async () => {
    const d = await driver();
    const [first, second] = [await d.create(SERVICE, { type: "ldap" }), await d.create(SERVICE, { type: "ldap" })];
    const it = await d.create(SHARE_NETWORK, {
      ...(await networkConfig(d)),
      name: "a",
      security_service_ids: [first.id],
    });
    const next = { ...(await networkConfig(d)), security_service_ids: [second.id] };
    await it.updates(next);
    await manila.post(`share-networks/${it.id}/action`, {
      remove_security_service: { security_service_id: second.id },
    });
    expect((await it.updates(next)).changed).toEqual(["security_service_ids"]);
    expect((await second.tryDestroy()).errors).toEqual(failure(`security_service_ids of: ${it.id}`));
  });

  test("in use, it gives the reason for refusing a move, and names the shares that block a delete", async () => {
    const d = await driver();
    const config = { ...(await networkConfig(d)), timeouts: { delete: "300ms" } };
    const it = await d.create(SHARE_NETWORK, config);
    const { id } = await d.create(SHARE, shareConfig({ share_type: "default", share_network_id: it.id }));
    await it.settles(config);
    expect((await it.tryDestroy()).errors).toEqual(failure(`used by:\n- share ${id}`));
    expect((await it.tryApply({ ...config, ...(await networkConfig(d)) })).errors).toEqual(
      failure(/used by share servers/),
    );
  });
});

describe("an access rule", () => {
  test("is kept when its address is respelt or hidden by a lock", async () => {
    const { d, it: share } = await start();
    const it = await d.create(ACCESS, ruleConfig(share.id, { access_to: "fd00::7" }));
    const respelt = ruleConfig(share.id, { access_to: "FD00:0::7/128" });
    await it.settles(respelt);
    d.sandbox.patch("share_access_rules", it.id, { access_key: "ceph-key" });
    await it.refresh();
    d.sandbox.patch("share_access_rules", it.id, { access_to: "******", access_key: "******" });
    await it.settles(respelt);
    expect(it.state.access_key).toBe("ceph-key");
  });

  test("for cephx, the apply gives the key that the back end makes later", async () => {
    const { d, it: share } = await start();
    const allow_access = { access_type: "cephx", access_to: "web", access_level: "ro" };
    const reads = { method: "GET", path: /share-access-rules\/[^/]+$/ };
    const later = [{ state: "applying" }];
    const next = () => later.pop() ?? { state: "active", access_key: "ceph-key" };
    d.inject({ ...reads, rewrite: ({ access }) => void Object.assign(access, next()) });
    const config = ruleConfig(share.id, allow_access);
    const it = await d.create(ACCESS, config);
    expect([d.writes().at(-1).body, it.state.access_key]).toEqual([{ allow_access }, "ceph-key"]);
    await it.settles(config);
  });

  test("bad input is refused, and a duplicate is not adopted", async () => {
    const { d, it: share } = await start();
    const it = d.resource(ACCESS);
    expect((await it.tryPlan(ruleConfig(share.id, { access_to: "web" }))).errors).toEqual(
      failure(/must be an IP address/),
    );
    await expect(d.import(ACCESS, "only-one")).rejects.toThrow("<share id>/<rule id>");
    await manila.post(
      `shares/${share.id}/action`,
      { allow_access: { access_type: "ip", access_to: "10.0.0.7" } },
      WITH_RULES,
    );
    expect([(await it.tryApply(ruleConfig(share.id))).errors, it.state]).toEqual([failure(/exists/), undefined]);
  });

  test("one that cannot be revoked stays in the state, and its key out of the error", async () => {
    const { d, it: share } = await start();
    const it = await d.create(ACCESS, ruleConfig(share.id));
    d.inject({ path: /action$/, respond: { status: 202 } });
    d.sandbox.patch("share_access_rules", it.id, { state: "error", access_key: "ceph-key" });
    const report = await it.tryDestroy();
    expect([report.errors, it.state.state]).toEqual([failure(/could not be revoked/), "error"]);
    expect(JSON.stringify(report)).not.toContain("ceph-key");
  });
});

test("a group on a share server's ports is deleted once the share network has gone", async () => {
  const d = await driver();
  const config = await networkConfig(d);
  const [network, group] = [await d.create(SHARE_NETWORK, config), await d.create(GROUP, { name: "g" })];
  const share = await d.create(SHARE, shareConfig({ share_type: "default", share_network_id: network.id }));
  const { ports } = await neutron.get(`ports?network_id=${config.neutron_net_id}&device_owner=manila:share`);
  for (const { id } of ports) await neutron.put(`ports/${id}`, { port: { security_groups: [group.id] } });
  const deleted = group.destroy();
  await expect.poll(() => d.writes().some(({ status }) => status === 409)).toBe(true);
  await share.destroy();
  await network.destroy();
  await deleted;
});

test("a security service changes in place, and an echoed password is hidden", async () => {
  const d = await driver();
  const it = await d.create(SERVICE, { type: "ldap", ou: "a", password: "first-word" });
  await it.updates({ type: "Kerberos", password: "second-word" });
  const { security_service } = await manila.get(`security-services/${it.id}`, WITH_RULES);
  expect(security_service).toMatchObject({ type: "kerberos", ou: "", password: "second-word" });
  d.sandbox.patch("security_services", it.id, { password: "their-word" });
  expect((await it.updates({ type: "kerberos", password: "second-word" })).changed).toEqual(["password"]);
  d.inject({ method: "PUT", respond: refusal(400, "badRequest", "Bad value third-word.") });
  const { errors } = await it.tryApply({ type: "ldap", password: "third-word" });
  expect(errors).toEqual(failure(/Bad value/));
  expect(errors[0]).not.toContain("third-word");
});

test("look-ups read every page and check every filter", async ({ onTestFinished }) => {
  const sandbox = await startSandbox({ pageSize: 1, transitionMs: 0 });
  onTestFinished(() => sandbox.close());
  const [d, admin] = [await driver({ sandbox }), await driver({ sandbox, user: "admin" })];
  const { id } = await d.create(SHARE, shareConfig({ name: "twin", description: "old", metadata: { a: "1" } }));
  await d.create(SHARE, shareConfig({ name: "twin" }));
  const shared = await admin.create(SHARE, shareConfig({ name: "twin", is_public: true }));
  await expect(d.data(SHARE, { name: "twin" })).rejects.toThrow(/More than one share/);
  expect((await d.data(SHARE, { description: "old" })).id).toBe(id);
  expect((await d.data(SHARE, { metadata: { a: "1" } })).id).toBe(id);
  expect((await d.data(SHARE, { name: "twin", is_public: true })).id).toBe(shared.id);
  await expect(d.data(SHARE, { export_location_path: "nowhere" })).rejects.toThrow(/No share matches/);
});

test("a rule of a share that has failed is revoked with the microversion that allows it", async () => {
  const d = await driver();
  const share = await d.create(SHARE, shareConfig());
  const rule = await d.create(ACCESS, ruleConfig(share.id));
  d.inject({
    method: "GET",
    path: /shares\/[^/]+$/,
    rewrite: ({ share }) => void Object.assign(share, { status: "error" }),
  });
  await rule.destroy();
  expect(d.writes().at(-1).headers["x-openstack-manila-api-version"]).toBe("2.74");
});

test("a share whose deletion Manila has put off counts as deleted", async () => {
  const d = await driver();
  const share = await d.create(SHARE, shareConfig());
  const after = () => d.sandbox.patch("shares", share.id, { status: "error_deferred_deleting" });
  d.inject({ method: "DELETE", respond: { status: 202 }, before: after });
  expect((await share.tryDestroy()).errors).toEqual([]);
});

test("a rule that Manila shows without a state just before it goes is revoked once", async () => {
  const d = await driver();
  const share = await d.create(SHARE, shareConfig());
  const rule = await d.create(ACCESS, ruleConfig(share.id));
  const { access } = await manila.get(`share-access-rules/${rule.id}`, WITH_RULES);
  const respond = { status: 200, body: { access: { ...access, state: null } } };
  const after = () => d.inject({ method: "GET", path: /share-access-rules\//, respond, times: 2 });
  d.inject({ method: "POST", path: /action$/, after, times: 1 });
  expect((await rule.tryDestroy()).errors).toEqual([]);
  expect(d.writes().filter(({ body }) => body?.deny_access)).toHaveLength(1);
});

test("a share that Manila shows without a status, as before it has an instance, is waited for", async () => {
  const d = await driver();
  const rewrite = ({ share }) => void Object.assign(share, { status: null });
  d.inject({ method: "GET", path: /shares\/[\da-f-]{36}$/, rewrite, times: 1 });
  const share = await d.create(SHARE, shareConfig());
  expect((await show(share.id)).status).toBe("available");
});
