import { mkdtempSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, expect, inject, onTestFinished, test, vi } from "vitest";
import { auditCommand } from "../../src/cli/audit.ts";
import { network, Stack } from "../../src/index.ts";
import { type Sandbox, startSandbox } from "../../src/sandbox/index.ts";
import { Http, logIn } from "../support/http.ts";
import { enginePath } from "../support/programs.ts";
import { Workspace } from "../support/workspace.ts";
import { PROJECT, SECRETS } from "./adopt-project.ts";

let sandbox: Sandbox;
let project: Workspace;
let state: string;
let restore: () => void;

beforeAll(async () => {
  sandbox = await startSandbox({ transitionMs: 0 });
  project = new Workspace(sandbox.env());
  project.write("main.tf", PROJECT);
  expect((await project.apply()).errors).toEqual([]);
  state = join(project.folder, "terraform.tfstate");
  ({ restore } = sandbox.snapshot());
});
afterAll(() => sandbox.close());
afterEach(() => {
  restore();
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
  process.exitCode = undefined;
});

const http = (service) => new Http(() => logIn(sandbox.env()), service);
const idOf = (type) =>
  project.instances().find((each) => each.managed && each.type === `openstack_${type}`).attributes.id;

function fileWith(text) {
  const path = join(mkdtempSync(join(inject("runFolder"), "audit-")), "other.tfstate");
  writeFileSync(path, text);
  return path;
}

async function audit(args: string[], env = sandbox.env()) {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const printed = { log: "", error: "" };
  for (const stream of ["log", "error"] as const) {
    vi.spyOn(console, stream).mockImplementation((line) => (printed[stream] += `${line}\n`));
  }
  await auditCommand().parseAsync(args, { from: "user" });
  for (const secret of SECRETS) expect(printed.log + printed.error).not.toContain(secret);
  return { ...printed, status: process.exitCode, json: args.includes("--json") && JSON.parse(printed.log) };
}

test("a project that a folder's state holds is clean, and the audit only reads", async () => {
  const before = sandbox.requests.length;
  const { json, status } = await audit([project.folder, project.folder, "--json", "--engine", await enginePath()]);
  expect([json, status]).toEqual([{ unmanaged: [], managedTwice: [], missing: [], drifted: [] }, 0]);
  const writes = sandbox.requests
    .slice(before)
    .filter(({ method, path }) => !/GET|HEAD/.test(method) && !path.endsWith("/tokens"));
  expect(writes).toEqual([]);
});

test("it finds each kind, and writes HCL for the unmanaged objects alone", async () => {
  const [neutron, group, snapshot] = [
    http("network"),
    idOf("networking_secgroup_v2"),
    idOf("blockstorage_snapshot_v3"),
  ];
  const volume = (await http("volume").post("volumes", { volume: { name: "left over", size: 3 } })).volume.id;
  const rule = {
    security_group_id: group,
    direction: "ingress",
    protocol: "tcp",
    port_range_min: 23,
    port_range_max: 23,
  };
  const added = (await neutron.post("security-group-rules", { security_group_rule: rule })).security_group_rule.id;
  const router = idOf("networking_router_v2");
  await neutron.put(`routers/${router}`, { router: { description: "by hand" } });
  await http("volume").delete(`snapshots/${snapshot}`);
  const copy = JSON.parse(readFileSync(state, "utf8"));
  copy.resources = copy.resources.filter(
    ({ instances }) => instances[0].attributes.id === idOf("compute_servergroup_v2"),
  );
  const other = fileWith(`\ufeff${JSON.stringify(copy, null, 2).replaceAll("\n", "\r\n")}`);

  const out = join(other, "..", "out");
  const { json, status } = await audit([state, other, "--json", "--out", out]);
  expect(status).toBe(2);
  expect(json).toMatchObject({
    unmanaged: [
      { id: added },
      { type: "openstack_blockstorage_volume_v3", id: volume, ageDays: 0, sizeBytes: 3 * 2 ** 30 },
    ],
    managedTwice: [{ type: "openstack_compute_servergroup_v2", holders: [{ source: state }, { source: other }] }],
    missing: [{ id: snapshot }],
    drifted: [
      { id: router, changes: ["description"] },
      { id: group, changes: [`added rule ${added}`] },
    ],
  });
  expect(readFileSync(join(out, "imports.tf"), "utf8").match(/id = .*/g)).toEqual([
    `id = "${added}"`,
    `id = "${volume}"`,
  ]);
  expect((await audit([state])).log).toMatch(/left over +0 d +3 GiB/);
});

