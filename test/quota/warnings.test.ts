import { expect, onTestFinished, test } from "vitest";
import { startSandbox } from "../../src/sandbox/index.ts";
import { driver, UNKNOWN } from "../support/driver.ts";

const server = (more = {}) => ({
  name: "s",
  image_name: "cirros",
  flavor_name: "m1.medium",
  network_mode: "none",
  ...more,
});
const onNetwork = (more = {}) => server({ network_mode: undefined, network: [{ uuid: UNKNOWN }], ...more });
const bootVolume = { source_type: "image", destination_type: "volume", uuid: UNKNOWN, volume_size: 30 };
const record = { zone_id: UNKNOWN, name: "a.example.", type: "A", records: ["192.0.2.1", "192.0.2.2"] };

async function cloudWith(quotas, seed = {}) {
  const sandbox = await startSandbox({ transitionMs: 0, seed: { quotas, ...seed } });
  onTestFinished(() => sandbox.close());
  return { sandbox, run: () => driver({ sandbox }) };
}

const quotaWarnings = (plans) =>
  plans.flatMap(({ warnings }) => warnings.filter((text) => /Not enough quota/.test(text)));
const planAll = async (run, type, ...configs) =>
  quotaWarnings(await Promise.all(configs.map((config) => run.resource(type).plan(config))));
const usageReads = (run) => run.requests().filter(({ path }) => /quota/.test(path));

test("a plan that cannot fit warns once with its whole need, and reads the usage once", async () => {
  const cloud = await cloudWith({ compute: { cores: 5 } });
  await (await cloud.run()).create("compute_instance_v2", server());
  const run = await cloud.run();
  const warnings = await planAll(run, "compute_instance_v2", server(), server(), server());
  expect(warnings).toEqual([expect.stringContaining("needs at least 6 more cores; 3 of 5 are free")]);
  expect(usageReads(run)).toHaveLength(1);
});

test.each([
  ["compute_instance_v2", onNetwork(), { network: { port: 0 } }, "1 more ports"],
  ["compute_instance_v2", server({ block_device: [bootVolume] }), { volume: { gigabytes: 29 } }, "30 more GiB"],
  ["blockstorage_volume_v3", { size: 3 }, { volume: { gigabytes___DEFAULT__: 2 } }, "of type __DEFAULT__"],
  [
    "blockstorage_volume_v3",
    { size: 3 },
    { volume: { per_volume_gigabytes: 2 } },
    "3 GiB in one volume; the limit is 2",
  ],
  [
    "networking_secgroup_v2",
    { name: "g" },
    { network: { security_group_rule: 5 } },
    "2 more security group rules; 1 of 5 is",
  ],
  [
    "networking_secgroup_v2",
    { name: "g", delete_default_rules: true },
    { network: { security_group_rule: 5 } },
    "2 more",
  ],
  ["lb_loadbalancer_v2", { vip_subnet_id: UNKNOWN }, { network: { port: 0 } }, "1 more ports"],
  [
    "lb_pool_v2",
    { loadbalancer_id: UNKNOWN, protocol: "TCP", lb_method: "ROUND_ROBIN" },
    { load_balancer: { pool: 0 } },
    "pools",
  ],
  ["sharedfilesystem_share_v2", { name: "s", share_proto: "NFS", size: 9 }, { share: { gigabytes: 8 } }, "9 more GiB"],
  ["dns_zone_v2", { name: "example.", email: "a@example.org" }, { dns: { zones: 0 } }, "1 more DNS zones"],
  ["dns_recordset_v2", record, { dns: { recordset_records: 1 } }, "2 records in one set"],
  ["compute_keypair_v2", { name: "k" }, { compute: { key_pairs: 0 } }, "1 more key pairs"],
])("%s is counted (%#)", async (type, config, quotas, need) => {
  const cloud = await cloudWith(quotas);
  expect(await planAll(await cloud.run(), type, config)).toEqual([expect.stringContaining(need)]);
});

