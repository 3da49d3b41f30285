import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { buildPackage } from "../../scripts/build-package.ts";
import { buildProvider } from "../../scripts/build-provider.ts";
import { cleanEnvironment } from "../../src/engine-cli/environment.ts";
import { testCloud } from "../support/cloud.ts";
import { enginePath } from "../support/programs.ts";
import { CHECKOUT, CLI, run, start, workspace } from "./workspace.ts";

beforeAll(() => Promise.all([buildProvider(), buildPackage()]));

const cloud = await testCloud();
const { sandbox } = cloud;
const SOURCE = "terraform-provider-openstack/openstack";
const REQUIRED = `terraform {\n required_providers {\n openstack = { source = "${SOURCE}" }\n}\n}\n`;

async function rootModule(hcl: string) {
  const provider = JSON.stringify(join(CHECKOUT, "dist/provider"));
  const folder = workspace({
    "main.tf": REQUIRED + hcl,
    "cli.tfrc": `provider_installation {\n dev_overrides {\n "${SOURCE}" = ${provider}\n}\n}\n`,
  });
  const env = { ...cleanEnvironment(), ...cloud.env(), TF_CLI_CONFIG_FILE: join(folder, "cli.tfrc") };
  const program = await enginePath();
  const journal = join(folder, ".terraform/stackwright-journal");
  return {
    folder,
    journal,
    journalText: () =>
      readdirSync(journal)
        .map((name) => readFileSync(join(journal, name), "utf8"))
        .join(""),
    engine: (...args) => start(program, [...args, "-no-color"], folder, env),
    recover: (...args) => run(process.execPath, [CLI, "recover", "--engine", program, ...args], folder, env),
  };
}

test("a killed apply stops the next plan, and recover places identical parents by their dependants", async () => {
  const { journal, journalText, engine, recover } = await rootModule(`
    resource "openstack_networking_network_v2" "twin" { count = 3 }
    resource "openstack_networking_subnet_v2" "own" {
      for_each   = { "a\\"$\${b}" = 0, c = 1, d = 2 }
      network_id = openstack_networking_network_v2.twin[each.value].id
      cidr       = "10.0.\${each.value}.0/24"
    }
    resource "openstack_blockstorage_volume_v3" "unanswered" {
      size       = 1
      metadata   = { key = "hunter2" }
      depends_on = [openstack_networking_subnet_v2.own]
    }`);
  const applying = engine("apply", "-auto-approve");
  const after = () => process.kill(-applying.child.pid, "SIGKILL");
  const remove = sandbox.inject({ method: "POST", path: /volumes$/, after });
  onTestFinished(remove);
  await applying.finished;
  remove();
  expect(journalText()).toContain("stackwright-");
  expect(journalText()).not.toContain("hunter2");

  const stopped = await engine("plan", "-lock=false").finished;
  expect(stopped).toEqual({ status: 1, output: expect.stringMatching(/stackwright\s+recover/) });
  expect(await recover()).toEqual({ status: 0, output: expect.stringContaining("was cut short") });
  const { output } = await engine("apply", "-auto-approve").finished;
  expect(output).toMatch(/7 imported, 0 added, \d changed, 0 destroyed/);
  expect(await engine("plan", "-detailed-exitcode").finished).toMatchObject({ status: 0 });
  expect(existsSync(journal)).toBe(false);
});

test("an engine that dies after the provider has ended is noticed, and its log recovers too", async () => {
  const { folder, journal, engine, recover } = await rootModule('resource "openstack_networking_router_v2" "a" {}');
  const { output } = await engine("apply", "-auto-approve").finished;
  writeFileSync(join(folder, "terraform.tfstate"), "");
  const stopped = await engine("plan").finished;
  expect(stopped.status).toBe(process.platform === "linux" ? 1 : 0);

  rmSync(journal, { recursive: true });
  writeFileSync(join(folder, "apply.log"), output.replace(/^/gm, "2027-01-02T03:04:05Z ").replaceAll("\n", "\r\n"));
  expect(await recover("--log", "apply.log")).toMatchObject({ status: 0 });
  const [, id] = /\[id=(.*)\]/.exec(output);
  expect(readFileSync(join(folder, "recovered.tf"), "utf8")).toContain(
    `to = openstack_networking_router_v2.a\n  id = "${id}"`,
  );
});
