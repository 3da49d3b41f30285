import { mkdirSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, expect, inject, onTestFinished, test, vi } from "vitest";
import { adoptCommand } from "../../src/cli/adopt.ts";
import { type Sandbox, startSandbox } from "../../src/sandbox/index.ts";
import { exportRules } from "../../src/services/adopt.ts";
import { resources } from "../../src/services/index.ts";
import { PUBLIC_KEY } from "../scenarios/compute/public-key.ts";
import { driver } from "../support/driver.ts";
import { Http, type Json, logIn } from "../support/http.ts";
import { Workspace } from "../support/workspace.ts";
import { PROJECT, SECRETS } from "./adopt-project.ts";

vi.setConfig({ testTimeout: 120_000, hookTimeout: 120_000 });

const UUID = /[0-9a-f]{8}-[0-9a-f]{4}-/;
let sandbox: Sandbox;

beforeAll(async () => {
  sandbox = await startSandbox({ transitionMs: 0 });
  const builder = new Workspace(sandbox.env());
  builder.write("main.tf", PROJECT);
  expect((await builder.apply()).errors).toEqual([]);
});
afterAll(() => sandbox.close());
afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
  process.exitCode = undefined;
});

const newFolder = () => join(mkdtempSync(join(inject("runFolder"), "adopt-")), "out");

async function adopt(args: string[] = [], { env = sandbox.env(), out = newFolder() } = {}) {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const lines: string[] = [];
  for (const stream of ["log", "error"] as const)
    vi.spyOn(console, stream).mockImplementation((line) => lines.push(line));
  mkdirSync(out, { recursive: true });
  await adoptCommand().parseAsync(["--out", out, ...args], { from: "user" });
  const files = Object.fromEntries(readdirSync(out).map((name) => [name, readFileSync(join(out, name), "utf8")]));
  const { "imports.tf": _imports, "topology.svg": _picture, ...rest } = files;
  return { files, hcl: Object.values(rest).join("\n"), printed: lines.join("\n") };
}

function workspaceOf(files: Record<string, string>, env = sandbox.env()) {
  const workspace = new Workspace(env);
  for (const [name, text] of Object.entries(files)) workspace.write(name, text);
  return workspace;
}

async function expectImportsOnly(files: Record<string, string>, env = sandbox.env()) {
  const workspace = workspaceOf(files, env);
  expect(await workspace.engine("fmt", "-check", "-diff")).toMatchObject({ ok: true, stdout: "" });
  const { errors, warnings, changes } = await workspace.plan();
  expect([...errors, ...warnings]).toEqual([]);
  expect(Object.entries(changes).filter(([, action]) => action !== "import")).toEqual([]);
  expect(Object.keys(changes)).toHaveLength(files["imports.tf"]?.match(/^import /gm)?.length ?? -1);
}

test("every type is adopted, and plans imports only", async () => {
  const { files, hcl } = await adopt();
  const built = [...PROJECT.matchAll(/^ *resource "(\w+)"/gm)].map(([, type]) => type);
  const described = /keypair|interface_attach|_(rules|routes|members|secgroup_associate|compute_floatingip_associate)_/;
  for (const type of built.filter((each) => !described.test(each))) expect(hcl).toContain(`resource "${type}"`);
  expect(files["versions.tf"]).toContain('version = "~> 3.4.0"');
  expect(hcl).not.toMatch(UUID);
  expect(files["topology.svg"]).toContain("web-1");
  await expectImportsOnly(files);
  // Only the image of a disk is ignored, and nothing is ignored to hide a difference in what the cloud shows.
  const ignored = [...hcl.matchAll(/ignore_changes = \[(.*?)\]\n/gs)].flatMap(([, list]) => list.match(/[^\s,]+/g));
  expect([...new Set(ignored)].sort()).toEqual([
    "block_device[0].uuid",
    "delete_default_rules",
    "image_id",
    'metadata["DATABASE_URL"]',
    'metadata["api_key"]',
    'metadata["db_password"]',
  ]);
});