test.each([
  ["it fits exactly", "compute_instance_v2", server(), { compute: { cores: 2, instances: 1 } }],
  ["the flavor is unknown", "compute_instance_v2", server({ flavor_name: UNKNOWN }), { compute: { cores: 0 } }],
  [
    "the port is ready-made",
    "compute_instance_v2",
    onNetwork({ network: [{ port: UNKNOWN }] }),
    { network: { port: 0 } },
  ],
  ["the project is unknown", "networking_network_v2", { tenant_id: UNKNOWN }, { network: { network: 0 } }],
  [
    "Neutron never refuses it",
    "networking_router_interface_v2",
    { router_id: UNKNOWN, subnet_id: UNKNOWN },
    { network: { port: 0 } },
  ],
])("there is no warning if %s", async (_, type, config, quotas) => {
  expect(await planAll(await (await cloudWith(quotas)).run(), type, config)).toEqual([]);
});

test("a usage that cannot be read gives no warning, and is asked for once", async () => {
  const run = await (await cloudWith({ network: { network: 0 } })).run();
  run.inject({
    path: /quotas/,
    respond: { status: 403, body: { NeutronError: { type: "Forbidden", message: "No." } } },
  });
  for (const name of ["a", "b"])
    expect((await run.resource("networking_network_v2").plan({ name })).warnings).toEqual([]);
  expect(usageReads(run)).toHaveLength(1);
});

test("a plan that cannot log in goes on, and tries only once", async () => {
  const { sandbox } = await cloudWith({ network: { network: 0 } });
  const run = await driver({ sandbox, env: { OS_PASSWORD: "wrong" } });
  for (const name of ["a", "b"])
    expect((await run.resource("networking_secgroup_v2").plan({ name })).warnings).toEqual([]);
  expect(run.requests()).toHaveLength(1);
});

test("at the limit, only a change that grows warns, and one that does not reads no usage", async () => {
  const cloud = await cloudWith({ compute: { cores: 1, instances: 1 } });
  const small = server({ flavor_name: "m1.small" });
  const made = await (await cloud.run()).create("compute_instance_v2", small);
  const plan = async (config, more = {}) => {
    const run = await cloud.run();
    const planned = await Object.assign(made.in(run), more).plan(config);
    return { warnings: quotaWarnings([planned]), reads: usageReads(run).length };
  };
  expect(await plan(small)).toEqual({ warnings: [], reads: 0 });
  expect(await plan({ ...small, name: "renamed" })).toEqual({ warnings: [], reads: 0 });
  expect((await plan({ ...small, user_data: "new" })).warnings).toEqual([]);
  expect((await plan(small, { tainted: true })).warnings).toEqual([]);
  for (const config of [server(), server({ user_data: "new" })])
    expect((await plan(config)).warnings).toEqual([expect.stringContaining("1 more cores; 0 of 1 are free")]);
});

test("a create that meets a full quota waits for the run's delete, and otherwise fails with one request", async () => {
  const cloud = await cloudWith({ volume: { volumes: 1 } });
  const old = await (await cloud.run()).create("blockstorage_volume_v3", { size: 1 });
  const alone = await cloud.run();
  expect((await alone.resource("blockstorage_volume_v3").tryApply({ size: 1 })).errors.join()).toMatch(/exceeded/);
  expect(alone.writes()).toHaveLength(1);

  const run = await cloud.run();
  const next = run.resource("blockstorage_volume_v3");
  const saved = await next.plan({ size: 1 });
  const refused = new Promise((resolve) => run.inject({ method: "POST", path: /volumes$/, times: 1, after: resolve }));
  const began = new Promise<void>((resolve) => {
    const before = () => {
      resolve();
      return refused;
    };
    run.inject({ method: "DELETE", before });
  });
  await Promise.all([old.in(run).destroy(), began.then(() => next.apply({ size: 1 }, saved))]);
  expect(cloud.sandbox.snapshot().rows.volumes.map(({ id }) => id)).toEqual([next.id]);
});

test("a replacement on a flavor that is too small for its image is refused", async () => {
  const cloud = await cloudWith({}, { images: [{ name: "cirros" }, { name: "big", min_ram: 8192 }] });
  const made = await (await cloud.run()).create("compute_instance_v2", server());
  const { errors } = await made.in(await cloud.run()).tryPlan(server({ image_name: "big" }));
  expect(errors.join()).toContain("The flavor has 4096 MiB of RAM, and the image needs 8192.");
});
