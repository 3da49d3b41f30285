// What goes wrong with volumes in the field.
import { describe, expect, onTestFinished, test } from "vitest";
import { Account } from "../../../src/cloud/account.ts";
import { Connection } from "../../../src/cloud/connection.ts";
import { qosAssociation } from "../../../src/services/volume/type-grants.ts";
import { make } from "../../scenarios/volume/support.ts";
import { uniqueName } from "../../support/cloud.ts";
import { driver } from "../../support/driver.ts";
import { aToken } from "../../support/proof.ts";
import {
  ATTACH,
  actions,
  attached,
  cinder,
  cloud,
  image_id,
  newType,
  refusal,
  show,
  start,
  VOLUME,
} from "./support.ts";

describe("size", () => {
  test("a smaller one is refused in the plan, also after somebody grew the volume", async () => {
    const d = await driver();
    const it = await d.create(VOLUME, { size: 2 });
    expect((await it.tryPlan({ size: 1 })).errors).toEqual([expect.stringMatching(/cannot shrink from 2 to 1/)]);
    expect((await it.plan({ size: 1, image_id })).action).toBe("replace");
    const saved = await it.plan({ size: 3 });
    d.sandbox.patch("volumes", it.id, { size: 5 });
    expect((await it.tryApply({ size: 3 }, saved)).errors).toEqual([expect.stringMatching(/cannot shrink to 3/)]);
    expect((await it.tryPlan({ size: 3 })).errors).toEqual([expect.stringMatching(/Set it to 5/)]);
    expect(actions(d)).toEqual([]);
  });

  test("an attached volume grows only with enable_online_resize", async () => {
    const { it } = await attached();
    expect((await it.tryPlan({ size: 2 })).errors).toEqual([expect.stringMatching(/enable_online_resize/)]);
    await it.updates({ size: 2, enable_online_resize: true });
    expect(await show(it.id)).toMatchObject({ size: 2, status: "in-use" });
  });

  test("a volume that was attached after the plan does not grow unasked", async () => {
    const { d, it, link } = await start();
    const saved = await it.plan({ size: 2 });
    await d.create(ATTACH, link);
    expect((await it.tryApply({ size: 2 }, saved)).errors).toEqual([expect.stringMatching(/enable_online_resize/)]);
    expect(it.state.size).toBe(1);
  });

  test("growth waits for a task that another process gave the server", async () => {
    const { d, it } = await attached();
    const rewrite = ({ server }) => void Object.assign(server, { "OS-EXT-STS:task_state": "resize_prep" });
    d.inject({ service: "compute", method: "GET", times: 2, rewrite });
    await it.apply({ size: 2, enable_online_resize: true });
    const order = d.requests().filter(({ service, method }) => service === "compute" || method === "POST");
    expect(order.map(({ method }) => method)).toEqual(["GET", "GET", "GET", "POST"]);
  });

  test("growth that Cinder drops is an error, and the old size stays in the state", async () => {
    const { d, it } = await start();
    d.inject({ path: /action$/, respond: { status: 202 } });
    expect((await it.tryApply({ size: 2 })).errors).toEqual([expect.stringMatching(/still has 1 GB/)]);
    expect(it.state.size).toBe(1);
  });
});

describe("type", () => {
  test("changes in place, and its id means the same as its name", async () => {
    const [{ d, it }, type] = [await attached(), await newType()];
    await it.updates({ size: 1, volume_type: type.name });
    await it.updates({ size: 1, volume_type: type.id });
    expect((await show(it.id)).volume_type).toBe(type.name);
    expect(actions(d)).toEqual(["os-retype"]);
  });

  test("a retype that Cinder silently drops is an error that names the policy", async () => {
    const { it } = await start();
    const config = { size: 1, volume_type: (await newType({ volume_backend_name: "other" })).name };
    expect((await it.tryApply(config)).errors).toEqual([expect.stringMatching(/on-demand/)]);
    expect(it.state.volume_type).toBe("__DEFAULT__");
    await it.updates({ ...config, volume_retype_policy: "On-Demand" });
  });
});

