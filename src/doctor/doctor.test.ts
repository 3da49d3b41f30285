import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { isDeclaredMicroversion } from "../../test/support/microversions.ts";
import { workspace } from "../../test/tools/workspace.ts";
import { cleanEnvironment } from "../engine-cli/environment.ts";
import { providerBlock } from "../provider/provider-block.ts";
import { startSandbox } from "../sandbox/index.ts";
import { resources } from "../services/index.ts";
import { examine } from "./index.ts";
import { EFFECTS } from "./switch-effects.ts";

const SERVER = 'resource "openstack_compute_instance_v2" "web" {}\n';
const stateOf = (...types) =>
  JSON.stringify({
    resources: types.map((type) => ({
      mode: "managed",
      type,
      name: "old",
      instances: [{ attributes: { admin_pass: "hunter2" } }],
    })),
  });

async function withSandbox() {
  const sandbox = await startSandbox({ regions: ["east", "west"] });
  onTestFinished(() => sandbox.close());
  async function check(files = {}, variables = {}, options = {}) {
    const root = workspace({ engine: "#!/bin/sh\ncat pulled", pulled: "", ...files });
    const env = { ...cleanEnvironment(), ...sandbox.env(), ...variables };
    const sections = await examine({ root, engine: join(root, "engine"), env, limitMs: 60_000, ...options });
    const lines = sections.flatMap(({ title, findings }) => [
      title,
      ...findings.map(({ level, text, details }) => [`${level}: ${text}`, ...details].join(" | ")),
    ]);
    const at = (level) => lines.filter((line) => line.startsWith(`${level}: `));
    return { text: lines.join("\n"), problems: at("problem"), warnings: at("warning") };
  }
  return { sandbox, check };
}

const matching = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

