// What goes wrong with attachments, and with the creates of volumes and attachments.
import { describe, expect, test } from "vitest";
import { becomes } from "../../scenarios/volume/support.ts";
import { driver } from "../../support/driver.ts";
import { ATTACH, actions, attached, cinder, newServer, newType, refusal, show, start, VOLUME } from "./support.ts";

describe("an attachment", () => {
  test("that gets another device settles with a warning", async () => {
    const { d, it, link } = await start();
    const config = { ...link, device: "/dev/vdz" };
    const rewrite = ({ volumeAttachment }) => void Object.assign(volumeAttachment, { device: "/dev/vdb" });
    d.inject({ path: /os-volume_attachments/, rewrite });
    const attachment = d.resource(ATTACH);
    expect(await attachment.tryApply(config)).toEqual({
      errors: [],
      warnings: [expect.stringMatching(/as \/dev\/vdb/)],
    });
    await attachment.settles(config);
    const fromUpstream = d.open(ATTACH, { ...attachment.state, device: "/dev/vdb" });
    expect(await fromUpstream.plan(config)).toMatchObject({ action: "none", warnings: [expect.stringMatching(/vdb/)] });
    await it.refresh();
    const { device } = (await show(it.id)).attachments[0];
    expect(it.state.attachment).toEqual([{ id: it.id, instance_id: link.instance_id, device }]);
  });

  test("of a shared volume uses the highest microversion needed, and imports", async () => {
    const { d, it, link } = await start({ volume_type: (await newType({ multiattach: "<is> True" })).name });
    const configs = [link.instance_id, await newServer()].map((instance_id) => ({
      ...link,
      instance_id,
      multiattach: true,
      tag: "data",
    }));
    const made = await Promise.all(configs.map((config) => d.create(ATTACH, config)));
    expect(d.writes().at(-1).headers["openstack-api-version"]).toBe("compute 2.60");
    expect((await show(it.id)).attachments).toHaveLength(2);
    await d.records(await d.import(ATTACH, made[0].id), configs[0], "multiattach");
    await expect(d.import(ATTACH, it.id)).rejects.toThrow("<server id>/<volume id>");
  });

  test("waits for a busy server and a busy volume", async () => {
    const { d, it, link } = await start();
    const busy = refusal(
      409,
      "conflictingRequest",
      "Cannot 'attach_volume' instance x while it is in task_state resize_prep",
    );
    const growing = refusal(400, "badRequest", "Invalid volume: Volume status must be 'in-use' to detach.");
    for (const method of ["POST", "DELETE"]) {
      for (const respond of [busy, growing]) d.inject({ service: "compute", method, times: 1, respond });
    }
    await (await d.create(ATTACH, link)).destroy();
    expect(await show(it.id)).toMatchObject({ status: "available", attachments: [] });
  });

  test("takes over a volume that is released in the same run", async () => {
    const { d, it, link, attachment } = await attached();
    const instance_id = await newServer();
    await Promise.all([d.create(ATTACH, { ...link, instance_id }), attachment.destroy()]);
    expect((await show(it.id)).attachments).toMatchObject([{ server_id: instance_id }]);
  });

  test("is waited for once, whether that ends well or not", async () => {
    const { d, link } = await start();
    const looks = () => d.requests().filter(({ service }) => service === "volumev3").length;
    const volume = { ...(await show(link.volume_id)), attachments: [{ id: "a", server_id: link.instance_id }] };
    for (const [status, errors] of [
      ["in-use", []],
      ["error", [expect.stringContaining("status error")]],
    ]) {
      const remove = d.inject({
        service: "volumev3",
        respond: { status: 200, body: { volume: { ...volume, status } } },
      });
      const attachment = d.resource(ATTACH);
      d.mark();
      expect([(await attachment.tryApply(link)).errors, looks()]).toEqual([errors, 1]);
      remove();
      await attachment.destroy();
    }
  });

  test("leaves Cinder alone with ignore_volume_confirmation", async () => {
    const { d, link } = await start();
    d.mark();
    await d.create(ATTACH, { ...link, vendor_options: [{ ignore_volume_confirmation: true }] });
    expect(d.requests().filter(({ service }) => service === "volumev3")).toEqual([]);
  });
});