describe("metadata", () => {
  const config = { size: 1, metadata: { team: "a", tier: "1" } };

  test("keys that others add stay, while ours are repaired and removed", async () => {
    const { it } = await attached(config);
    await cinder.post(`volumes/${it.id}/metadata`, { metadata: { theirs: "x" } });
    await it.settles(config);
    await cinder.post(`volumes/${it.id}/metadata`, { metadata: { team: "b" } });
    await it.updates(config);
    await it.updates({ size: 1, metadata: { team: "a" } });
    expect((await show(it.id)).metadata).toEqual({ attached_mode: "rw", theirs: "x", team: "a" });
    await it.settles({ size: 1 });
    await it.updates({ size: 1, metadata: {} });
    expect((await show(it.id)).metadata).toEqual({ attached_mode: "rw", theirs: "x" });
  });

  test("settles in upstream's state and after an import", async () => {
    const { d, it } = await attached(config);
    await d.open(VOLUME, it.state).settles(config);
    await d.open(VOLUME, it.state).settles({ size: 1 });
    const imported = await d.import(VOLUME, it.id);
    await imported.settles(config);
    await imported.updates({ size: 1, metadata: { team: "b" } });
    expect((await show(it.id)).metadata).toMatchObject({ team: "b" });
    expect((await show(it.id)).metadata).not.toHaveProperty("tier");
  });
});

describe("origin", () => {
  test("a volume from a backup settles, also in upstream's state and after an import", async () => {
    const { d, it: source } = await start();
    const config = { size: 1, backup_id: await make(cinder, "backup", { volume_id: source.id }) };
    const it = await d.create(VOLUME, config);
    expect(d.writes().at(-2).headers["openstack-api-version"]).toBe("volume 3.47");
    await it.settles(config);
    await d.open(VOLUME, { ...it.state, backup_id: "" }).settles(config);
    await (await d.import(VOLUME, it.id)).settles(config);
  });

  test("a clone of a volume from an image imports as a clone", async () => {
    const { d, it: source } = await start({ image_id });
    const config = { size: 1, source_vol_id: source.id, enable_online_resize: true };
    const imported = await d.import(VOLUME, (await d.create(VOLUME, config)).id);
    expect(imported.state).toMatchObject({ image_id: null, size: 1 });
    await d.records(imported, config, "enable_online_resize");
  });

  test("an imported volume stays if what it was made from is omitted", async () => {
    const { d, it } = await start({ image_id });
    await (await d.import(VOLUME, it.id)).settles({ size: 1 });
    await it
      .in(d)
      .remembering({ unclaimed: ["size", "image_id"], unseen: ["scheduler_hints"] })
      .settles({ size: 1 });
    expect((await it.plan({ size: 1 })).action).toBe("replace");
  });

  test("hints are sent beside the volume, and empty arguments not at all", async () => {
    const d = await driver();
    const scheduler_hints = [{ same_host: ["a"], query: "", additional_properties: { rack: "7" } }];
    const config = { size: 1, volume_type: "", image_id: "", scheduler_hints };
    await (await d.create(VOLUME, config)).settles(config);
    const hints = { same_host: ["a"], rack: "7" };
    expect(d.writes()[0].body).toEqual({
      volume: { size: 1, description: aToken },
      "OS-SCH-HNT:scheduler_hints": hints,
    });
  });

  test("the hints of several blocks add up, and a group and a replica are sent", async () => {
    const d = await driver();
    d.inject({ service: "volumev3", method: "POST", respond: refusal(400, "badRequest", "No such group.") });
    const named = { local_to_instance: "server", query: '["=","$backend_id","a"]' };
    const scheduler_hints = [{ different_host: ["a"], ...named }, { different_host: ["b"] }];
    await d.resource(VOLUME).tryApply({ size: 1, consistency_group_id: "g", source_replica: "r", scheduler_hints });
    expect(d.writes()[0].body).toEqual({
      volume: { size: 1, description: aToken, consistencygroup_id: "g", source_replica: "r" },
      "OS-SCH-HNT:scheduler_hints": { different_host: ["a", "b"], ...named },
    });
  });
});

