// A login for another project, cloud or region forgets nothing, and an import finds its region.
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, inject, onTestFinished, test } from "vitest";
import { startSandbox } from "../../src/sandbox/index.ts";
import { cloud, NETWORK, neutron } from "../services/network/networking.ts";
import { driver } from "../support/driver.ts";

const KEYPAIR = "compute_keypair_v2";
const VOLUME = "blockstorage_volume_v3";

async function anotherCloud(options = {}) {
  const sandbox = await startSandbox({ transitionMs: 0, ...options });
  onTestFinished(() => sandbox.close());
  return sandbox;
}

describe.each([
  [NETWORK, {}],
  [VOLUME, { size: 1 }],
  [KEYPAIR, { name: "theirs" }],
])("%s", (type, config) => {
  test("stays in the state under another project's login, whatever is run", async () => {
    const made = await (await driver({ user: "admin" })).create(type, config);
    const d = await driver();
    const it = made.in(d);
    const both = /project admin \(\w+\).*project demo \(\w+\).*state rm/s;
    expect((await it.tryApply(config)).errors).toEqual([expect.stringMatching(both)]);
    expect((await it.tryDestroy({ refresh: false })).errors).toEqual([expect.stringMatching(both)]);
    expect([it.id, d.writes()]).toEqual([made.id, []]);
    await it.in(await driver({ user: "admin" })).settles(config);
  });
});

test("the owner in upstream's state serves where no login is remembered", async () => {
  const { state } = await (await driver({ user: "admin" })).create(NETWORK, {});
  const { errors } = await (await driver()).open(NETWORK, state).tryPlan({});
  expect(errors).toEqual([
    expect.stringContaining(`the project ${state.tenant_id}, but the login is for the project demo`),
  ]);
});

test("a login that sees the object may take over, and then notices its deletion", async () => {
  const it = (await (await driver()).create(NETWORK, {})).in(await driver({ user: "admin" }));
  await it.settles({});
  await neutron.delete(`networks/${it.id}`);
  expect((await it.plan({})).action).toBe("create");
});

test("another cloud is named by its address", async () => {
  const [made, sandbox] = [await (await driver()).create(NETWORK, {}), await anotherCloud()];
  const { errors } = await made.in(await driver({ sandbox, user: "admin" })).tryPlan({});
  for (const { url } of [sandbox, cloud.sandbox]) expect(errors.join()).toContain(new URL(url).host);
});

test("OS_PROJECT_NAME must agree with the entry that OS_CLOUD names", async () => {
  const file = join(mkdtempSync(join(inject("runFolder"), "clouds-")), "clouds.yaml");
  writeFileSync(file, cloud.sandbox.cloudsYaml());
  const blank = Object.fromEntries(Object.keys(cloud.env()).map((name) => [name, undefined]));
  const create = async (exported, provider = {}) => {
    const d = await driver({
      provider,
      env: { ...blank, OS_CLOUD: "sandbox", OS_CLIENT_CONFIG_FILE: file, ...exported },
    });
    return (await d.resource(NETWORK).tryApply({})).errors.join();
  };
  expect(await create({ OS_PROJECT_NAME: "admin" })).toMatch(/OS_PROJECT_NAME is "admin", but .* project "demo"/);
  expect(await create({ OS_PROJECT_ID: await cloud.projectId("admin") })).toContain("OS_PROJECT_ID is");
  expect(await create({ ...cloud.env(), OS_PROJECT_NAME: "admin" })).toContain("OS_PROJECT_NAME is");
  expect(await create({ OS_PROJECT_NAME: "demo" })).toBe("");
  expect(await create({ OS_PROJECT_ID: await cloud.projectId() })).toBe("");
  expect(await create({ OS_PROJECT_NAME: "admin" }, { tenant_name: "demo" })).toBe("");
});

describe("with two regions", () => {
  const north = async () => {
    const sandbox = await anotherCloud({ regions: ["North", "South"] });
    return { sandbox, d: await driver({ sandbox }) };
  };

  test("an object that has no region in the state is not forgotten in another", async () => {
    const { sandbox, d } = await north();
    const it = (await d.create(NETWORK, {})).in(await driver({ sandbox, provider: { region: "South" } }));
    it.state.region = "";
    expect((await it.tryPlan({})).errors.join()).toMatch(/in North, but .* in South/);
  });

  test("an object is imported from its region, by its id or with @", async () => {
    const { d } = await north();
    const config = { region: "South", name: "far" };
    const { id } = await d.create(NETWORK, config);
    for (const text of [id, `${id}@South`]) await (await d.import(NETWORK, text)).settles(config);
    await expect(d.import(NETWORK, `${id}@North`)).rejects.toThrow("no such object");
  });

  test("a name that both have must be imported with its region", async () => {
    const { d } = await north();
    const south = await d.create(KEYPAIR, { region: "South", name: "key" });
    expect((await d.import(KEYPAIR, "key")).state.region).toBe("South");
    await d.create(KEYPAIR, { name: "key" });
    await expect(d.import(KEYPAIR, "key")).rejects.toThrow('"key@North" or "key@South"');
    expect((await d.import(KEYPAIR, "key@South")).state.fingerprint).toBe(south.state.fingerprint);
  });
});