describe.each([VOLUME, ATTACH])("creating a %s", (type) => {
  const service = type === VOLUME ? "volumev3" : "compute";
  const showing = (status) => ({
    service: "volumev3",
    method: "GET",
    rewrite: ({ volume }) => void Object.assign(volume, { status }),
  });

  async function prepare() {
    const { d, link } = await start();
    d.mark();
    return { d, it: d.resource(type), config: type === VOLUME ? { size: 1 } : link };
  }

  test.each([
    ["an error status", showing("error"), {}, /status error/],
    ["a timeout", showing("creating"), { timeouts: { create: "300ms" } }, /timed out/i],
    ["a failing poll", { service, method: "GET", respond: refusal(403, "forbidden", "Refused.") }, {}, /Refused/],
  ])("keeps the id after %s", async (_, fault, extra, message) => {
    const { d, it, config } = await prepare();
    const remove = d.inject(fault);
    expect((await it.tryApply({ ...config, ...extra })).errors).toEqual([expect.stringMatching(message)]);
    remove();
    expect(it.tainted).toBe(true);
    const volumeId = it.id.split("/").at(-1);
    await it.destroy();
    expect((await show(volumeId))?.status).toBe(type === VOLUME ? undefined : "available");
  });

  test("keeps the id when the run is interrupted", async () => {
    const { d, it, config } = await prepare();
    d.inject({ service, method: "GET", when: () => d.writes().length > 0, times: 1, before: () => d.stop() });
    expect((await it.tryApply(config)).errors).toEqual([expect.stringMatching(/interrupted/i)]);
    await becomes(cinder, "volume", it.id.split("/").at(-1), type === VOLUME ? "available" : "in-use");
  });

  test("outlasts a lagging replica", async () => {
    const { d, it, config } = await prepare();
    const when = () => d.writes().length > 0;
    d.inject({ service, method: "GET", when, times: 2, respond: refusal(404, "itemNotFound", "Not found.") });
    await (await it.apply(config)).settles(config);
    expect(d.writes().filter(({ method }) => method === "POST")).toHaveLength(1);
  });

  test("is not repeated when the reply is lost", async () => {
    const { d, it, config } = await prepare();
    d.inject({ service, method: "POST", loseReply: "reset" });
    await (await it.apply(config)).settles(config);
    expect(d.writes().filter(({ method }) => method === "POST")).toHaveLength(1);
  });
});

test("an attachment to a host sends its connector, and keeps all that Cinder tells of the connection", async () => {
  const d = await driver();
  const volume_id = (await d.create(VOLUME, { size: 1 })).id;
  const volume = await show(volume_id);
  const data = { auth_password: "hunter22", target_lun: 0, hosts: ["a", "b"], encrypted: false, qos_specs: null };
  const connection_info = { driver_volume_type: "nfs", mount_point_base: "/mnt", data };
  // The sandbox attaches volumes to servers only.
  const showing = (...attachments) => ({ status: 200, body: { volume: { ...volume, attachments } } });
  const isAttached = () => actions(d).includes("os-attach") && !actions(d).includes("os-detach");
  d.inject({ method: "GET", when: isAttached, respond: showing({ id: volume_id, attachment_id: "one" }) });
  d.inject({ path: /action$/, respond: { status: 200, body: { connection_info } } });

  const alike = { initiator: "iqn.2024-01.org.example:a", multipath: true, os_type: "linux2", platform: "x86_64" };
  const host = { host_name: "a", ip_address: "192.0.2.20", wwnn: "20", wwpn: ["10", "11"], ...alike };
  const config = { volume_id, device: "/dev/sdb", attach_mode: "ro", ...host };
  d.mark();
  const attachment = await d.create("blockstorage_volume_attach_v3", config);
  await attachment.settles(config);
  expect(attachment.state).toMatchObject({ driver_volume_type: "nfs", mount_point_base: "/mnt" });
  const texts = { auth_password: "hunter22", target_lun: "0", hosts: '["a","b"]', encrypted: "false" };
  expect(attachment.state.data).toEqual(texts);
  await attachment.destroy();
  const connector = { host: "a", ip: "192.0.2.20", wwnns: ["20"], wwpns: ["10", "11"], ...alike };
  expect(d.writes().map(({ body }) => body)).toEqual([
    { "os-attach": { host_name: "a", mountpoint: "/dev/sdb", mode: "ro" } },
    { "os-initialize_connection": { connector } },
    { "os-terminate_connection": { connector } },
    { "os-detach": { attachment_id: "one" } },
  ]);
});

test("an imported attachment is replaced for a new tag, and kept if its tag is omitted", async () => {
  const d = await driver();
  const [instance_id, volume_id] = [await newServer(), (await d.create(VOLUME, { size: 1 })).id];
  const config = { instance_id, volume_id };
  const imported = await d.import(ATTACH, (await d.create(ATTACH, { ...config, tag: "logs" })).id);
  expect((await imported.plan({ ...config, tag: "data" })).action).toBe("replace");
  expect((await imported.plan({ ...config, tag: "logs" })).action).toBe("none");
  expect((await imported.plan(config)).action).not.toBe("replace");
});
