// The provider block decides the project and the region, and lists are read to their end.
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, onTestFinished, test } from "vitest";
import { startSandbox } from "../../src/sandbox/index.ts";
import { cloud, FLOATING_IP, lan, NETWORK, newPort, PORT } from "../services/network/networking.ts";
import { driver, UNKNOWN } from "../support/driver.ts";

const noOpenrc = Object.fromEntries(Object.keys(cloud.env()).map((name) => [name, undefined]));

function withCloudsYaml(OS_CLOUD, text = cloud.sandbox.cloudsYaml()) {
  const OS_CLIENT_CONFIG_FILE = join(mkdtempSync(join(inject("runFolder"), "clouds-")), "clouds.yaml");
  writeFileSync(OS_CLIENT_CONFIG_FILE, text);
  return { ...noOpenrc, OS_CLIENT_CONFIG_FILE, OS_CLOUD };
}

async function ownSandbox(options) {
  const sandbox = await startSandbox(options);
  onTestFinished(() => sandbox.close());
  return sandbox;
}

const projectOf = async (options) => (await (await driver(options)).create(NETWORK, {})).state.tenant_id;

test("configuring does not log in", async () => {
  const { length } = cloud.sandbox.requests;
  await driver();
  expect(cloud.sandbox.requests).toHaveLength(length);
});

test("while a setting is unknown, nothing falls back to the environment's project", async () => {
  const network = await (await driver()).create(NETWORK, {});
  const d = await driver({ provider: { tenant_name: UNKNOWN } });
  const unknown = /tenant_name will not be known until apply/;
  expect(await network.in(d).plan({})).toMatchObject({ action: "none", warnings: [expect.stringMatching(unknown)] });
  expect((await d.resource(NETWORK).plan({})).action).toBe("create");
  await expect(d.data(NETWORK, { name: "public" })).rejects.toThrow(unknown);
  await expect(d.import(NETWORK, network.id)).rejects.toThrow(unknown);
  expect(d.requests()).toEqual([]);
});

test("the block's project beats that of its clouds.yaml entry", async () => {
  const env = withCloudsYaml(
    undefined,
    cloud.sandbox.cloudsYaml().replace("project_name: demo", "project_name: other"),
  );
  expect(await projectOf({ env, provider: { cloud: "sandbox", tenant_name: "demo" } })).toBe(await cloud.projectId());
});

test("a block with full credentials is not overridden by OS_CLOUD", async () => {
  const provider = {
    auth_url: cloud.sandbox.authUrl,
    user_name: "demo",
    password: cloud.env().OS_PASSWORD,
    tenant_name: "demo",
  };
  expect(await projectOf({ env: withCloudsYaml("sandbox-admin"), provider })).toBe(await cloud.projectId());
});

test("each alias uses its own entry, whatever OS_CLOUD says", async () => {
  const env = withCloudsYaml("third");
  expect(await projectOf({ env, provider: { cloud: "sandbox" } })).toBe(await cloud.projectId("demo"));
  expect(await projectOf({ env, provider: { cloud: "sandbox-admin" } })).toBe(await cloud.projectId("admin"));
});

test("a broken clouds.yaml is named with its line", async () => {
  const env = withCloudsYaml("a", "clouds:\n  a:\n    auth: [\n  b: 1\n");
  await expect(driver({ env })).rejects.toThrow(/clouds\.yaml.*(line |:)\d/);
});

test("one provider serves several regions with one login, and each object stays in its own", async () => {
  const sandbox = await ownSandbox({ regions: ["North", "South"] });
  const d = await driver({ sandbox });
  const [north, south] = [
    await d.create(NETWORK, { name: "n" }),
    await d.create(NETWORK, { name: "n", region: "South" }),
  ];
  expect([north.state.region, south.state.region]).toEqual(["North", "South"]);
  expect((await d.data(NETWORK, { name: "n" })).id).toBe(north.id);
  expect((await d.data(NETWORK, { name: "n", region: "South" })).id).toBe(south.id);
  expect(d.requests().filter(({ service }) => service === "identity")).toHaveLength(1);
  await expect(d.create(NETWORK, { region: "West" })).rejects.toThrow(/West.*North.*South/s);

  const moved = north.in(await driver({ sandbox, provider: { region: "South" } }));
  await moved.settles({ name: "n" });
  expect((await moved.plan({ name: "n", region: "South" })).action).toBe("replace");
  await south.destroy();
  expect(d.writes().at(-1)).toMatchObject({ method: "DELETE", region: "South", status: 204 });
});

test("OS_POOL_NAME gives the pool of a new floating IP only", async () => {
  const ip = await (await driver({ env: { OS_POOL_NAME: "public" } })).create(FLOATING_IP, {});
  await ip.in(await driver({ env: { OS_POOL_NAME: "other" } })).settles({});
});

test("look-ups read every page", async () => {
  const d = await driver({ sandbox: await ownSandbox({ pageSize: 2 }) });
  const ground = await lan(d);
  const ids = await Promise.all([1, 2, 3, 4, 5].map(() => newPort(d, ground)));
  const found = await d.data("networking_port_ids_v2", { network_id: ground.network_id });
  expect(found.ids.sort()).toEqual(ids.sort());
  d.inject({ path: /ports$/, skip: 1, respond: { status: 403 } });
  await expect(d.data(PORT, { network_id: ground.network_id })).rejects.toThrow(/403/);
});