test("every type that can be listed has a rule, under a short name of its own", () => {
  const listable = [...resources.values()].filter(({ list }) => typeof list === "function");
  expect(exportRules.map(({ definition }) => definition)).toEqual(expect.arrayContaining(listable));
  expect(new Set(exportRules.map(({ name }) => name.toLowerCase())).size).toBe(exportRules.length);
});

test("a key pair is counted, and adopted only when its type is asked for", async () => {
  expect((await adopt()).printed).toMatch(/key pair "ops" \(ops\): it belongs to your user/);
  await expectImportsOnly((await adopt(["--type", "key_pair"])).files);
});

test("the output builds the same project in an empty cloud", async () => {
  const { files, hcl } = await adopt();
  const empty = await startSandbox({ transitionMs: 0 });
  onTestFinished(() => empty.close());
  await (await driver({ sandbox: empty })).create("compute_keypair_v2", { name: "ops", public_key: PUBLIC_KEY });
  expect((await workspaceOf({ ...files, "imports.tf": "" }, empty.env()).apply()).errors).toEqual([]);
  // Namesakes and spare addresses are named in the order of their making, and the secrets were left behind.
  const lines = (text: string) =>
    text
      .replace(/\n {2}lifecycle \{.*?\n {2}\}\n/gs, "")
      .replace(/twin_2/g, "twin")
      .replace(/"ip_\w+"/g, "")
      .split("\n")
      .sort();
  expect(lines((await adopt([], { env: empty.env() })).hcl)).toEqual(lines(hcl));
});

test("it only reads, writes no secret, and gives the same files each time", async () => {
  sandbox.requests.length = 0;
  const { files, printed } = await adopt();
  expect(sandbox.requests.filter(({ method, service }) => !/GET|HEAD/.test(method) && service !== "identity")).toEqual(
    [],
  );
  for (const secret of SECRETS) expect(JSON.stringify([files, printed])).not.toContain(secret);
  expect((await adopt()).files).toEqual(files);
});