describe("destroying a volume", () => {
  test.each(["downloading", "creating", "backing-up", "deleting"])("waits out %s", async (status) => {
    const { d, it } = await start();
    d.sandbox.patch("volumes", it.id, { status });
    await it.settles({ size: 1 });
    const before = async () => {
      d.sandbox.patch("volumes", it.id, { status: "available" });
      if (status === "deleting") await cinder.delete(`volumes/${it.id}`);
    };
    d.inject({ service: "volumev3", method: "GET", skip: 2, times: 1, before });
    await it.destroy();
    expect(await show(it.id)).toBeUndefined();
  });

  test("detaches it first", async () => {
    const { it, attachment } = await attached();
    await it.destroy();
    expect(await show(it.id)).toBeUndefined();
    await attachment.refresh();
    expect(attachment.state).toBeUndefined();
  });

  test("names its snapshots, and leaves it attached", async () => {
    const { it } = await attached();
    const snapshot = await make(cinder, "snapshot", { volume_id: it.id, force: true });
    expect((await it.tryDestroy()).errors).toEqual([expect.stringContaining(snapshot)]);
    expect((await show(it.id)).status).toBe("in-use");
  });

  test("works in an error status, of which a refresh warns", async () => {
    const { d, it } = await start();
    d.sandbox.patch("volumes", it.id, { status: "error_extending" });
    expect((await it.refresh()).warnings).toEqual([expect.stringContaining("error_extending")]);
    await it.destroy();
    expect(await show(it.id)).toBeUndefined();
  });
});

test.each(["associate", "disassociate"])("a QoS's %s is a write, although it is a GET", async (action) => {
  const d = await driver();
  d.inject({ path: /associations$/, respond: { status: 200, body: { qos_associations: [] } } });
  d.inject({ path: /associate$/, respond: { status: 202 } });
  const connection = await Connection.open({}, { env: cloud.env() });
  onTestFinished(() => connection.close());
  const op = { id: "qos/type", want: { qos_id: "qos", volume_type_id: "type" } };
  const run = (readOnly) =>
    qosAssociation.definition[action === "associate" ? "create" : "delete"]({
      ...op,
      cloud: new Account(connection, undefined, { readOnly }).begin(undefined, 60_000),
    });
  const sent = () => d.requests().filter(({ path }) => path.endsWith(`/${action}`)).length;
  await expect(run(true)).rejects.toThrow("A dry run tried");
  expect([sent(), connection.hasWritten]).toEqual([0, false]);
  await run(false);
  expect([sent(), connection.hasWritten]).toEqual([1, true]);
});

test("look-ups apply every filter, and take the newest snapshot only when asked", async () => {
  const name = uniqueName();
  const { d, it } = await start({ name, image_id, metadata: { a: "1" } });
  await d.create(VOLUME, { name, size: 1 });
  await expect(d.data(VOLUME, { name })).rejects.toThrow(it.id);
  expect(await d.data(VOLUME, { name, bootable: "true" })).toMatchObject({ id: it.id, metadata: { a: "1" } });
  await make(cinder, "snapshot", { name, volume_id: it.id });
  const newest = await make(cinder, "snapshot", { name, volume_id: it.id });
  await expect(d.data("blockstorage_snapshot_v3", { name })).rejects.toThrow("More than one");
  expect((await d.data("blockstorage_snapshot_v3", { name, most_recent: true })).id).toBe(newest);
  expect((await d.data("blockstorage_availability_zones_v3", { state: "unavailable" })).names).toEqual([]);
});
