import { expect, test } from "vitest";
import { driver, UNKNOWN } from "../support/driver.ts";
import { neutron } from "./networking.ts";
import {
  bare,
  bootRequest,
  cinder,
  cirros,
  networkId,
  newImage,
  newServerGroup,
  newVolume,
  rootVolume,
  SERVER,
  sizeOf,
  small,
  volumesOf,
} from "./servers.ts";

const onVolume = (changes = {}, ...others) => ({ ...bare, block_device: [{ ...rootVolume, ...changes }, ...others] });
const blank = (volume_size) => ({ source_type: "blank", destination_type: "volume", boot_index: -1, volume_size });

test("a root volume grows, and its fate changes, in place", async () => {
  const server = await (await driver()).create(SERVER, onVolume());
  expect(server.state.image_id).toBe("Attempt to boot from volume - no image supplied");
  await server.updates({ ...onVolume({ volume_size: 4, delete_on_termination: true }), flavor_id: "2" });
  const [root] = await volumesOf(server.id);
  expect([await sizeOf(root.id), root.delete_on_termination]).toEqual([4, true]);
  await server.destroy();
  await expect.poll(() => cinder.find(`volumes/${root.id}`), { timeout: 60_000 }).toBeUndefined();
});

test("a root volume outlives its server by default", async () => {
  const server = await (await driver()).create(SERVER, onVolume());
  const [root] = await volumesOf(server.id);
  await server.destroy();
  expect(await sizeOf(root.id)).toBe(2);
});

test("a smaller or another disk plans a replacement, and an unknown size does not", async () => {
  const d = await driver();
  const server = await d.create(SERVER, onVolume());
  for (const config of [onVolume({ volume_size: 1 }), onVolume({ uuid: await newImage(d) }), onVolume({}, blank(1))]) {
    expect((await server.plan(config)).action).toBe("replace");
  }
  expect((await server.plan(onVolume({ volume_size: UNKNOWN }))).action).toBe("update");
  await server.settles(onVolume({ volume_type: "", boot_index: 0, multiattach: false }));
});

test("of several volumes, the one whose block changed grows", async () => {
  const server = await (await driver()).create(SERVER, onVolume({}, blank(1), blank(3)));
  await server.updates(onVolume({}, blank(1), blank(5)));
  const sizes = await Promise.all((await volumesOf(server.id)).map(({ id }) => sizeOf(id)));
  expect(sizes.sort()).toEqual([1, 2, 5]);
});

test("a root volume that someone grew plans nothing", async () => {
  const d = await driver();
  const server = await d.create(SERVER, onVolume());
  const [root] = await volumesOf(server.id);
  d.sandbox.patch("volumes", root.id, { size: 9 });
  await server.settles(onVolume());
  await server.updates(onVolume({ volume_size: 5 }));
  expect(await sizeOf(root.id)).toBe(9);
});

test("a create uses the highest microversion that any argument needs", async () => {
  const d = await driver({ user: "admin" });
  const config = { ...onVolume({ volume_type: "__DEFAULT__" }), network: [], network_mode: "none", tags: ["a"] };
  const refused = { respond: { status: 400, body: { badRequest: { code: 400, message: "No." } } } };
  d.inject({ method: "POST", path: /servers$/, ...refused });
  for (const [more, version] of [
    [{}, "2.67"],
    [{ hypervisor_hostname: "node" }, "2.74"],
  ] as const) {
    await d.resource(SERVER).tryApply({ ...config, ...more });
    expect(bootRequest(d).headers["openstack-api-version"]).toBe(`compute ${version}`);
  }
});

test("a local disk is sent with its format, kind and bus", async () => {
  const d = await driver();
  const disk = { ...blank(1), destination_type: "local", guest_format: "ext4", device_type: "disk", disk_bus: "scsi" };
  d.inject({ method: "POST", path: /servers$/, respond: { status: 403 } });
  await d.resource(SERVER).tryApply({ ...small, block_device: [disk] });
  expect(bootRequest(d).body.server).toMatchObject({ imageRef: cirros, block_device_mapping_v2: [disk] });
});

test.each([
  [{ source_type: "volume" }, /needs a uuid/],
  [{ ...rootVolume, volume_size: 0 }, /needs a volume_size/],
])("an incomplete block is refused in the plan: %o", async (device, message) => {
  const { errors } = await (await driver()).resource(SERVER).tryPlan({ ...small, block_device: [device] });
  expect(errors.join()).toMatch(message);
});

test("a server with a ready-made port, user data, a group and a boot volume imports with an empty plan", async () => {
  const d = await driver();
  const { port } = await neutron.post("ports", { port: { network_id: networkId } });
  const group = await newServerGroup();
  const config = {
    ...onVolume({ delete_on_termination: true }, blank(1)),
    network: [{ port: port.id }],
    user_data: "#cloud-config\n",
    config_drive: true,
    scheduler_hints: [{ group }],
    metadata: { role: "web" },
    tags: ["a"],
  };
  const imported = await d.import(SERVER, (await d.create(SERVER, config)).id);
  await imported.settles(config);
  expect(imported.state).toMatchObject({
    scheduler_hints: [{ group }],
    block_device: [{ source_type: "volume", volume_size: 2, delete_on_termination: true }],
  });
  for (const change of [
    onVolume({ uuid: await newImage(d) }),
    { scheduler_hints: [{ group: await newServerGroup() }] },
  ]) {
    expect((await imported.plan({ ...config, ...change, network: config.network })).action).toBe("replace");
  }
  const root = imported.state.block_device[0].uuid;
  await imported.updates({ ...config, block_device: onVolume({ volume_size: 3 }, blank(1)).block_device });
  expect(await sizeOf(root)).toBe(3);
  expect(await volumesOf(imported.id)).toContainEqual({ id: root, delete_on_termination: false });
  expect((await imported.plan({ ...config, user_data: "#other" })).action).toBe("replace");
});

test("an import tells the true boot volume, and that it outlives the server", async () => {
  const d = await driver();
  const uuid = await newVolume({ size: 1, imageRef: cirros });
  const config = { ...bare, block_device: [{ source_type: "volume", destination_type: "volume", uuid }] };
  const imported = await d.import(SERVER, (await d.create(SERVER, config)).id);
  expect(imported.state.block_device).toMatchObject([{ source_type: "volume", uuid, delete_on_termination: false }]);
  await imported.settles(config);
  await imported.settles(small);
});
