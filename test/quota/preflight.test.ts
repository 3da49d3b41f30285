import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, expect, test, vi } from "vitest";
import { preflightCommand } from "../../src/cli/preflight.ts";
import { type Sandbox, startSandbox } from "../../src/sandbox/index.ts";
import { Workspace } from "../support/workspace.ts";

const SECRET = "hush-flavor";
const configuration = (generation, more = "") => `
  variable "region" { default = "RegionOne" }
  provider "openstack" {}
  provider "openstack" {
    alias  = "same"
    region = var.region
  }
  data "openstack_images_image_v2" "os" { name = "cirros" }
  resource "openstack_networking_network_v2" "net" {}
  resource "openstack_networking_subnet_v2" "net" {
    network_id = openstack_networking_network_v2.net.id
    cidr       = "10.0.0.0/24"
  }
  resource "openstack_compute_instance_v2" "web" {
    name        = "web"
    flavor_name = "m1.medium"
    user_data   = "${generation}"
    network { uuid = openstack_networking_subnet_v2.net.network_id }
    block_device {
      source_type           = "image"
      destination_type      = "volume"
      uuid                  = data.openstack_images_image_v2.os.id
      volume_size           = 7
      delete_on_termination = true
    }
  }
  ${more}`;
const MORE = `
  resource "openstack_networking_port_v2" "given" { network_id = openstack_networking_network_v2.net.id }
  resource "openstack_compute_instance_v2" "other" {
    provider    = openstack.same
    name        = "other"
    image_name  = "big"
    flavor_name = "m1.tiny"
    key_pair    = "absent"
    network { port = openstack_networking_port_v2.given.id }
  }
  resource "openstack_compute_instance_v2" "hidden" {
    name         = "hidden"
    image_name   = "cirros"
    flavor_name  = sensitive("${SECRET}")
    network_mode = "none"
  }`;

let sandbox: Sandbox;
let workspace: Workspace;
const plans = {};

beforeAll(async () => {
  const seed = { images: [{ name: "cirros" }, { name: "big", min_disk: 10 }], quotas: { compute: { cores: 2 } } };
  sandbox = await startSandbox({ transitionMs: 0, seed });
  workspace = new Workspace(sandbox.env());
  workspace.write("main.tf", configuration(1, 'resource "openstack_blockstorage_volume_v3" "data" { size = 3 }'));
  expect((await workspace.apply()).errors).toEqual([]);
  for (const [name, more] of Object.entries({ replace: "", more: MORE })) {
    workspace.write("main.tf", configuration(2, more));
    expect((await workspace.plan()).errors).toEqual([]);
    plans[name] = (await workspace.engine("show", "-json", "last.plan")).stdout;
  }
});
afterAll(() => sandbox.close());
afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
  process.exitCode = undefined;
});

async function preflight(content, ...args) {
  for (const [name, value] of Object.entries(sandbox.env())) vi.stubEnv(name, value);
  let text = "";
  vi.spyOn(console, "log").mockImplementation((line) => (text += line));
  workspace.write("plan.json", content);
  const from = sandbox.requests.length;
  await preflightCommand().parseAsync([join(workspace.folder, "plan.json"), ...args], { from: "user" });
  expect(
    sandbox.requests.slice(from).filter(({ method, service }) => method !== "GET" && service !== "identity"),
  ).toEqual([]);
  expect(text).not.toContain(SECRET);
  return { text, status: process.exitCode, json: args.includes("--json") && JSON.parse(text) };
}

const figures = ({ quotas }) =>
  Object.fromEntries(quotas.map(({ quota, used, peak, final, limit }) => [quota, [used, peak, final, limit]]));

test("a replacement fits a full quota, and its deleted disks are listed", async () => {
  const { json, status } = await preflight(`\uFEFF${plans.replace}\r\n`, "--json");
  expect([status, json.ok, json.unjudged]).toEqual([0, true, []]);
  expect(figures(json)).toMatchObject({ cores: [2, 2, 2, 2], gigabytes: [10, 10, 7, -1], port: [1, 1, 1, -1] });
  expect(json.erased.map(({ address, sizeGb }) => [address, sizeGb])).toEqual([
    ["openstack_blockstorage_volume_v3.data", 3],
    ["openstack_compute_instance_v2.web", 7],
  ]);
});

test("the same replacement does not fit if it creates first", async () => {
  const { text, status } = await preflight(plans.replace.replace('["delete","create"]', '["create","delete"]'));
  expect(status).toBe(2);
  expect(text).toMatch(/Nova +cores +2 +4 +2 +2 +exceeded/);
});

test("aliases are summed, and missing names, small flavors and unknowns are told", async () => {
  const { json, status } = await preflight(plans.more, "--json");
  expect(status).toBe(2);
  expect(figures(json)).toMatchObject({ cores: [2, 3, 3, 2], instances: [1, 3, 3, -1], port: [1, 2, 2, -1] });
  expect(json.problems.map(({ argument, message }) => `${argument}: ${message}`)).toEqual([
    expect.stringMatching(/^flavor_name: Its value is sensitive/),
    "flavor_name: The flavor's disk has 1 GB, and the image needs 10.",
    expect.stringMatching(/^key_pair: .*"absent"/),
  ]);
});