test("it says what it skipped, without control characters", async () => {
  const { printed } = await adopt();
  for (const owner of ["Neutron", "Nova", "Octavia", "Manila"]) expect(printed).toContain(`${owner} owns it`);
  expect(printed).toContain("block_device holds it");
  expect(printed).toMatch(/server "db.*metadata\["db_password"\] looks as if it holds a secret/);
  expect(printed.replaceAll("\n", "")).not.toMatch(/\p{Cc}/u);
});

test("a secret in a required argument becomes a variable, and one in a nested block is left out", async () => {
  const own = await startSandbox({ transitionMs: 0 });
  onTestFinished(() => own.close());
  const d = await driver({ sandbox: own });
  const { id: network_id } = await d.create("networking_network_v2", { name: "boot" });
  const extra_dhcp_option = [{ name: "bootfile-name", value: "https://pxe:hush-1@boot.invalid/ipxe" }];
  await d.create("networking_port_v2", { name: "node", network_id, extra_dhcp_option });
  const { id: zone_id } = await d.create("dns_zone_v2", { name: "example.test.", email: "ops@example.test" });
  const records = ['"token=hush-2"', '"open"'];
  await d.create("dns_recordset_v2", { zone_id, name: "key.example.test.", type: "TXT", records });
  const { files, hcl, printed } = await adopt([], { env: own.env() });
  expect(JSON.stringify([files, printed])).not.toContain("hush");
  expect(printed).toMatch(/port "node".*extra_dhcp_option looks as if it holds a secret/);
  expect(files["variables.tf"]).toMatch(/type += set\(string\)\n +sensitive += true/);
  const [, variable] = /records += var\.(\w+)/.exec(hcl);
  await expectImportsOnly({ ...files, "given.auto.tfvars": `${variable} = ["other"]\n` }, own.env());
});

test("a rule for ICMP type 0 is reported, and not written as one for every type", async () => {
  onTestFinished(sandbox.snapshot().restore);
  const neutron = new Http(() => logIn(sandbox.env()), "network");
  const { security_group } = await neutron.post("security-groups", { security_group: { name: "replies" } });
  const rule = { security_group_id: security_group.id, direction: "ingress", protocol: "icmp", port_range_min: 0 };
  const { security_group_rule } = await neutron.post("security-group-rules", { security_group_rule: rule });
  const { files, printed } = await adopt();
  expect(printed).toContain("it allows only ICMP type 0");
  expect(files["imports.tf"]).toContain(security_group.id);
  expect(files["imports.tf"]).not.toContain(security_group_rule.id);
});

test("cloud defaults are left out, and choices are kept", async () => {
  const { hcl } = await adopt();
  expect(hcl).not.toMatch(/tenant_id|region|admin_state_up|mac_address|gateway_ip|availability_zone|timeout_/);
  for (const kept of [/weight += 0/, /mtu += 1400/, /delete_default_rules/, /"10.2.0.150"/, /"shutoff"/]) {
    expect(hcl).toMatch(kept);
  }
  expect(hcl).toMatch(/token_ttl += "60"/);
});

test("only the key pairs in use are written, as data sources", async () => {
  const { hcl } = await adopt();
  expect(hcl.match(/\w+ "openstack_compute_keypair_v2" "\w+"/g)).toEqual(['data "openstack_compute_keypair_v2" "ops"']);
  expect(hcl).toMatch(/key_pair += data.openstack_compute_keypair_v2.ops.name/);
});

test("what --type leaves out becomes data sources", async () => {
  const { files, hcl } = await adopt(["--type", "server,floating_ip_association", "--type", "openstack_lb_member_v2"]);
  expect(new Set(hcl.match(/^resource "\w+"/gm)).size).toBe(3);
  expect(hcl).toContain('data "openstack_networking_port_v2" "db"');
  await expectImportsOnly(files);
});

test("--name and --tag select objects with their parts", async () => {
  const addresses = async (...args: string[]) =>
    (await adopt(args)).files["imports.tf"]?.match(/(?<=to = openstack_).*/g);
  expect(await addresses("--tag", "prod", "--type", "network,subnet")).toEqual([
    "networking_network_v2._1_cafe_net",
    "networking_subnet_v2._1_cafe_net_10_1_0_0_24",
  ]);
  expect(await addresses("--name", "w*b")).toEqual([
    "networking_secgroup_v2.web",
    "networking_secgroup_rule_v2.web_tcp_443_from_2jclosed",
  ]);
  await expect(adopt(["--type", "netwrk"])).rejects.toThrow(/not a type to adopt. Did you mean "network"/);
});

test("an administrator gets none of another project's objects", async () => {
  const { hcl } = await adopt([], { env: sandbox.env("admin") });
  expect(hcl).not.toMatch(/twin|edge|web|front|home|spread|"data"/);
});

test("one existing file stops every write", async () => {
  const out = newFolder();
  mkdirSync(out);
  writeFileSync(join(out, "topology.svg"), "mine");
  await expect(adopt([], { out })).rejects.toThrow(/already has topology.svg/);
  expect(readdirSync(out)).toEqual(["topology.svg"]);
  expect(readFileSync(join(out, "topology.svg"), "utf8")).toBe("mine");
});

test("it goes on without a service that is forbidden or absent", async () => {
  onTestFinished(sandbox.inject({ service: "load-balancer", respond: { status: 403 } }));
  const hideShares = (reply: Json) => {
    reply.token.catalog = reply.token.catalog.filter(({ type }: Json) => !type.startsWith("share"));
  };
  onTestFinished(sandbox.inject({ service: "identity", method: "POST", rewrite: hideShares }));
  const { files, printed } = await adopt();
  expect(printed).toMatch(/load-balancer service refuses.*\(403\)/);
  expect(printed).toContain("has no Manila");
  expect(Object.keys(files)).toContain("servers.tf");
  expect(Object.keys(files)).not.toContain("shares.tf");
});

test("an object that cannot be read is reported, and fails the run", async () => {
  onTestFinished(sandbox.inject({ path: /\/os-volume_attachments\/[^/]+$/, respond: { status: 403 } }));
  const { hcl, printed } = await adopt();
  expect(printed).toMatch(/Could not be read.*\n {2}volume attachment "web-1 data"/);
  expect(hcl).toContain('resource "openstack_blockstorage_volume_v3" "data"');
  expect(process.exitCode).toBe(1);
});
