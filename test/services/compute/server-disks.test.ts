import { expect, test } from "vitest";
import { driver, UNKNOWN } from "../../support/driver.ts";
import { neutron } from "../network/networking.ts";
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

test("a server with a ready-made port, user data, a group and a boot volume records what an import cannot see", async () => {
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
  expect(imported.state).toMatchObject({
    scheduler_hints: [{ group }],
    block_device: [{ source_type: "image", uuid: cirros, volume_size: 2, delete_on_termination: true }],
  });
  for (const change of [
    onVolume({ uuid: await newImage(d) }),
    { scheduler_hints: [{ group: await newServerGroup() }] },
  ]) {
    expect((await imported.plan({ ...config, ...change, network: config.network })).action).toBe("replace");
  }
  await d.records(imported.in(d), config, "block_device", "config_drive", "user_data");
  const [{ id: root }] = await volumesOf(imported.id);
  await imported.updates({ ...config, block_device: onVolume({ volume_size: 3 }, blank(1)).block_device });
  expect(await sizeOf(root)).toBe(3);
  expect(await volumesOf(imported.id)).toContainEqual({ id: root, delete_on_termination: false });
  expect((await imported.plan({ ...config, user_data: "#other" })).action).toBe("replace");
});

test("an import tells the true boot volume, and that it outlives the server", async () => {
  const d = await driver();
  const uuid = await newVolume({ name: "root", size: 1, imageRef: cirros });
  const config = { ...bare, block_device: [{ source_type: "volume", destination_type: "volume", uuid }] };
  const imported = await d.import(SERVER, (await d.create(SERVER, config)).id);
  expect(imported.state.block_device).toMatchObject([{ source_type: "volume", uuid, delete_on_termination: false }]);
  await imported.settles(config);
  expect(await imported.plan(small)).toMatchObject({
    action: "none",
    warnings: [expect.stringMatching(/keeps its boot volume/)],
  });
});

test("an imported boot volume that Nova made plans nothing, is replaced for another type, and grows", async () => {
  const d = await driver();
  const imported = await d.import(SERVER, (await d.create(SERVER, onVolume({}))).id);
  await imported.settles(onVolume({}));
  const other = await (await driver({ user: "admin" })).create("blockstorage_volume_type_v3", {
    name: "other",
    is_public: true,
  });
  expect((await imported.plan(onVolume({ volume_type: other.state.name }))).action).toBe("replace");
  await imported.updates(onVolume({ volume_size: 3 }));
  expect(await sizeOf((await volumesOf(imported.id))[0].id)).toBe(3);
});

test("an imported server's user data is recorded once, and then counts", async () => {
  const d = await driver();
  const config = { ...small, user_data: "#one" };
  const imported = await d.import(SERVER, (await d.create(SERVER, config)).id);
  await imported.updates({ ...small, name: "renamed" });
  await d.records(imported, { ...config, name: "renamed" }, "user_data");
  for (const user_data of ["#two", null])
    expect((await imported.plan({ ...config, user_data })).action).toBe("replace");
});

test("an imported server stays if its group is omitted, and is replaced to join one", async () => {
  const d = await driver();
  const grouped = { ...small, scheduler_hints: [{ group: await newServerGroup() }] };
  await (await d.import(SERVER, (await d.create(SERVER, grouped)).id)).settles(small);
  const loner = await d.import(SERVER, (await d.create(SERVER, small)).id);
  expect((await loner.plan(grouped)).action).toBe("replace");
});

test("a server that version 0.1.0 imported is not replaced for what its configuration omits", async () => {
  const d = await driver();
  const key_pair = (await d.create("compute_keypair_v2", { name: "old" })).id;
  const config = { ...onVolume({}), user_data: "#one" };
  const { state, id } = await d.create(SERVER, {
    ...config,
    key_pair,
    scheduler_hints: [{ group: await newServerGroup() }],
  });
  const [{ id: root }] = await volumesOf(id);
  const block_device = [{ ...state.block_device[0], source_type: "volume", uuid: root }];
  const [{ port, name, fixed_ip_v4 }] = state.network;
  const old = () =>
    d.open(SERVER, { ...state, user_data: null, block_device }).remembering({
      unclaimed: ["name", "key_pair", "user_data", "block_device", "scheduler_hints", "network", "metadata", "tags"],
      unseen: ["user_data", "config_drive"],
      disks: [{ id: root, isRoot: true, unnamed: true, size: 2, image: cirros, deletesWithServer: false }],
      nics: { declared: false, notes: { [port]: { origin: "made", names: [name], addresses: [fixed_ip_v4] } } },
    });
  await old().settles(small);
  const it = old();
  await d.records(it, config, "user_data");
  expect(it.state.key_pair).toBe(key_pair);
  await d.create("compute_keypair_v2", { name: "new" });
  for (const edit of [{ key_pair: "new" }, { user_data: "#two" }]) {
    expect((await it.plan({ ...config, ...edit })).action).toBe("replace");
  }
});
