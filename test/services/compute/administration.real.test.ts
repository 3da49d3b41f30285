// Cases of the volume, aggregate and image sharing types that need a second user or a refusal.
import { expect, onTestFinished, test } from "vitest";
import { fileOf, PATCH } from "../../scenarios/image/support.ts";
import { testCloud, uniqueName } from "../../support/cloud.ts";
import { driver } from "../../support/driver.ts";
import { setUp } from "../../support/real.ts";

test("a member attaches a volume to a host with no device, and a second attachment is refused", async (context) => {
  const { run, create } = await setUp(context, []);
  const volume = await create("blockstorage_volume_v3", { name: uniqueName(), size: 1 });
  const config = { volume_id: volume.id, host_name: "Backup_1" };
  const attachment = await create("blockstorage_volume_attach_v3", config);
  expect(attachment.state.data).toMatchObject({ access_mode: "rw", encrypted: "false" });

  const second = run.resource("blockstorage_volume_attach_v3");
  expect((await second.tryApply(config)).errors.join()).toMatch(
    /already attached, and its type does not allow multiattach/,
  );
  expect(second.state).toBeUndefined();
  await attachment.settles(config);
});

test("a member reads its own limits", async () => {
  const project_id = await (await testCloud()).projectId();
  const { absolute } = (await (await testCloud()).http("compute").get("limits")).limits;
  const limits = await (await driver()).data("compute_limits_v2", { project_id });
  expect(limits).toMatchObject({ project_id, max_total_cores: absolute.maxTotalCores });
});

test("a member accepts and imports an image without naming itself", async (context) => {
  const { cloud, create, name } = await setUp(context, ["admin"]);
  const formats = { container_format: "bare", disk_format: "raw", local_file_path: fileOf("disk") };
  const { id: image_id } = await create("images_image_v2", { name, visibility: "shared", ...formats });
  const member_id = await cloud.projectId();
  const offer = await create("images_image_access_v2", { image_id, member_id });

  const member = await driver();
  const offered = async (member_status) =>
    (await member.data("images_image_ids_v2", { name, visibility: "shared", member_status })).ids;
  expect([await offered("pending"), await offered("accepted")]).toEqual([[image_id], []]);
  const config = { image_id, status: "accepted" };
  const answer = await member.create("images_image_access_accept_v2", config);
  const imported = await member.import("images_image_access_accept_v2", image_id);
  expect([answer.id, imported.id]).toEqual([offer.id, offer.id]);
  await imported.settles(config);
  await answer.destroy();
  await offer.refresh();
  expect(offer.state.status).toBe("rejected");
});

test("an image that somebody stopped sharing can be planned, and gets its member back", async (context) => {
  const { cloud, run, create } = await setUp(context, []);
  const formats = { container_format: "bare", disk_format: "raw", local_file_path: fileOf("disk") };
  const imageConfig = { name: uniqueName(), visibility: "shared", ...formats };
  const image = await create("images_image_v2", imageConfig);
  const config = { image_id: image.id, member_id: uniqueName() };
  const offer = await run.create("images_image_access_v2", config);

  const hide = [{ op: "replace", path: "/visibility", value: "private" }];
  await cloud.http("image").request("PATCH", `images/${image.id}`, hide, PATCH);
  expect(await offer.plan(config)).toMatchObject({ action: "none", warnings: [expect.stringMatching(/not shared/)] });
  await expect(run.import("images_image_access_v2", offer.id)).rejects.toThrow(/not shared/);
  const dropped = await offer.in(run).tryDestroy({ refresh: false });
  expect(dropped).toEqual({ errors: [], warnings: [expect.stringMatching(/keeps its member/)] });
  await image.updates(imageConfig);
  expect(await offer.plan(config)).toMatchObject({ action: "none", warnings: [] });
});

test("an aggregate's look-up checks the metadata and hosts that it is given", async (context) => {
  const { run: admin, create, name } = await setUp(context, ["admin"]);
  const metadata = { a: "1", b: "2" };
  await create("compute_aggregate_v2", { name, metadata });
  const find = (filter) => admin.data("compute_aggregate_v2", { name, ...filter });
  expect((await find({ metadata: { a: "1" } })).metadata).toEqual(metadata);
  for (const filter of [{ metadata: { a: "2" } }, { hosts: ["absent"] }]) {
    await expect(find(filter)).rejects.toThrow(/No host aggregate matches/);
  }
});

test("an aggregate keeps a zone that is dropped, or repeated in its metadata", async (context) => {
  const { create, name } = await setUp(context, ["admin"]);
  const config = { name, zone: name, metadata: { availability_zone: name } };
  const aggregate = await create("compute_aggregate_v2", config);
  const other = await aggregate.tryPlan({ ...config, zone: "other" });
  expect(other.errors.join()).toMatch(/only with the value of zone/);

  expect((await aggregate.updates({ name })).warnings.join()).toMatch(/cannot take an aggregate's zone away/);
  expect(aggregate.state.zone).toBe(name);
});

test("a QoS settles without a consumer, and specs and descriptions can be cleared", async (context) => {
  const { cloud, create, name } = await setUp(context, ["admin"]);
  const qos = await create("blockstorage_qos_v3", { name, specs: { read_iops_sec: "1" } });
  await qos.updates({ name });
  const type = await create("blockstorage_volume_type_v3", { name, description: "a", extra_specs: { a: "1" } });
  await type.updates({ name, description: "", extra_specs: {} });

  const http = cloud.http("volume", "admin");
  const [{ qos_specs }, { volume_type }] = [await http.get(`qos-specs/${qos.id}`), await http.get(`types/${type.id}`)];
  expect([qos_specs.consumer, qos_specs.specs]).toEqual(["back-end", {}]);
  expect([volume_type.description, volume_type.extra_specs]).toEqual(["", {}]);
});

test("the compute quota of a deleted project leaves the state", async (context) => {
  const { cloud, run: admin, name } = await setUp(context, ["admin"]);
  const identity = cloud.http("identity", "admin");
  const { id } = (await identity.post("projects", { project: { name } })).project;
  onTestFinished(() => identity.delete(`projects/${id}`));
  const quota = await admin.create("compute_quotaset_v2", { project_id: id, cores: 1 });
  await cloud.http("compute", "admin").delete(`os-quota-sets/${id}`);
  await identity.delete(`projects/${id}`);
  await quota.refresh();
  expect(quota.state).toBeUndefined();
});
