// Key pairs, server groups and flavors, and the data sources beside them.
import { describe, expect, test } from "vitest";
import { encode } from "../../../src/provider/codec.ts";
import { providerBlock } from "../../../src/provider/provider-block.ts";
import { Provider } from "../../../src/provider/service.ts";
import { PUBLIC_KEY } from "../../scenarios/compute/public-key.ts";
import { testCloud, uniqueName } from "../../support/cloud.ts";
import { Driver, driver, UNKNOWN } from "../../support/driver.ts";

const [KEYPAIR, GROUP, FLAVOR] = ["compute_keypair_v2", "compute_servergroup_v2", "compute_flavor_v2"];
const SIZE = { ram: 64, vcpus: 1, disk: 0 };
const APART = { policies: ["anti-affinity"] };

const cloud = await testCloud();
const nova = cloud.http("compute", "admin");
const refusal = (status) => ({ status, body: { computeFault: { code: status, message: "Refused." } } });
const oldNova = {
  service: "compute",
  when: ({ headers }) => /2\.[5-9]\d/.test(headers["openstack-api-version"] ?? ""),
  respond: refusal(406),
};

async function start(type, extra = {}) {
  const d = await driver({ user: "admin" });
  return { d, it: d.resource(type), config: { name: uniqueName(), ...extra } };
}

async function made(type, extra) {
  const started = await start(type, extra);
  await started.it.apply(started.config);
  started.d.mark();
  return started;
}

describe.each([
  { type: KEYPAIR, path: "os-keypairs", extra: { public_key: PUBLIC_KEY } },
  { type: GROUP, path: "os-server-groups", extra: APART },
  { type: FLAVOR, path: "flavors", extra: { ...SIZE, extra_specs: { a: "1" } } },
])("$type", ({ type, path, extra }) => {
  test("keeps its id if everything after the create fails", async () => {
    const { d, it, config } = await start(type, extra);
    const remove = d.inject({
      service: "compute",
      when: () => d.writes().some(({ status }) => status > 0),
      respond: refusal(403),
    });
    const { errors } = await it.tryApply(config);
    remove();
    const { id } = it;
    expect([errors, it.tainted]).toEqual([[expect.stringContaining("Refused")], true]);
    await it.destroy();
    expect(await nova.find(`${path}/${id}`)).toBeUndefined();
  });

  test("keeps its id if the run is interrupted during the create", async () => {
    const { d, it, config } = await start(type, extra);
    d.inject({ service: "compute", method: "POST", times: 1, after: () => d.stop() });
    await it.tryApply(config);
    expect(await nova.find(`${path}/${it.id}`)).toBeDefined();
  });

  test("outwaits a replica that denies the new object", async () => {
    const { d, it, config } = await start(type, extra);
    d.inject({ service: "compute", method: "GET", when: () => d.writes().length > 0, times: 2, respond: refusal(404) });
    await it.apply(config);
    await it.settles(config);
  });

  test("imports with an empty plan, also with arguments left out, and records value_specs", async () => {
    const { d, it, config } = await made(type, extra);
    const imported = await d.import(type, it.id);
    await imported.settles(config);
    await imported.settles({ name: config.name, ...(type === FLAVOR && SIZE) });
    if (type !== FLAVOR) await d.records(imported, { name: config.name, value_specs: { a: "b" } }, "value_specs");
  });

  test("is planned again once deleted by hand, but not on a proxy's 404", async () => {
    const { d, it, config } = await made(type, extra);
    const remove = d.inject({ service: "compute", respond: { status: 404, body: "<html>" } });
    expect((await it.tryPlan(config)).errors).toHaveLength(1);
    remove();
    await nova.delete(`${path}/${it.id}`);
    expect((await it.plan(config)).action).toBe("create");
  });

  test("works on a Nova without the newer microversions", async () => {
    const { d, it, config } = await start(type, extra);
    d.inject(oldNova);
    await (await it.apply(config)).settles(config);
    expect(await d.data(type, { name: config.name })).toMatchObject({ id: it.id, ...extra });
  });

  test("a look-up that finds nothing names its filter", async () => {
    await expect((await driver()).data(type, { name: "absent" })).rejects.toThrow(/No .* matches name = "absent"/);
  });
});

