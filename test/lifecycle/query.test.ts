// Resource identity and lists. The scenarios' harness checks each type's identity.
import { describe, expect, onTestFinished, test } from "vitest";
import { decode, encode } from "../../src/provider/codec.ts";
import { encodeIdentitySchemas } from "../../src/provider/identity.ts";
import { listBlocks } from "../../src/provider/schema.ts";
import { GetResourceIdentitySchemas_Response } from "../../src/provider/wire/generated/tfplugin6.ts";
import { startSandbox } from "../../src/sandbox/index.ts";
import { resources } from "../../src/services/index.ts";
import { driver, UNKNOWN } from "../support/driver.ts";

const NETWORK = "networking_network_v2";
const PORT = "networking_port_v2";

async function start(options = {}) {
  const sandbox = await startSandbox({ transitionMs: 0, ...options });
  onTestFinished(() => sandbox.close());
  return { d: await driver({ sandbox }), again: (more = {}) => driver({ sandbox, ...more }) };
}

async function withPorts(count) {
  const { d, again } = await start();
  const network_id = (await d.create(NETWORK, { name: "lan" })).id;
  const ports = await Promise.all(
    Array.from({ length: count }, (_, index) => d.create(PORT, { name: `p${index}`, network_id })),
  );
  return { d: await again(), ports };
}

describe("an identity", () => {
  test("has version 0 and the same two attributes for every type that has a list block", () => {
    const { identitySchemas } = GetResourceIdentitySchemas_Response.decode(encodeIdentitySchemas());
    expect(Object.keys(identitySchemas)).toEqual(Object.keys(listBlocks()));
    const identityAttributes = [
      { name: "id", requiredForImport: true },
      { name: "region", optionalForImport: true },
    ];
    for (const schema of Object.values(identitySchemas))
      expect(schema).toMatchObject({ version: 0, identityAttributes });
  });

  test("outlasts a failed read, a failed update, a failed delete and another provider region", async () => {
    const { d, again } = await start({ regions: ["one", "two"] });
    const network = await d.create(NETWORK, { name: "a" });
    const identity = { id: network.id, region: "one" };
    for (const method of ["GET", "PUT", "DELETE"]) {
      const end = d.inject({ method, path: /networks/, respond: { status: 400 } });
      const { errors } = await (method === "DELETE" ? network.tryDestroy() : network.tryApply({ name: "b" }));
      expect([errors.length, network.identity]).toEqual([1, identity]);
      end();
    }
    const elsewhere = await again({ provider: { region: "two" } });
    expect((await network.in(elsewhere).apply({ name: "b" })).identity).toEqual(identity);
    for (const by of [identity, { id: network.id }, network.id]) {
      expect((await elsewhere.import(NETWORK, by)).identity).toEqual(identity);
    }
    expect((await elsewhere.list(NETWORK)).rows).toEqual([]);
    expect((await elsewhere.list(NETWORK, { region: "one" })).rows).toMatchObject([{ identity }]);
    await expect(d.import(NETWORK, { ...identity, region: "two" })).rejects.toThrow(/no such object/);
  });

  test("is given to a state without one, also where the provider names no region", async () => {
    const { d, again } = await start();
    const { state, identity } = await d.create(NETWORK, { name: "a" });
    const opened = (await again({ env: { OS_REGION_NAME: "" } })).open(NETWORK, { ...state, region: "" });
    await opened.settles({ name: "a" });
    expect(opened.identity).toEqual(identity);
  });

  test("is the same however the import id was spelt", async () => {
    const { d } = await start();
    const { identity } = await d.create("compute_keypair_v2", { name: "key" });
    expect(identity.id).toMatch(/^\w+\/key$/);
    for (const id of ["key", identity.id])
      expect((await d.import("compute_keypair_v2", id)).identity).toEqual(identity);
  });
});

test("a generated configuration leaves a secret out, and warns of that", async () => {
  const { d } = await start();
  const typeName = "openstack_sharedfilesystem_securityservice_v2";
  const { fields } = resources.get(typeName);
  const state = encode(fields, { id: "a", name: "n", type: "ldap", password: "hush" });
  const { config, diagnostics } = await d.provider.generateResourceConfig({ typeName, state });
  expect(decode(fields, config)).toMatchObject({ id: null, name: "n", password: null });
  expect(diagnostics).toMatchObject([{ summary: `Fill in password of ${typeName}` }]);
});

