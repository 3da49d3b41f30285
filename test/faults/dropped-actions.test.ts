// A service accepts a write and then gives it up. That is noticed, repeated, and in the end reported.
import { describe, expect, test } from "vitest";
import { NIC, net, attached as portsOf, vm } from "../services/compute/nics.ts";
import { actions, SERVER, showServer, small } from "../services/compute/servers.ts";
import { ATTACH, attached, show, start, VOLUME } from "../services/volume/support.ts";
import { driver } from "../support/driver.ts";

const deletes = (d) => d.writes().filter(({ method }) => method === "DELETE").length;
const dropDeletes = (d, times?) => d.inject({ method: "DELETE", drop: true, times });
const failedAction = (action) => ({
  path: /os-instance-actions$/,
  respond: { status: 200, body: { instanceActions: [{ action, request_id: "req-7", message: "Error" }] } },
});

describe("a guest that will not let go", () => {
  test("of a volume is asked again", async () => {
    const { d, it, attachment } = await attached();
    dropDeletes(d, 2);
    await attachment.destroy();
    expect([deletes(d), (await show(it.id)).status]).toEqual([3, "available"]);
  });

  test("of a volume for good fails the delete with Nova's account", async () => {
    const { d, attachment } = await attached();
    dropDeletes(d);
    d.inject(failedAction("detach_volume"));
    expect((await attachment.tryDestroy()).errors.join()).toMatch(/did not release.*detach_volume ended.*req-7/);
    expect([deletes(d), attachment.state !== undefined]).toEqual([5, true]);
  });

  test("of a NIC is asked again", async () => {
    const d = await driver();
    const server = await d.create(SERVER, vm([{ uuid: (await net(d, 1)).uuid }]));
    const nic = await d.create(NIC, { instance_id: server.id, network_id: (await net(d, 2)).uuid });
    dropDeletes(d, 1);
    await nic.destroy();
    expect([deletes(d), (await portsOf(server)).length]).toEqual([2, 1]);
  });
});

describe("a delete that is given up", () => {
  test("is repeated once for a server, which then reports its fault", async () => {
    const d = await driver();
    const server = await d.create(SERVER, small);
    d.sandbox.patch("servers", server.id, { status: "ERROR", fault: { code: 500, message: "The disk is busy" } });
    dropDeletes(d);
    expect((await server.tryDestroy()).errors.join()).toMatch(/accepted twice.*status ERROR: The disk is busy/);
    expect([deletes(d), server.state !== undefined]).toEqual([2, true]);
  });

  test("is repeated once for a volume, which then reports Cinder's message", async () => {
    const d = await driver();
    const volume = await d.create(VOLUME, { size: 1 });
    const message = { id: "1", resource_uuid: volume.id, user_message: "It is busy.", created_at: "2030-01-01" };
    d.inject({ path: /messages$/, respond: { status: 200, body: { messages: [message] } } });
    const lift = dropDeletes(d);
    expect((await volume.tryDestroy()).errors.join()).toMatch(/accepted twice.*status available.*It is busy/);
    lift();
    dropDeletes(d, 1);
    const { id } = volume;
    await volume.destroy();
    expect(await show(id)).toBeUndefined();
  });
});

test("a snapshot's delete ends well although Cinder refuses it, if another is under way", async () => {
  const d = await driver();
  const snapshot = await d.create("blockstorage_snapshot_v3", { volume_id: (await d.create(VOLUME, { size: 1 })).id });
  const refusal = { status: 400, body: { badRequest: { code: 400, message: "Snapshot status must be available." } } };
  const rewrite = (reply) => void Object.assign(reply.snapshot, { status: "deleting" });
  d.inject({ method: "DELETE", respond: refusal, times: 1 });
  d.inject({ method: "GET", path: /snapshots/, when: () => deletes(d) > 0, rewrite, times: 1 });
  await snapshot.destroy();
  expect(d.writes().filter(({ method }) => method === "DELETE")[0].status).toBe(400);
});

describe("an action that is given up once is made again", () => {
  test.each([
    ["os-stop", { power_state: "shutoff" }],
    ["resize", { flavor_id: "2" }],
    ["confirmResize", { flavor_id: "2" }],
  ])("%s", async (action, change) => {
    const d = await driver();
    const server = await d.create(SERVER, small);
    d.inject({ path: /action$/, when: ({ body }) => action in body, drop: true, times: 1 });
    await server.updates({ ...small, ...change });
    expect(actions(d).filter((each) => each === action)).toHaveLength(2);
    expect((await showServer(server.id)).status).toBe(change.power_state ? "SHUTOFF" : "ACTIVE");
  });

  test("an attachment, and a volume's growth", async () => {
    const { d, it, link } = await start();
    d.inject({ path: /action$/, drop: true, times: 1 });
    await it.updates({ size: 2 });
    d.inject({ method: "POST", path: /os-volume_attachments$/, drop: true, times: 1 });
    await d.create(ATTACH, link);
    expect(await show(it.id)).toMatchObject({ size: 2, status: "in-use" });
  });
});