describe("the cloud", () => {
  test("shows the settings with their sources, the login, regions and microversions, and only reads", async () => {
    const { sandbox, check } = await withSandbox();
    const { text, problems, warnings } = await check({ "main.tf": SERVER }, { OS_INTERFACE: "internal" });
    expect([problems, warnings]).toEqual([[], []]);
    expect(text).toMatch(
      /user "demo" from OS_USERNAME.*password from OS_PASSWORD.*interface "internal" from OS_INTERFACE/,
    );
    expect(text).toMatch(/Logged in as "demo" to project "demo".*member/);
    expect(text).toContain("Regions: east, west. Using east.");
    expect(text).toMatch(/Nova \(compute\) at http.*microversions 2\.1 to 2\.\d+/);
    expect(text).toContain("has 1 of the 1 OpenStack types");
    expect(sandbox.requests.filter(({ method }) => method !== "GET")).toMatchObject([{ service: "identity" }]);
  });

  test("a failed login shows no secret, and the folder is still checked", async () => {
    const { check } = await withSandbox();
    const files = { "main.tf": 'resource "openstack_imaginary_v1" "x" {}', pulled: stateOf("openstack_imaginary_v1") };
    const { text, problems } = await check(files, { OS_PASSWORD: "hunter2" });
    expect(problems).toEqual(
      matching(
        /Login to .* failed.*401/,
        /Neither Stackwright nor upstream has openstack_imaginary_v1.*main.tf.*in the state/,
      ),
    );
    expect(text).not.toContain("hunter2");
  });

  test("a silent service is a problem only where it is used, and the others are still checked", async () => {
    const { sandbox, check } = await withSandbox();
    for (const service of ["compute", "image"]) sandbox.inject({ service, stall: true });
    const { text, problems, warnings } = await check({ "main.tf": SERVER }, {}, { limitMs: 1000 });
    expect(problems).toEqual(matching(/Nova \(compute\) does not work.*no reply.*uses openstack_compute_instance_v2/));
    expect(warnings).toEqual(matching(/Glance \(image\) does not work/));
    expect(text).toContain("ok: Cinder");
  });

  test("a silent Keystone and a silent engine end the wait", async () => {
    const { sandbox, check } = await withSandbox();
    sandbox.inject({ service: "identity", stall: true });
    const files = { "main.tf": SERVER, engine: "#!/bin/sh\ntrap '' TERM\nexec sleep 600" };
    const { problems, warnings } = await check(files, {}, { limitMs: 100 });
    expect(problems).toEqual(matching(/Login to .* failed.*no reply/));
    expect(warnings).toEqual(matching(/state was not checked.*within 0.3 s/));
  });

  test.each([
    ["2.88", [], [/to 2\.88 \| lacks 2\.90, [^|]*\| lacks 2\.92, needed for a key pair[^|]*\| lacks 2\.94[^|]*$/]],
    ["2.9", [/lacks 2\.10.*lacks 2\.26, needed for servers.*uses openstack_compute_instance_v2/], []],
  ])("names what Nova %s lacks", async (version, problems, warnings) => {
    const { sandbox, check } = await withSandbox();
    const versions = [
      { min_version: "", version: "" },
      { min_version: "2.1", version },
    ];
    sandbox.inject({ service: "compute", rewrite: () => ({ versions }) });
    const found = await check({ "main.tf": SERVER });
    expect(found).toMatchObject({ problems: matching(...problems), warnings: matching(...warnings) });
  });

  test("a service that only answers 501 is not offered", async () => {
    const { check } = await withSandbox();
    expect((await check()).text).toContain("note: Mistral (workflow) is not offered.");
    const { warnings } = await check({ "main.tf": 'resource "openstack_workflow_cron_trigger_v2" "s" {}' });
    expect(warnings).toEqual(matching(/Mistral \(workflow\) is not offered.*not modelled/));
  });

  test("a Windows path is a literal", async () => {
    const { check } = await withSandbox();
    const { text } = await check({ "main.tf": String.raw`provider "openstack" { cacert_file = "C:\\temp\\ca.pem" }` });
    expect(text).toContain("ca.pem");
    expect(text).not.toMatch(/only an engine can evaluate/i);
  });

  test("ephemeral resources are known, with their arguments", async () => {
    const { check } = await withSandbox();
    const { text, problems } = await check({ "main.tf": 'ephemeral "openstack_identity_token_v3" "t" { size = 1 }' });
    expect(text).toContain("has 1 of the 1 OpenStack types");
    expect(problems).toEqual(matching(/ephemeral.openstack_identity_token_v3 has no argument "size"/));
  });

  test("a service that is not offered stops a switch only if the state has its objects", async () => {
    const { check } = await withSandbox();
    const without = { OS_COMPUTE_SERVICE_TYPE: "none" };
    const missing = matching(/Nova \(compute\) is not offered/);
    expect(await check({ "main.tf": SERVER }, without)).toMatchObject({ problems: [], warnings: missing });
    const pulled = stateOf("openstack_compute_instance_v2");
    expect((await check({ "main.tf": SERVER, pulled }, without)).problems).toEqual(missing);
  });

  test("an unknown region is a problem", async () => {
    const { problems } = await (await withSandbox()).check({}, {}, { region: "north" });
    expect(problems).toEqual(matching(/"north" is not in the catalog, which has: east, west/));
  });

  // test/support/cloud.ts checks the same of every request that the provider sends to a sandbox.
  test("every microversion of a collection is either needed or has a fallback", () => {
    const modules = Object.values(import.meta.glob<object>("../services/*/*api.ts", { eager: true }));
    const used = modules
      .flatMap((each) => Object.values(each))
      .flatMap(({ service, microversion, microversionByKey = {} }) =>
        [microversion, ...Object.values(microversionByKey)].filter(Boolean).map((version) => ({ service, version })),
      );
    expect(used).toContainEqual({ service: "compute", version: "2.74" });
    expect(used.filter(({ service, version }) => !isDeclaredMicroversion(service, version))).toEqual([]);
  });
});

