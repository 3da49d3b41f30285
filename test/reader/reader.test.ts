import { expect, onTestFinished, test } from "vitest";
import * as sw from "../../src/index.ts";
import { KINDS } from "../../src/services/converge.ts";
import { everyKind, freshCloud, refusal } from "../converge/support.ts";

async function open(options = {}) {
  const cloud = await freshCloud(options);
  const readerOf = (user = "demo", provider = {}) => {
    const made = new sw.Reader({
      env: cloud.sandbox.env(user),
      provider: { max_retries: 0, ...provider },
      backoffMs: 1,
    });
    onTestFinished(() => made.close());
    return made;
  };
  const create = async (envelope, body, user = "demo") =>
    (await cloud.http("network", user).post(`${envelope.replaceAll("_", "-")}s`, { [envelope]: body }))[envelope];
  return { ...cloud, readerOf, reader: readerOf(), create };
}

async function all(objects) {
  const found = [];
  for await (const each of objects) found.push(each);
  return found;
}
const names = async (objects) => (await all(objects)).map(({ name }) => name).sort();
const asked = (requests) => requests.filter(({ service }) => service !== "identity");

test("every kind is listed, got, found and filtered by its own values, without a write", async () => {
  const { reader, apply, watch } = await open();
  const report = await apply(everyKind);
  const { writes } = await watch(async () => {
    for (const { id, type, lifecycle } of report.objects) {
      const kind = KINDS.find(({ resource }) => resource.definition.type === type);
      const { fields, definition } = kind.resource;
      const scope = lifecycle === "sync" ? "own" : "usable";
      const listed = (await all(reader.list(kind, {}, { scope }))).filter((each) => each.id === id);
      expect(listed, type).toHaveLength(1);
      const [object] = listed;
      const importId = id.includes("/") ? id : (definition.identity.of?.(id, object) ?? id);
      // As in an import, a listener's pool that is got by id does not name its load balancer.
      const got = kind === sw.pool ? { ...object, loadbalancer_id: undefined } : object;
      expect(await reader.get(kind, importId), type).toEqual(got);
      if (object.name) expect(await reader.find(kind, object.name), type).toEqual(object);
      const filters = Object.entries(object).filter(([name, value]) => {
        const { shape, providerOnly, notReadBack } = fields[name]?.spec ?? { notReadBack: true };
        const isPlain = !providerOnly && !notReadBack && !["object", "map"].includes(shape.of?.shape.kind);
        return isPlain && value !== undefined && !kind.concealed?.includes(name);
      });
      const found = await all(reader.list(kind, Object.fromEntries(filters), { scope }));
      expect(found, type).toEqual([object]);
    }
  });
  expect(writes).toEqual([]);
  const [balancer] = sw.resultsOf(report, sw.loadBalancer);
  expect(await all(reader.list(sw.pool, { loadbalancer_id: balancer.id }))).toHaveLength(1);
  expect(await all(reader.list(sw.pool, { loadbalancer_id: "other" }))).toEqual([]);
  expect(await names(reader.list(sw.server, { metadata: { a: "b" } }))).toEqual(["vm"]);
  expect(await names(reader.list(sw.server, { metadata: { a: "c" } }))).toEqual([]);
  const server = await reader.find(sw.server, "vm");
  expect([server.user_data, "admin_pass" in server]).toEqual([undefined, false]);
});

test("a list costs a request for each page, and a filtered one asks only for its matches", async () => {
  const { reader, neutron, create, watch, sandbox } = await open({ pageSize: 100 });
  const { id: network_id } = await create("network", { name: "lan" });
  await neutron.post("ports", { ports: Array.from({ length: 150 }, (_, n) => ({ name: `p${n}`, network_id })) });
  const whole = await watch(() => all(reader.list(sw.port)));
  expect(whole.report).toHaveLength(150);
  const [group] = whole.report[0].all_security_group_ids;
  const paths = ["ports", "ports", `security-groups/${group}`];
  expect(asked(whole.requests).map(({ path }) => path.replace("/v2.0/", ""))).toEqual(paths);
  expect(await names(reader.list(sw.port, { name: "p1", security_group_ids: [group] }))).toEqual(["p1"]);

  const { id: security_group_id } = await create("security_group", { name: "api" });
  for (const [kind, filter, count] of [
    [sw.port, { name: "p7", network_id }, 1],
    [sw.securityGroupRule, { security_group_id }, 2],
  ]) {
    const { report, requests } = await watch(() => all(reader.list(kind, filter)));
    expect(report).toHaveLength(count);
    const lists = asked(requests).filter(({ path }) => !path.endsWith(group));
    expect(lists.map(({ query }) => Object.fromEntries(query))).toMatchObject([filter]);
  }

  // The service ignores the filters.
  const everything = await neutron.get("ports?limit=20");
  sandbox.inject({ path: /ports$/, respond: { status: 200, body: { ports: everything.ports } } });
  const { name, id } = everything.ports[3];
  expect(await all(reader.list(sw.port, { name }))).toMatchObject([{ id }]);
});