describe("a list", () => {
  test("takes its data source's filters", () => {
    const lacking = Object.values(listBlocks()).flatMap(({ fields, dataSource }) =>
      Object.entries(dataSource?.fields ?? {})
        .filter(([name, { spec }]) => name !== "id" && spec.mode !== "computed" && !(name in fields))
        .map(([name]) => `${dataSource?.type}.${name}`),
    );
    expect(lacking.sort()).toEqual([
      "openstack_compute_instance_v2.network",
      "openstack_compute_instance_v2.user_data",
      "openstack_dns_zone_share_v2.all_projects",
      "openstack_dns_zone_v2.all_projects",
      "openstack_identity_project_v3.project_id",
    ]);
  });

  test("has only the login's project, unless it asks for others", async () => {
    const { d, again } = await start();
    const { tenant_id } = (await d.create(NETWORK, { name: "mine" })).state;
    expect((await d.list(NETWORK)).labels).toEqual(["mine"]);
    expect((await d.list(NETWORK, { include_other_projects: true })).labels.sort()).toEqual(["mine", "public"]);
    const admin = await again({ user: "admin" });
    expect((await admin.list(NETWORK, { name: "mine" })).labels).toEqual([]);
    expect((await admin.list(NETWORK, { tenant_id })).labels).toEqual(["mine"]);
  });

  test("has the record sets of the project that it names", async () => {
    const { d, again } = await start();
    const zone = await d.create("dns_zone_v2", { name: "example.org.", email: "a@example.org" });
    const set = { zone_id: zone.id, name: "www.example.org.", type: "A", records: ["192.0.2.1"] };
    const { identity } = await d.create("dns_recordset_v2", set);
    const admin = await again({ user: "admin" });
    expect((await admin.list("dns_recordset_v2")).rows).toEqual([]);
    const { rows } = await admin.list("dns_recordset_v2", { project_id: zone.state.project_id });
    expect(rows.map((row) => row.identity)).toEqual([identity]);
  });

  test("leaves out what a service manages, unless it asks for that", async () => {
    const { d } = await start();
    const network_id = (await d.create(NETWORK, {})).id;
    const subnet_id = (await d.create("networking_subnet_v2", { network_id, cidr: "10.0.0.0/24" })).id;
    const router_id = (await d.create("networking_router_v2", {})).id;
    const { id } = await d.create("networking_router_interface_v2", { router_id, subnet_id });
    expect((await d.list(PORT)).labels).toEqual([]);
    expect((await d.list(PORT, { include_managed: true })).labels).toContain(id);
  });

  test("filters as the data source does, or by keys, and refuses a bad filter", async () => {
    const { d } = await withPorts(3);
    expect((await d.list(PORT, { name_regex: "[02]" })).labels.sort()).toEqual(["p0", "p2"]);
    expect((await d.list(PORT, { name_regex: "(" })).errors).toEqual([expect.stringContaining("name_regex")]);
    expect((await d.list(PORT, { name: UNKNOWN })).errors).toEqual([expect.stringContaining("must be known")]);
    const security_group_id = (await d.create("networking_secgroup_v2", { name: "g" })).id;
    const rules = await d.list(
      "networking_secgroup_rule_v2",
      { security_group_id, ethertype: "IPv6" },
      { withState: true },
    );
    expect(rules.rows).toMatchObject([{ state: { security_group_id, ethertype: "IPv6" } }]);
  });

  test("ends at its limit, and says when there is more", async () => {
    const { d } = await withPorts(3);
    expect(await d.list(PORT, {}, { limit: 2 })).toMatchObject({
      rows: { length: 2 },
      warnings: [expect.stringContaining("first 2")],
    });
    expect(await d.list(PORT, {}, { limit: 3 })).toMatchObject({ rows: { length: 3 }, warnings: [] });
  });

  test("gives each state from the one list, and writes nothing", async () => {
    const { d, ports } = await withPorts(30);
    const { rows } = await d.list(PORT, {}, { withState: true });
    expect(rows.map(({ state }) => state.mac_address).sort()).toEqual(
      ports.map(({ state }) => state.mac_address).sort(),
    );
    expect([d.requests().filter(({ path }) => path.includes("ports")).length, d.writes()]).toEqual([1, []]);
  });

  test("fails if the service refuses it, and asks nothing once it is cancelled", async () => {
    const { d } = await withPorts(1);
    expect((await d.list(PORT, {}, { signal: AbortSignal.abort() })).rows).toEqual([]);
    expect(d.requests().filter(({ path }) => path.includes("ports"))).toEqual([]);
    d.inject({ method: "GET", path: /ports/, respond: { status: 403 } });
    expect((await d.list(PORT)).errors).toEqual([expect.stringMatching(/^Cannot list openstack_networking_port_v2/)]);
  });
});