describe("a key pair", () => {
  test.each(["interrupted", "refused"])("keeps a generated private key when the read is %s", async (how) => {
    const { d, it, config } = await start(KEYPAIR);
    const fault =
      how === "refused" ? { method: "GET", respond: refusal(403) } : { method: "POST", after: () => d.stop() };
    const remove = d.inject({ service: "compute", ...fault });
    const report = await it.tryApply(config);
    remove();
    const { private_key } = it.state;
    expect([it.tainted, private_key]).toEqual([true, expect.stringContaining("PRIVATE KEY")]);
    expect(JSON.stringify(report)).not.toContain(private_key.split("\n")[1]);
    const later = it.in(await driver({ user: "admin" }));
    await later.refresh();
    expect(later.state.private_key).toBe(private_key);
  });

  test("logs no part of a generated private key", async () => {
    const lines: string[] = [];
    const provider = new Provider({ env: cloud.env(), log: (_, line) => void lines.push(line) });
    await provider.configureProvider({ terraformVersion: "1.11.0", config: encode(providerBlock.fields, {}) });
    const { state } = await new Driver(provider, cloud.sandbox).create(KEYPAIR, { name: uniqueName() });
    expect(lines.join()).toContain("os-keypairs");
    expect(lines.join()).not.toContain(state.private_key.split("\n")[1]);
  });

  test("warns when its private key no longer matches, and keeps it", async () => {
    const { it, config } = await made(KEYPAIR);
    const { private_key } = it.state;
    await nova.delete(`os-keypairs/${it.id}`);
    await nova.post("os-keypairs", { keypair: { ...config, public_key: PUBLIC_KEY } });
    expect((await it.refresh()).warnings).toEqual([expect.stringContaining("does not match")]);
    expect(it.state.private_key).toBe(private_key);
  });

  test.each([`${PUBLIC_KEY}\n`, `${PUBLIC_KEY}\r\n`, `\uFEFF${PUBLIC_KEY} \r\n\r\n`])("settles as %j", async (text) => {
    const { d, it, config } = await made(KEYPAIR, { public_key: text });
    expect(it.state.public_key).toBe(text);
    expect((await nova.get(`os-keypairs/${it.id}`)).keypair.public_key).toBe(`${PUBLIC_KEY}\n`);
    await it.settles(config);
    await it.settles({ ...config, public_key: PUBLIC_KEY });
    await (await d.import(KEYPAIR, it.id)).settles(config);
  });

  test.each([
    ["-----BEGIN OPENSSH PRIVATE KEY-----\nhidden", /holds a private key/],
    ["PuTTY-User-Key-File-3: hidden", /holds a private key/],
    ["---- BEGIN SSH2 PUBLIC KEY ----\nhidden", /ssh-keygen -i/],
    ["~/.ssh/hidden.pub", /text of an OpenSSH public key/],
    ["\n", /text of an OpenSSH public key/],
  ])("refuses %j without quoting or sending it", async (public_key, message) => {
    const { d, it, config } = await start(KEYPAIR, { public_key });
    const { errors } = await it.tryApply(config);
    expect([errors, d.writes()]).toEqual([[expect.stringMatching(message)], []]);
    expect(errors[0]).not.toContain("hidden");
  });

  test("is not replaced for naming its owner, but is for naming another", async () => {
    const { d, it, config } = await made(KEYPAIR);
    await it.settles({ ...config, user_id: (await d.data("identity_auth_scope_v3", { name: "me" })).user_id });
    expect((await it.plan({ ...config, user_id: "other" })).action).toBe("replace");
  });

  test("of another user is created, imported and deleted as theirs", async () => {
    const demo = await driver();
    const { user_id } = await demo.data("identity_auth_scope_v3", { name: "me" });
    const { d, it, config } = await made(KEYPAIR, { user_id });
    expect(await demo.data(KEYPAIR, { name: config.name })).toMatchObject({ fingerprint: it.state.fingerprint });
    await (await d.import(KEYPAIR, `${user_id}/${it.id}`)).settles(config);
    await it.destroy();
    await expect(demo.data(KEYPAIR, { name: config.name })).rejects.toThrow(/belongs to a user/);
  });
});

describe("a server group", () => {
  test.each([
    [{}, /exactly one policy/],
    [{ policies: ["affinity", "anti-affinity"] }, /exactly one policy/],
    [{ policies: ["apart"] }, /must be one of/],
    [{ policies: ["affinity"], rules: [{ max_server_per_host: 2 }] }, /only be used with the anti-affinity/],
  ])("refuses %j in the plan", async (extra, message) => {
    const { it, config } = await start(GROUP, extra);
    expect((await it.tryPlan(config)).errors).toEqual([expect.stringMatching(message)]);
  });

  test("is replaced for a new limit, but not for spelling out the default", async () => {
    const { it, config } = await made(GROUP, APART);
    expect(it.state.rules).toEqual([{ max_server_per_host: 0 }]);
    for (const rule of [{}, { max_server_per_host: 1 }]) await it.settles({ ...config, rules: [rule] });
    for (const max_server_per_host of [2, UNKNOWN]) {
      expect((await it.plan({ ...config, rules: [{ max_server_per_host }] })).action).toBe("replace");
    }
  });

  test("plans nothing for new members", async () => {
    const { d, it, config } = await made(GROUP, APART);
    d.inject({ service: "compute", rewrite: (reply) => void reply.server_group.members.push("server") });
    await it.settles(config);
    expect(it.state.members).toEqual(["server"]);
  });

  test("a look-up lists the groups that share a name", async () => {
    const { d, it, config } = await made(GROUP, APART);
    await d.create(GROUP, config);
    await expect(d.data(GROUP, { name: config.name })).rejects.toThrow(new RegExp(`More than one[^]*${it.id}`));
  });
});