test("filters compare by meaning, and empty text is a value", async () => {
  const { reader, create, neutron } = await open();
  const { id: network_id } = await create("network", { name: "lan" });
  await create("subnet", { network_id, cidr: "10.1.0.0/24", ip_version: 4 });
  const a = await create("port", { name: "a&b=c", network_id, device_id: "vm", admin_state_up: false });
  await create("port", { name: "b", network_id });
  await neutron.put(`ports/${a.id}/tags`, { tags: ["x", "y"] });
  const ports = (filter) => names(reader.list(sw.port, { network_id, device_owner: "", ...filter }));
  expect(await ports({ device_id: "" })).toEqual(["b"]);
  expect(await ports({ name: undefined })).toEqual(["a&b=c", "b"]);
  expect(await ports({ tags: ["x", "z"] })).toEqual([]);
  await expect(ports({ value_specs: { a: "b" } })).rejects.toThrow("shows the value_specs of no port");
  const all_fixed_ips = [a.fixed_ips[0].ip_address];
  for (const filter of [{ name: "a&b=c" }, { admin_state_up: false }, { tags: ["y"] }, { all_fixed_ips }]) {
    expect(await ports(filter)).toEqual(["a&b=c"]);
  }
});

test("none, several and a failure are told apart, and each call sees the cloud as it is", async () => {
  const { reader, create, neutron, sandbox } = await open();
  expect(await reader.find(sw.network, "lan")).toBeUndefined();
  const first = await create("network", { name: "lan" });
  expect(await reader.find(sw.network, "lan")).toMatchObject({ id: first.id, tags: [], description: undefined });
  const second = await create("network", { name: "lan" });
  const error = await reader.find(sw.network, "lan").catch((thrown) => thrown);
  expect(error).toBeInstanceOf(sw.SeveralMatchesError);
  expect(error.ids.toSorted()).toEqual([first.id, second.id].sort());
  expect(await reader.get(sw.network, first.id)).toMatchObject({ name: "lan" });
  await neutron.delete(`networks/${first.id}`);
  expect(await reader.get(sw.network, first.id)).toBeUndefined();
  await expect(reader.get(sw.member, "id")).rejects.toThrow("<pool id>/<member id>");

  sandbox.inject({ service: "network", respond: refusal(403) });
  for (const read of [() => reader.get(sw.network, second.id), () => reader.find(sw.network, "lan")]) {
    await expect(read()).rejects.toMatchObject({ name: "ApiError", status: 403 });
  }
});

test("the scope says whose objects count", async () => {
  const { reader, readerOf, create } = await open();
  const { tenant_id } = await create("network", { name: "mine" });
  expect(await names(reader.list(sw.network))).not.toContain("public");
  expect(await reader.find(sw.network, "public")).toMatchObject({ external: true });
  expect(await reader.find(sw.network, "public", { scope: "own" })).toBeUndefined();
  const admin = readerOf("admin");
  expect(await admin.find(sw.network, "mine")).toBeUndefined();
  expect(await admin.find(sw.network, "mine", { scope: "visible" })).toMatchObject({ tenant_id });
  expect(await names(admin.list(sw.network, { tenant_id }))).toContain("mine");
});