test("a group that was added to a server by hand is drift, also after a refresh", async () => {
  const server = project
    .instances()
    .find(({ type, attributes }) => type.endsWith("instance_v2") && attributes.network[0]?.uuid).attributes;
  const { port } = await http("network").get(`ports/${server.network[0].port}`);
  const extra = (await http("network").post("security-groups", { security_group: { name: "open" } })).security_group.id;
  await http("network").put(`ports/${port.id}`, { port: { security_groups: [...port.security_groups, extra] } });
  const { drifted } = (await audit([state, "--json"])).json;
  expect(drifted.flatMap(({ changes }) => changes)).toContain(`added security group ${extra} ("open")`);
});

test("what Glance adds to a new image is no drift, and a property added by hand is", async () => {
  const workspace = new Workspace(sandbox.env());
  workspace.write(
    "main.tf",
    `resource "openstack_images_image_v2" "it" {
      name             = "it"
      container_format = "bare"
      disk_format      = "raw"
      local_file_path  = "${fileWith("disk")}"
      properties       = { os_distro = "debian" }
    }`,
  );
  expect((await workspace.apply()).errors).toEqual([]);
  const drift = async () => (await audit([join(workspace.folder, "terraform.tfstate"), "--json"])).json.drifted;
  expect(await drift()).toEqual([]);
  sandbox.patch("images", workspace.instances()[0].attributes.id, { os_type: "linux" });
  expect(await drift()).toMatchObject([{ changes: ["properties"] }]);
});

test("a stack's objects are that stack's, and fail no audit", async () => {
  const stack = new Stack({ name: "lab", env: sandbox.env(), backoffMs: 1 });
  stack.add(network, { name: "lab" });
  await stack.apply();
  const { json, status } = await audit([state, "--json"]);
  expect([json.unmanaged, json.stacks, status]).toMatchObject([[], [{ name: "lab", stack: "lab" }], 0]);
});

test("a service that refuses a list makes the audit fail, and not pass", async () => {
  onTestFinished(
    sandbox.inject({ path: /\/backups/, respond: { status: 403, body: { forbidden: { code: 403, message: "No." } } } }),
  );
  const { status, error } = await audit([state]);
  expect([status, error]).toEqual([1, expect.stringMatching(/refuses to list backup/)]);
});

test("a state of another project is an error, and nothing in it counts as missing", async () => {
  const other = await startSandbox({ transitionMs: 0 });
  const { status, json, error } = await audit([state, "--json"], other.env("admin")).finally(() => other.close());
  expect([status, json.missing]).toEqual([1, []]);
  expect(error).toMatch(/It belongs to the project demo/);
});

test.for([
  ['{"version": 4, "resources": [{"password": "hunter2"', /cut short/],
  ["", /cut short/],
  ['{"version": 3, "backend": {}}', /only a backend's settings/],
  ['{"format_version": "1.0", "values": {}}', /show -json/],
  ['{"encrypted_data": "x"}', /encrypted/],
  ['{"version": 4, "resources": [{"type": 1}]}', /format that Stackwright does not know/],
] as const)("the state %s is refused by name", async ([text, message]) => {
  const failure = await audit([fileWith(text)]).catch((error) => error.message);
  expect(failure).toMatch(message);
  expect(failure).toMatch(/other\.tfstate/);
  expect(failure).not.toContain("hunter2");
});

test("a state past the limit is refused unread", async () => {
  const path = fileWith("");
  truncateSync(path, 2 ** 30);
  await expect(audit([path])).rejects.toThrow(/larger than 256 MiB/);
});
