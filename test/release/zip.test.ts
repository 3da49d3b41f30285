import { createHash } from "node:crypto";
import { copyFileSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { unzipSync } from "fflate";
import { expect, test } from "vitest";
import { cleanEnvironment } from "../../src/engine-cli/environment.ts";
import { VERSION } from "../../src/engine-cli/package.ts";
import { PLATFORM } from "../../src/engine-cli/platform.ts";
import { testCloud } from "../support/cloud.ts";
import { enginePath } from "../support/programs.ts";
import { CHECKOUT, run, workspace } from "../tools/workspace.ts";

const RELEASE = join(CHECKOUT, "release");
const SOURCE = "terraform-provider-openstack/openstack";
const PREFIX = `terraform-provider-openstack_${VERSION}_`;
const zips = readdirSync(RELEASE).filter((file) => file.includes(`_${VERSION}_`) && file.endsWith(".zip"));
const read = (file) => readFileSync(join(RELEASE, file));

test("the checksums cover the zips and a manifest for protocol 6", () => {
  const manifest = `${PREFIX}manifest.json`;
  const line = (file) => `${createHash("sha256").update(read(file)).digest("hex")}  ${file}\n`;
  expect(String(read(`${PREFIX}SHA256SUMS`))).toBe([...zips, manifest].sort().map(line).join(""));
  expect(JSON.parse(String(read(manifest)))).toEqual({ version: 1, metadata: { protocol_versions: ["6.0"] } });
});

test.each(zips)("%s holds the executable and the licences", (zip) => {
  const names = [];
  const texts = unzipSync(read(zip), { filter: ({ name }) => names.push(name) > 0 && name.includes("LICENSE") });
  const executable = `terraform-provider-openstack_v${VERSION}${zip.includes("windows") ? ".exe" : ""}`;
  expect(names.sort()).toEqual(["BUN-LICENSE", "LICENSE", "THIRD-PARTY-LICENSES", executable]);
  expect(Buffer.from(texts["BUN-LICENSE"]).toString()).toContain("JavaScriptCore");
  expect(Buffer.from(texts["THIRD-PARTY-LICENSES"]).toString()).toMatch(/^undici .*MIT/m);
});

test("an engine with nothing on PATH installs it from a packed mirror, as upstream's version, and applies", async () => {
  const cloud = await testCloud();
  const { OS_AUTH_URL: auth_url, ...login } = cloud.env();
  const folder = workspace({
    // Together these use the libraries that the executable loads at first use: HTTP, YAML and patterns.
    "clouds.yaml": `clouds:\n  sandbox:\n    auth:\n      auth_url: ${auth_url}\n`,
    "main.tf": `
      terraform {
        required_providers {
          openstack = { source = "${SOURCE}", version = "~> 3.4" }
        }
      }
      resource "openstack_networking_network_v2" "a" { name = "without node" }
      data "openstack_images_image_ids_v2" "a" { name_regex = "^cir+os$" }
      output "images" { value = length(data.openstack_images_image_ids_v2.a.ids) }`,
    "cli.tfrc": 'provider_installation {\n  filesystem_mirror {\n    path = "mirror"\n  }\n}\n',
  });
  for (const registry of ["registry.opentofu.org", "registry.terraform.io"]) {
    const cache = join(folder, "mirror", registry, SOURCE);
    mkdirSync(cache, { recursive: true });
    const zip = `${PREFIX}${PLATFORM}.zip`;
    copyFileSync(join(RELEASE, zip), join(cache, zip.replace(VERSION, "3.4.0")));
  }
  const env = {
    ...cleanEnvironment(),
    ...login,
    PATH: workspace(),
    OS_CLOUD: "sandbox",
    OS_CLIENT_CONFIG_FILE: join(folder, "clouds.yaml"),
    TF_CLI_CONFIG_FILE: join(folder, "cli.tfrc"),
  };
  const engine = async (...args) => run(await enginePath(), [...args, "-no-color"], folder, env);

  expect(await engine("init")).toEqual({ status: 0, output: expect.stringContaining("v3.4.0") });
  expect(await engine("apply", "-auto-approve")).toEqual({ status: 0, output: expect.stringContaining("images = 1") });
  expect((await cloud.http("network").get("networks?name=without%20node")).networks).toHaveLength(1);
});