test("mistakes are refused before any request", async () => {
  const { reader, sandbox } = await open();
  const { signal } = new AbortController();
  for (const [call, message] of [
    [() => new sw.Reader({ name: "a" }), "no reader option name"],
    [() => new sw.Reader({ provider: { clod: "a" } }), "no provider setting clod"],
    [() => reader.list(undefined), "needs a kind"],
    [() => reader.list(sw.port, { netwrk_id: "a" }), /no filter netwrk_id.*network_id/],
    [() => reader.list(sw.port, { signal }), "no filter signal"],
    [() => reader.list(sw.port, { fixed_ip: [] }), "no filter fixed_ip"],
    [() => reader.list(sw.volumeSnapshot, { force: true }), "no filter force"],
    [() => reader.list(sw.server, { admin_pass: "a" }), "no filter admin_pass"],
    [() => reader.list(sw.server, { user_data: "a" }), "no filter user_data"],
    [() => reader.list(sw.server, { metadata: new Map() }), "must be a map of strings"],
    [() => reader.list(sw.port, { name: null }), "must be a string"],
    [() => reader.list(sw.port, { tags: "a" }), "must be a list of strings"],
    [() => reader.list(sw.securityGroupRule, { direction: "in" }), "must be one of"],
    [() => reader.list(sw.port, {}, { limit: 1 }), "no list option limit"],
    [() => reader.list(sw.port, {}, { scope: "all" }), "scope must be one of"],
    [() => reader.get(sw.port, ""), "not empty"],
    [() => reader.get(sw.port, "a", signal), "{ signal }"],
    [() => reader.get(sw.port, "a", { scope: "own" }), "no get option scope"],
    [() => reader.find(sw.port, undefined), "not empty"],
    [() => reader.find(sw.floatingIp, "a"), "has no name"],
  ]) {
    await expect((async () => call())()).rejects.toThrow(message);
  }
  expect(sandbox.requests).toEqual([]);
});

test("a signal ends one call, and close ends them all", async () => {
  const { reader, readerOf, sandbox, create } = await open();
  await create("network", { name: "a" });
  await create("network", { name: "b" });
  const reason = new Error("Enough.");
  const seen = [];
  const between = new AbortController();
  const loop = async () => {
    for await (const { name } of reader.list(sw.network, {}, { signal: between.signal })) {
      seen.push(name);
      between.abort(reason);
    }
  };
  await expect(loop()).rejects.toBe(reason);
  expect(seen).toHaveLength(1);
  await expect(reader.get(sw.network, "a", { signal: between.signal })).rejects.toBe(reason);

  const stalled = async (service, call) => {
    const from = sandbox.requests.length;
    const resume = sandbox.inject({ service, stall: true });
    const outcome = call().catch((error) => error);
    await expect.poll(() => sandbox.requests.length).toBeGreaterThan(from);
    return { outcome, resume };
  };
  for (const [service, through] of [
    ["network", reader],
    ["identity", readerOf()],
    ["identity", readerOf("demo", { delayed_auth: false })],
  ]) {
    const stop = new AbortController();
    const { outcome, resume } = await stalled(service, () => through.find(sw.network, "a", { signal: stop.signal }));
    stop.abort(reason);
    expect(await outcome).toBe(reason);
    resume();
    expect(await through.find(sw.network, "a")).toMatchObject({ name: "a" });
  }

  for (const [service, through] of [
    ["network", reader],
    ["identity", readerOf("demo", { delayed_auth: false })],
  ]) {
    const { outcome, resume } = await stalled(service, () => all(through.list(sw.network)));
    await through.close();
    expect((await outcome).message).toBe("The reader is closed.");
    await expect(through.get(sw.network, "a")).rejects.toThrow("The reader is closed.");
    resume();
  }
});

test("a share that is deleted during a list of access rules has none, though Manila says so with a 400", async () => {
  const { reader, sandbox, apply } = await open();
  await apply((s) => {
    const share_id = s.add(sw.share, { name: "s", share_proto: "NFS", size: 1, share_type: "serverless" });
    s.add(sw.accessRule, { share_id, access_type: "ip", access_to: "10.0.0.7", access_level: "rw" });
  });
  const rewrite = ({ shares }) => void shares.push({ ...shares[0], id: crypto.randomUUID() });
  sandbox.inject({ method: "GET", path: /shares\/detail/, rewrite, times: 1 });
  expect(await all(reader.list(sw.accessRule))).toMatchObject([{ access_to: "10.0.0.7" }]);
  expect(sandbox.requests.filter(({ status }) => status === 400)).toHaveLength(1);
});