test("a dynamic NIC on a new network counts, unless a declared port may be meant", async () => {
  const plan = JSON.parse(plans.more);
  const change = (name) => plan.resource_changes.find((each) => each.name === name);
  for (const block of plan.configuration.root_module.resources) delete block.expressions?.network;
  const open = (await preflight(JSON.stringify(plan), "--json")).json;
  expect(open.quotas.find(({ quota }) => quota === "port").final).toBe(2);
  plan.resource_changes = [change("other")];
  expect(figures((await preflight(JSON.stringify(plan), "--json")).json).port).toEqual([1, 2, 2, -1]);
});

test("the data of other services that a plan deletes is listed", async () => {
  const plan = JSON.parse(plans.replace);
  const deleted = {
    openstack_objectstorage_container_v1: { id: "logs", name: "logs", force_destroy: true },
    openstack_objectstorage_object_v1: { id: "logs/a", container_name: "logs", name: "a" },
    openstack_images_image_v2: { id: "golden" },
    openstack_keymanager_secret_v1: { id: "key" },
    openstack_db_database_v1: { id: "db/shop" },
    openstack_dns_zone_v2: { id: "zone" },
  };
  plan.configuration.provider_config = {};
  plan.resource_changes = Object.entries(deleted).map(([type, before]) => {
    return { address: `${type}.it`, mode: "managed", type, name: "it", change: { actions: ["delete"], before } };
  });
  const { json } = await preflight(JSON.stringify(plan), "--json");
  expect(json.erased.map(({ id }) => id)).toEqual(Object.values(deleted).map(({ id }) => id));
});

test("a removed resource has the login of a provider with another local name", async () => {
  const plan = JSON.parse(plans.replace);
  const { full_name } = plan.configuration.provider_config.openstack;
  plan.configuration.provider_config = { os: { full_name, expressions: { region: { references: ["local.region"] } } } };
  plan.resource_changes = plan.resource_changes.filter(({ name, mode }) => name === "data" && mode === "managed");
  await expect(preflight(JSON.stringify(plan))).rejects.toThrow(/does not hold the region of the provider os\./);
});

test("a usage that cannot be read is said to be unjudged", async () => {
  const remove = sandbox.inject({ service: "compute", path: /quota/, respond: { status: 403, body: {} } });
  const { text, status } = await preflight(plans.replace).finally(remove);
  expect(status).toBe(0);
  expect(text).toMatch(/quotas of Nova could not be read.*403[\s\S]*as far as it could be judged/);
});

test("a provider block that the plan cannot evaluate needs --env-login", async () => {
  const plan = plans.more.replace('["var.region"]', '["local.region"]');
  await expect(preflight(plan)).rejects.toThrow(/does not hold the region of the provider openstack.same/);
  expect((await preflight(plan, "--env-login")).status).toBe(2);
});

test.each([
  ["main.tf", 'provider "openstack" {\n alias = "same"\n region = "${var.region}-2"\n}', false],
  ["main.tf", 'provider "openstack" {\n alias = "same"\n region = var.region == "" ? "a" : "b"\n}', false],
  ["main.tf", 'provider "openstack" {\r\n alias = "same"\r\n region = var.region # ours\r\n}', true],
  ["main.tf", 'provider "openstack" {\n alias = "same"\n region = "${var.region}"\n}', true],
  ["main.tf.json", '{"provider": {"openstack": {"alias": "same", "region": "${upper(var.region)}"}}}', false],
  ["main.tf.json", '{"provider": {"openstack": {"alias": "same", "region": "${var.region}"}}}', true],
])("a variable is a provider's value only if it is the whole expression (%#)", async (file, text, isWhole) => {
  const root = new Workspace({});
  root.write(file, text);
  vi.spyOn(process, "cwd").mockReturnValue(root.folder);
  const outcome = await preflight(plans.more).then((report) => report.text, String);
  expect(outcome).toMatch(isWhole ? /The apply cannot succeed/ : /does not hold the region/);
  expect(outcome).not.toMatch(/is taken to use/);
});

test("away from its root module, a plan's provider variables are said to be unchecked", async () => {
  expect((await preflight(plans.more)).text).toMatch(
    /openstack.same is taken to use its variables unchanged for region/,
  );
});

test.each([
  [() => plans.more.slice(0, -9), /cut short/],
  [() => Buffer.from(`\uFEFF${plans.more}`, "utf16le"), /UTF-16/],
  [() => readFileSync(join(workspace.folder, "terraform.tfstate")), /a state, not a plan/],
  [() => plans.more.replace('"errored":false', '"errored":true'), /planning failed/],
])("a file that is no usable plan is refused by its cause (%#)", async (content, cause) => {
  const error = await preflight(content()).catch((thrown) => thrown);
  expect(error.message).toMatch(cause);
  expect(error.message).not.toContain(SECRET);
});