describe("a flavor", () => {
  test("has drift in its extra specs and description repaired in place", async () => {
    const { it, config } = await made(FLAVOR, { ...SIZE, description: "ours", extra_specs: { a: "1" } });
    await nova.post(`flavors/${it.id}/os-extra_specs`, { extra_specs: { a: "2" } });
    await nova.put(`flavors/${it.id}`, { flavor: { description: "x" } }, { "openstack-api-version": "compute 2.55" });
    expect((await it.updates(config)).changed).toEqual(["description", "extra_specs"]);
  });

  test("keeps its extra specs when they are omitted, and loses them to an empty map", async () => {
    const { it, config } = await made(FLAVOR, { ...SIZE, extra_specs: { a: "1" } });
    await it.settles({ name: config.name, ...SIZE });
    await it.updates({ ...config, extra_specs: {} });
    expect(await nova.get(`flavors/${it.id}/os-extra_specs`)).toEqual({ extra_specs: {} });
  });

  test("loses no extra spec to a refused change", async () => {
    const { d, it, config } = await made(FLAVOR, { ...SIZE, extra_specs: { a: "1", b: "2" } });
    d.inject({ service: "compute", method: "POST", respond: refusal(400) });
    expect((await it.tryApply({ ...config, extra_specs: { a: "3" } })).errors).toHaveLength(1);
    expect(it.state.extra_specs).toEqual({ a: "1", b: "2" });
  });

  test("settles when the database rounds its bandwidth factor", async () => {
    const { d, it, config } = await made(FLAVOR, { ...SIZE, rx_tx_factor: 1.2345678 });
    d.inject({ service: "compute", rewrite: (reply) => ({ flavor: { ...reply.flavor, rxtx_factor: 1.23457 } }) });
    await it.settles(config);
  });

  test("plans nothing from upstream's state", async () => {
    const { d, it, config } = await made(FLAVOR, SIZE);
    const unset = { description: "", swap: 0, ephemeral: 0, is_public: false, rx_tx_factor: 1, extra_specs: {} };
    await d.open(FLAVOR, { ...config, ...unset, id: it.id, flavor_id: it.id, region: "" }).settles(config);
  });

  test("a look-up applies each filter itself, with no disk as a value and no memory as unset", async () => {
    const { d, it, config } = await made(FLAVOR, { ram: 77, vcpus: 7, disk: 0 });
    const other = await d.create(FLAVOR, { ...config, name: uniqueName(), ram: 78, disk: 1, is_public: true });
    const found = async (filter) => (await d.data(FLAVOR, { vcpus: 7, ...filter })).id;
    for (const filter of [{ disk: 0, ram: 0 }, { is_public: false }]) expect(await found(filter)).toBe(it.id);
    for (const filter of [{ min_ram: 78 }, { min_disk: 1 }]) expect(await found(filter)).toBe(other.id);
    await expect(found({})).rejects.toThrow(/More than one flavor/);
  });
});

test("zones are sorted and chosen by state, in any letter case", async () => {
  const d = await driver();
  const zone = (zoneName, available) => ({ zoneName, zoneState: { available } });
  const availabilityZoneInfo = [zone("b", true), zone("c", false), zone("a", true)];
  d.inject({ service: "compute", rewrite: () => ({ availabilityZoneInfo }) });
  const names = async (state) => (await d.data("compute_availability_zones_v2", { state })).names;
  expect(await Promise.all([null, "Available", "unavailable"].map(names))).toEqual([["a", "b"], ["a", "b"], ["c"]]);
});

test("the token is exported only on request", async () => {
  const d = await driver();
  const token = async (set_token_id) => (await d.data("identity_auth_scope_v3", { name: "me", set_token_id })).token_id;
  expect([await token(null), await token(false), await token(true)]).toEqual([
    null,
    null,
    expect.stringMatching(/.{16}/),
  ]);
});