describe("provider blocks", () => {
  test("each is checked with its literals and overrides", async () => {
    const { sandbox, check } = await withSandbox();
    const { text, problems, warnings } = await check({
      "main.tf": `provider "openstack" { region = "east" }
        provider "openstack" {
          alias       = "admin"
          cloud       = "sandbox-admin"
          clouds_file = "team/clouds.yaml"
          insecure    = true
          max_retries = var.retries
        }`,
      "override.tf": 'provider "openstack" { region = "west" }',
      "team/clouds.yaml": sandbox.cloudsYaml(),
    });
    expect([problems, warnings]).toEqual([[], []]);
    expect(text).toMatch(/provider openstack in main.tf.*Using west.*provider openstack.admin in main.tf/s);
    expect(text).toMatch(/user "admin" from .*team.clouds.yaml, line \d+.*insecure "true" from the provider argument/);
  });

  test("half of a login is not joined with the environment's", async () => {
    const { check } = await withSandbox();
    const files = { "main.tf": 'provider "openstack" {\n user_name = "admin"\n password = var.password\n}' };
    const { text, problems, warnings } = await check(files);
    expect([problems, warnings]).toEqual([[], matching(/evaluate the block's password.*without the whole block/)]);
    expect(text).toContain('Logged in as "demo"');
    const bare = await check(files, { OS_AUTH_URL: "" });
    expect(bare).toMatchObject({ problems: [], warnings: matching(/evaluate/, /login was not checked/) });
  });

  test("a template in JSON is no literal", async () => {
    const files = { "main.tf.json": JSON.stringify({ provider: { openstack: { region: "${var.region}" } } }) };
    const { problems, warnings } = await (await withSandbox()).check(files);
    expect([problems, warnings]).toEqual([[], matching(/evaluate the block's region/)]);
  });
});

describe("the folder", () => {
  test("names what 1.x had, with the way forward", async () => {
    const { problems, warnings } = await (await withSandbox()).check({
      "main.tf": `provider "openstack" { use_octavia = true }
        data "openstack_blockstorage_volume_v2" "a" {}
        module "m" { source = "./m" }`,
      "m/main.tf": 'resource "openstack_compute_secgroup_v2" "a" {}',
      pulled: stateOf("openstack_blockstorage_volume_v2"),
    });
    expect(problems).toEqual(
      matching(
        /Use data.openstack_blockstorage_volume_v3 in its place/,
        /m.main.tf.*moved block carries it to openstack_networking_secgroup_v2.*from-1x.md/,
        /provider block has no argument "use_octavia"/,
      ),
    );
    expect(warnings).toEqual(matching(/volume_v2.old in the state.*moved block/));
  });

  test("notes what only Stackwright has, and checks an action's arguments", async () => {
    const { text, problems } = await (await withSandbox()).check({
      "main.tf": `resource "openstack_compute_instance_v2" "web" {
          rebuild_on_image_change = true
          floating_ip             = "192.0.2.1"
          lifecycle {
            action_trigger { actions = [action.openstack_compute_instance_reboot_v2.web] }
          }
        }
        action "openstack_compute_instance_reboot_v2" "web" {
          config { server = "a" }
        }
        action "openstack_imaginary_v1" "x" {}`,
    });
    expect(problems).toEqual(
      matching(
        /Neither.*action.openstack_imaginary_v1/,
        /reboot_v2 has no argument "server"/,
        /no argument "floating_ip"/,
      ),
    );
    expect(
      text
        .split("\n")
        .find((line) => line.includes("go back"))
        ?.split(" | ")
        .slice(1),
    ).toEqual(
      matching(/no argument rebuild_on_image_change\.$/, /reboot_v2.web in main.tf.*no such action/, /action_trigger/),
    );
  });

  test("names the differences from upstream that can change its infrastructure, and no others", async () => {
    const { text, problems, warnings } = await (await withSandbox()).check({
      "main.tf": `resource "openstack_compute_instance_v2" "web" { image_name = var.image }
        resource "openstack_compute_instance_v2" "db" {
          image_name              = "cirros"
          rebuild_on_image_change = true
          metadata                = null
        }
        data "openstack_networking_port_v2" "found" { fixed_ip = "10.0.0.4" }
        module "m" { source = "./m" }`,
      "m/main.tf": 'resource "openstack_networking_port_v2" "vip" {\n fixed_ip { subnet_id = "a" }\n}',
    });
    expect(text.split("\n").filter((line) => line.includes("Unlike upstream"))).toEqual(
      matching(
        /^note: .*taken off a port by hand.*: openstack_networking_port_v2.vip in m.main.tf$/,
        /^note: .*replaces the server.*: openstack_compute_instance_v2.web in main.tf$/,
      ),
    );
    expect([problems, warnings]).toEqual([[], []]);
  });

  test("each such difference is about arguments that exist", () => {
    const fieldsOf = (type) => (type === "provider" ? providerBlock : resources.get(type)).fields;
    const missing = EFFECTS.flatMap((effect) => effect.arguments.filter((name) => !(name in fieldsOf(effect.type))));
    expect(missing).toEqual([]);
  });

  test("says what it could not read, and checks the cloud all the same", async () => {
    const { check } = await withSandbox();
    const broken = await check({ "main.tf": 'provider "openstack" {\n password = "hunter2\n}' });
    expect(broken.problems).toEqual(matching(/Cannot read the configuration.*main.tf, line 2/));
    expect(broken.text).toContain("Logged in");
    expect(broken.text).not.toContain("hunter2");
    const fresh = await check({
      "main.tf": 'module "m" { source = "a/b/c" }',
      engine: "#!/bin/sh\necho No backend >&2; exit 1",
    });
    expect(fresh.warnings).toEqual(matching(/not checked: module.m/, /state was not checked.*No backend/));
  });
});
