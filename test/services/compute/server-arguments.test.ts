import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { driver } from "../../support/driver.ts";
import type { Json } from "../../support/http.ts";
import {
  actions,
  bare,
  bootRequest,
  cirros,
  newServerGroup,
  nova,
  rootVolume,
  SERVER,
  showServer,
  small,
} from "./servers.ts";

const sha1 = (text) => createHash("sha1").update(text).digest("hex");
const SCRIPT = "#!/bin/sh\necho hunter2 > /root/secret\n";
const ENCODED = Buffer.from(SCRIPT).toString("base64");

const offerZone = (d, zoneName) =>
  d.inject({
    path: /os-availability-zone$/,
    rewrite: (reply: Json) => void reply.availabilityZoneInfo.push({ zoneName, zoneState: { available: true } }),
  });

test.each([SCRIPT, ENCODED])("user data is encoded once and stored as a hash: %j", async (user_data) => {
  const d = await driver();
  const server = await d.create(SERVER, { ...small, user_data });
  expect(bootRequest(d).body.server.user_data).toBe(ENCODED);
  expect(server.state.user_data).toBe(sha1(user_data));
  for (const same of [SCRIPT, ENCODED, sha1(user_data)]) await server.settles({ ...small, user_data: same });
  expect((await server.plan({ ...small, user_data: "#other" })).action).toBe("replace");
});

test("user data keeps its byte order mark, and a hash that was stored without it keeps the server", async () => {
  const d = await driver();
  const text = `#ps1\n${"Write-Host hello\n".repeat(20)}`;
  const config = { ...small, user_data: `\uFEFF${text}` };
  const server = await d.create(SERVER, config);
  expect(server.state.user_data).toBe(sha1(config.user_data));
  expect(Buffer.from(bootRequest(d).body.server.user_data, "base64").toString()).toBe(config.user_data);
  await d.open(SERVER, { ...server.state, user_data: sha1(text) }).settles(config);
});

test("an import that sees that there is no user data counts the first as an edit", async () => {
  const admin = await driver({ user: "admin" });
  const config = { name: "web", flavor_name: "m1.tiny", image_name: "cirros", network_mode: "none" };
  const plans = async (made) => {
    const imported = await admin.import(SERVER, (await admin.create(SERVER, made)).id);
    return (await imported.plan({ ...config, user_data: SCRIPT })).action;
  };
  expect([await plans(config), await plans({ ...config, user_data: SCRIPT })]).toEqual(["replace", "update"]);
});

test("empty user data is stored as upstream stores it, and equals none", async () => {
  const d = await driver();
  const server = await d.create(SERVER, { ...small, user_data: "" });
  expect(server.state.user_data).toBe(sha1(""));
  await server.settles(small);
  await d.open(SERVER, { ...server.state, user_data: null }).settles({ ...small, user_data: "" });
});

test("an error that echoes the request shows no secret", async () => {
  const d = await driver();
  const message = `Invalid input: ${ENCODED} and correct-horse`;
  d.inject({
    method: "POST",
    path: /servers$/,
    respond: { status: 400, body: { badRequest: { code: 400, message } } },
  });
  const { errors } = await d.resource(SERVER).tryApply({ ...small, user_data: SCRIPT, admin_pass: "correct-horse" });
  expect(errors.join()).toContain("Invalid input: *** and ***");
});

test("metadata and tags change in place, drift is repaired, and others' stay", async () => {
  const d = await driver();
  const server = await d.create(SERVER, { ...small, metadata: { a: "", "b c": " 2 " }, tags: ["x", "y z"] });
  await nova.post(`servers/${server.id}/metadata`, { metadata: { a: "drifted", theirs: "1" } });
  await nova.put(`servers/${server.id}/tags/theirs`, undefined, { "openstack-api-version": "compute 2.26" });
  await server.updates({ ...small, metadata: { a: "" }, tags: ["x", "new"] });
  const { metadata, tags } = await showServer(server.id);
  expect([metadata, tags.sort()]).toEqual([{ a: "", theirs: "1" }, ["new", "theirs", "x"]]);
  const imported = await d.import(SERVER, server.id);
  await imported.settles({ ...small, metadata, tags });
  await imported.updates({ ...small, metadata: { b: "1" }, tags: ["b"] });
  expect(imported.state.all_metadata).toEqual({ b: "1" });
  expect(imported.state.all_tags).toEqual(["b"]);
});

test("the administrator's password changes in place, and dropping it sends nothing", async () => {
  const d = await driver();
  const server = await d.create(SERVER, { ...small, admin_pass: "one" });
  expect(bootRequest(d).body.server.adminPass).toBe("one");
  await server.updates({ ...small, admin_pass: "two" });
  await server.updates(small);
  expect(actions(d)).toEqual(["changePassword"]);
});

