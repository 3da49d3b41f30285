import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { buildPackage } from "../../scripts/build-package.ts";
import { buildProvider } from "../../scripts/build-provider.ts";
import { cleanEnvironment } from "../../src/engine-cli/environment.ts";
import { findEngine } from "../../src/engine-cli/find-engine.ts";
import { enginePath } from "../support/programs.ts";
import { CHECKOUT, CLI, run, start, workspace } from "./workspace.ts";

beforeAll(() => Promise.all([buildProvider(), buildPackage()]));

test("the demo builds, settles and destroys, whatever the user's own settings", async () => {
  const folder = workspace({ "broken.rc": "}", "clouds.yaml": "clouds: [" });
  const { status, output } = await run(CLI, ["demo"], folder, {
    ...process.env,
    PATH: `${dirname(await findEngine())}:${process.env.PATH}`,
    TMPDIR: folder,
    NO_COLOR: "",
    OS_CLOUD: "production",
    OS_REGION_NAME: "elsewhere",
    TF_CLI_CONFIG_FILE: join(folder, "broken.rc"),
    TF_VAR_external_network: "theirs",
  });
  expect(output).toMatch(/10 added.*public_address = "\d+\..*No changes.*10 destroyed.*The demo passed/s);
  expect(output).not.toContain("\u001b");
  expect(status).toBe(0);
  expect(readdirSync(folder)).toEqual(["broken.rc", "clouds.yaml"]);
});

test("pasting what the sandbox prints points a shell at it, and at no other cloud", async () => {
  const folder = workspace();
  const output = await start(CLI, ["sandbox"], folder, process.env).printed("clouds:");
  const pasted = output.match(/^(unset|export) .*$/gm).join("\n");
  const shell = await run("sh", ["-c", `${pasted}\nenv`], folder, { ...process.env, OS_CLOUD: "production" });
  expect(shell.output).not.toContain("OS_CLOUD=");
  const url = new URL(shell.output.match(/^OS_AUTH_URL=(.*)$/m)[1]);
  expect((await fetch(url)).status).toBe(200);

  expect(await run(CLI, ["sandbox", "--port", url.port], folder, process.env)).toEqual({
    status: 1,
    output: `stackwright: Port ${url.port} is in use. Choose another with --port.\n`,
  });
});

test.each(["http", "70000", "-1", ""])("the sandbox refuses the port %j", async (port) => {
  const result = await run(CLI, ["sandbox", `--port=${port}`], CHECKOUT, process.env);
  expect(result).toEqual({ status: 1, output: expect.stringContaining("from 0 to 65535") });
});

test("a served sandbox prints JSON, and keeps its objects when it is stopped", async () => {
  const folder = workspace();
  const { child, printed, finished } = start(CLI, ["sandbox", "--json", "--state", "s.json"], folder, process.env);
  const { auth_url, env, admin_env } = JSON.parse(await printed("}\n"));
  expect([env.OS_AUTH_URL, env.OS_USERNAME, admin_env.OS_USERNAME]).toEqual([auth_url, "demo", "admin"]);
  expect(readdirSync(folder)).toEqual(["s.json", "s.json.lock"]);
  child.kill("SIGINT");
  await finished;
  expect(child.signalCode).toBe("SIGINT");
  expect(readdirSync(folder)).toEqual(["s.json"]);
});

describe("sandbox -- COMMAND", () => {
  const NETWORK = `terraform {
    required_providers {
      openstack = { source = "terraform-provider-openstack/openstack" }
    }
  }
  resource "openstack_networking_network_v2" "net" {}\n`;

  /** Runs a shell script, in which $ENGINE is the engine's bare name. No provider can be downloaded. */
  async function inSandbox(folder: string, script: string, options: string[] = [], variables = {}) {
    const engine = await enginePath();
    const config = workspace({ rc: `provider_installation {\n filesystem_mirror { path = "${workspace()}" }\n}\n` });
    return run(CLI, ["sandbox", ...options, "--", "sh", "-c", script], folder, {
      ...cleanEnvironment(),
      PATH: `${dirname(engine)}:${process.env.PATH}`,
      TF_CLI_CONFIG_FILE: join(config, "rc"),
      ENGINE: basename(engine),
      ...variables,
    });
  }

  test("runs the guide's example", async () => {
    const folder = workspace({ "clouds.yaml": "clouds: [", "secure.yaml": "clouds: [" });
    cpSync(join(CHECKOUT, "examples/tested-module"), folder, { recursive: true });
    const script = "$ENGINE init -no-color && $ENGINE test -no-color";
    const result = await inSandbox(folder, script, ["--seed", "seed.yaml"], { OS_CLOUD: "production" });
    expect(result).toEqual({ status: 0, output: expect.stringContaining("1 passed, 0 failed") });
  });

  test("replaces the cloud's variables, keeps the others, and returns the status", async () => {
    const variables = { OS_TOKEN: "theirs", TF_VAR_size: "3" };
    const script = 'echo "$OS_TOKEN,$TF_VAR_size,$OS_USERNAME"; exit 7';
    expect(await inSandbox(workspace(), script, [], variables)).toEqual({ status: 7, output: ",3,demo\n" });
  });

  test("passes a signal on, and then saves the state", async () => {
    const folder = workspace();
    const script = 'process.on("SIGTERM", () => process.exit(9)); console.log("ready"); setInterval(() => {}, 1000)';
    const args = ["sandbox", "--state", "s.json", "--", process.execPath, "-e", script];
    const { child, printed, finished } = start(CLI, args, folder, process.env);
    await printed("ready");
    child.kill("SIGTERM");
    expect((await finished).status).toBe(9);
    expect(readdirSync(folder)).toEqual(["s.json"]);
  });

  test("leaves a real cloud's state as it is, even if the engine is started by its path", async () => {
    const provider = 'provider["registry.opentofu.org/terraform-provider-openstack/openstack"]';
    const instances = [{ schema_version: 0, attributes: { id: "0a0a0a0a-0a0a-4a0a-8a0a-0a0a0a0a0a0a" } }];
    const resources = [{ mode: "managed", type: "openstack_networking_network_v2", name: "net", provider, instances }];
    const state = JSON.stringify({ version: 4, terraform_version: "1.6.0", serial: 1, lineage: "a", resources });
    const folder = workspace({ "prod/main.tf": NETWORK, "prod/terraform.tfstate": state });
    const destroy = "-chdir=prod destroy -auto-approve -no-color";
    const { status, output } = await inSandbox(folder, `$ENGINE ${destroy}; "$BY_PATH" ${destroy}`, [], {
      BY_PATH: await enginePath(),
    });
    expect(output).toMatch(/the state holds openstack_networking_network_v2.net.*The sandbox does not have it/s);
    expect(status).toBe(1);
    expect(JSON.parse(readFileSync(join(folder, "prod/terraform.tfstate"), "utf8")).resources).toHaveLength(1);
  });

  test("does not open a remote backend", async () => {
    const folder = workspace({ "main.tf": `${NETWORK}terraform {\n backend "http" {}\n}\n` });
    const { status, output } = await inSandbox(folder, "$ENGINE init && $ENGINE apply -auto-approve");
    expect(output).toContain('the state is in the backend "http"');
    expect(status).toBe(1);
    expect(existsSync(join(folder, ".terraform/terraform.tfstate"))).toBe(false);
  });
});

test("the library starts a sandbox", async () => {
  const script = `import { startSandbox } from "stackwright";
    const sandbox = await startSandbox({ port: 0 });
    console.log((await fetch(sandbox.authUrl)).status + "");
    await sandbox.close();`;
  const result = await run(process.execPath, ["--input-type=module", "-e", script], CHECKOUT, process.env);
  expect(result).toEqual({ status: 0, output: "200\n" });
});

test("the package depends on exactly what its command and library import", () => {
  const lib = join(CHECKOUT, "dist/lib");
  const imported = readdirSync(lib, { recursive: true })
    .filter((file) => file.endsWith(".js"))
    .flatMap((file) => [
      ...readFileSync(join(lib, file), "utf8").matchAll(/(?:from |import\()"((?:@[\w-]+\/)?\w[\w.-]*)["/]/g),
    ])
    .map((match) => match[1]);
  const { dependencies } = JSON.parse(readFileSync(join(CHECKOUT, "package.json"), "utf8"));
  expect(new Set(imported)).toEqual(new Set(Object.keys(dependencies)));
});