test("every scheduler hint is sent, and an empty block means none", async () => {
  const d = await driver();
  const other = await d.create(SERVER, small);
  await other.settles({ ...small, scheduler_hints: [{ group: "" }] });
  const hosts = { same_host: [other.id], different_host: [cirros] };
  const plain = { group: await newServerGroup(), ...hosts, target_cell: "a", different_cell: ["b"] };
  const special = {
    query: [">=", "$free_ram_mb", "1"],
    build_near_host_ip: "192.0.2.1/24",
    additional_properties: { k: "v" },
  };
  const config = { ...small, scheduler_hints: [{ ...plain, ...special }] };
  const server = await d.create(SERVER, config);
  expect(bootRequest(d).body["os:scheduler_hints"]).toEqual({
    ...plain,
    query: '[">=","$free_ram_mb","1"]',
    build_near_host_ip: "192.0.2.1",
    cidr: "/24",
    k: "v",
  });
  await server.settles(config);
  expect((await server.plan(small)).action).toBe("replace");
});

test.each([
  ["availability_zone", "OS-EXT-AZ:availability_zone"],
  ["hypervisor_hostname", "OS-EXT-SRV-ATTR:hypervisor_hostname"],
])("a migration plans nothing, and a change of %s replaces", async (name, key) => {
  const d = await driver();
  const server = await d.create(SERVER, small);
  let place = "first";
  d.inject({
    path: new RegExp(`servers/${server.id}$`),
    rewrite: (reply: Json) => ({ server: { ...reply.server, [key]: place } }),
  });
  for (place of ["first", "second", "", "third"]) await server.settles({ ...small, [name]: "first" });
  expect(server.state[name]).toBe("third");
  offerZone(d, "fourth");
  expect((await server.plan({ ...small, [name]: "fourth" })).action).toBe("replace");
});

test("a zone may be rewritten with a host, or as a hint", async () => {
  const d = await driver();
  offerZone(d, "other");
  const server = await d.create(SERVER, { ...small, availability_zone: "nova" });
  await server.settles({ ...small, availability_zone: "nova:host" });
  await server.updates({ ...small, availability_zone_hints: "nova" });
  expect((await server.plan({ ...small, availability_zone_hints: "other" })).action).toBe("replace");
});

test("state in upstream's spelling plans nothing", async () => {
  const d = await driver();
  const zeros = {
    admin_pass: null,
    config_drive: false,
    key_pair: "",
    hypervisor_hostname: "",
    metadata: {},
    tags: [],
    personality: [],
  };
  const local = await d.create(SERVER, small);
  for (const config of [small, { ...bare, image_name: "cirros" }]) {
    await d.open(SERVER, { ...local.state, ...zeros, image_name: "Image not found" }).settles(config);
  }
  const group = await newServerGroup();
  const config = { ...small, block_device: [rootVolume], scheduler_hints: [{ group }], user_data: SCRIPT };
  const { state } = await d.create(SERVER, config);
  const device = { boot_index: 0, delete_on_termination: false, multiattach: false, volume_type: "", disk_bus: "" };
  await d
    .open(SERVER, {
      ...state,
      ...zeros,
      image_id: "Attempt to boot from volume - no image supplied",
      image_name: null,
      block_device: [{ ...rootVolume, ...device }],
      scheduler_hints: [{ group, query: [], same_host: [], target_cell: "", additional_properties: {} }],
    })
    .settles(config);
});

test("a refresh asks Nova for the server alone, and neither Glance nor Cinder", async () => {
  const first = await driver();
  for (const config of [small, { ...bare, block_device: [rootVolume] }]) {
    const server = await first.create(SERVER, config);
    const d = await driver();
    await server.in(d).refresh();
    const asked = d.requests().filter(({ service }) => !["identity", "network"].includes(service));
    expect(asked.map(({ path }) => path)).toEqual([expect.stringMatching(`/servers/${server.id}$`)]);
  }
});

test("the data source reads a server", async () => {
  const d = await driver();
  const { id, state } = await d.create(SERVER, { ...small, metadata: { a: "1" }, tags: ["x"] });
  expect(await d.data(SERVER, { id })).toMatchObject({
    image_id: cirros,
    image_name: "cirros",
    flavor_name: "m1.tiny",
    metadata: { a: "1" },
    tags: ["x"],
    power_state: "active",
    access_ip_v4: state.access_ip_v4,
    created: expect.stringMatching(/^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d \+0000 UTC$/),
  });
  const { network } = await d.data(SERVER, { id, network: [{}] });
  expect(network).toMatchObject([{ port: state.network[0].port }]);
  await expect(d.data(SERVER, { id: cirros })).rejects.toThrow(/no server with the id/);
});
