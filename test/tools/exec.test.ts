import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { buildPackage } from "../../scripts/build-package.ts";
import { buildProvider } from "../../scripts/build-provider.ts";
import { cleanEnvironment } from "../../src/engine-cli/environment.ts";
import { findEngine } from "../../src/engine-cli/find-engine.ts";
import { CLI, run, start, workspace, writeFiles } from "./workspace.ts";

beforeAll(() => Promise.all([buildProvider(), buildPackage()]));

const onPath = (name) => spawnSync("sh", ["-c", `command -v ${name}`], { encoding: "utf8" }).stdout.trim();
const ENGINES = [...new Set([await findEngine(), onPath("terraform")].filter(Boolean))];
const UPSTREAM = "terraform-provider-openstack/openstack";
const SUCCESS = { status: 0, output: expect.any(String) };

const requires = (name, source, version) =>
  `terraform {\n  required_providers {\n    ${name} = { source = "${source}", version = "${version}" }\n  }\n}\n`;

/** A provider package for a filesystem mirror. Engines can install it; run, it only leaves a mark. */
const standIn = (source, version) =>
  Object.fromEntries(
    ["registry.opentofu.org", "registry.terraform.io"].map((host) => [
      `mirror/${host}/${source}/${version}/${process.platform}_${process.arch.replace("x64", "amd64")}/terraform-provider-${source.split("/")[1]}`,
      `#!/bin/sh\ntouch "$HOME/ran-${source.split("/")[1]}"\n`,
    ]),
  );

/** A user's home, with a stack whose nested module pins an old upstream, and a CLI configuration that stays offline. */
function user(engine) {
  const home = workspace({
    "stack/main.tf": 'module "outer" { source = "./outer" }\n',
    "stack/outer/main.tf": `${requires("openstack", UPSTREAM, ">= 1.0, != 1.18.0")}module "inner" { source = "./inner" }\n`,
    "stack/outer/inner/main.tf": `${requires("openstack", UPSTREAM, "~> 1.17")}resource "openstack_networking_network_v2" "n" {}\n`,
    "mirror/.keep": "",
    "tmp/.keep": "",
  });
  writeFiles(home, { ".terraformrc": `provider_installation {\n  filesystem_mirror { path = "${home}/mirror" }\n}\n` });
  const env = {
    ...cleanEnvironment(),
    HOME: home,
    TMPDIR: join(home, "tmp"),
    XDG_CONFIG_HOME: undefined,
    TF_CLI_CONFIG_FILE: undefined,
    TF_CLI_ARGS: "-no-color",
    OS_AUTH_URL: "http://127.0.0.1:1/v3", // a new network is planned without a cloud
    OS_TOKEN: "unused",
  };
  const lockFile = join(home, "stack/.terraform.lock.hcl");
  return {
    home,
    env,
    lock: () => (existsSync(lockFile) ? readFileSync(lockFile, "utf8") : ""),
    plain: (...args) => run(engine, ["-chdir=stack", ...args], home, env),
    exec: (...args) => run(CLI, ["exec", "--", engine, "-chdir=stack", ...args], home, env),
  };
}

describe.each(ENGINES)("exec -- %s", (engine) => {
  test("with no lock file, init installs nothing and plan runs our provider", async () => {
    const { home, exec, plain, lock } = user(engine);
    expect(await exec("init")).toEqual(SUCCESS);
    expect(await exec("plan", "-detailed-exitcode")).toEqual({
      status: 2,
      output: expect.stringContaining("1 to add"),
    });
    expect(lock()).not.toContain(UPSTREAM);
    expect(readdirSync(join(home, "tmp"))).toEqual([".keep"]);
    expect(await plain("plan")).toEqual({ status: 1, output: expect.stringContaining("init") });
  });

  test("upstream's lock entry and installation survive, while other providers install", async () => {
    const { home, exec, plain, lock } = user(engine);
    writeFiles(home, standIn(UPSTREAM, "1.17.0"));
    expect(await plain("init")).toEqual(SUCCESS);
    const locked = lock();
    writeFiles(home, { ...standIn(UPSTREAM, "1.54.0"), ...standIn("acme/other", "2.0.0") });

    expect(await exec("init", "-upgrade")).toEqual(SUCCESS);
    expect(await exec("plan")).toEqual(SUCCESS);
    expect(lock()).toBe(locked);
    expect(existsSync(join(home, "ran-openstack"))).toBe(false);
    await plain("plan");
    expect(existsSync(join(home, "ran-openstack"))).toBe(true);

    rmSync(join(home, "stack/.terraform"), { recursive: true });
    expect(await exec("init", "-lockfile=readonly")).toEqual(SUCCESS);
    expect(await exec("plan")).toEqual(SUCCESS);

    writeFiles(home, { "stack/other.tf": requires("other", "acme/other", "2.0.0") });
    expect(await exec("init")).toEqual(SUCCESS);
    expect(lock()).toContain("acme/other");
    expect(lock()).toContain(locked.slice(locked.indexOf('provider "')));
  });

  const hcl = (home) => `\uFEFF# provider_installation { is not here\r
/* nor } here */ disable_checkpoint = true\r
provider_installation { // mine\r
  dev_overrides { "${UPSTREAM}" = "${home}/mirror" }\r
  dev_overrides {\r
    "acme/other" = "${home}/other {build}"\r
  }\r
  filesystem_mirror { path = "${home}/mirror" }\r
}`;
  const json = (home) =>
    JSON.stringify({
      credentials: { "example.invalid": { token: 'a"${b' } },
      provider_installation: [
        {
          dev_overrides: { [UPSTREAM]: `${home}/mirror`, "acme/other": `${home}/other {build}` },
          filesystem_mirror: [{ path: `${home}/mirror`, include: ["*/*"] }, { path: home }],
        },
      ],
    });
  test.each([
    [".terraformrc", hcl],
    [".terraform.d/mine.tfrc.json", json],
    ["named.rc", json],
  ])("the user's own settings in %s still hold", async (file, config) => {
    const { home, env, exec } = user(engine);
    expect(await exec("init")).toEqual(SUCCESS);
    writeFiles(home, { ".terraformrc": "", "other {build}/.keep": "", [file]: config(home) });
    if (file === "named.rc") env.TF_CLI_CONFIG_FILE = join(home, file);
    const { status, output } = await exec("plan");
    expect(output).toContain(`acme/other in ${home}/other {build}`);
    expect(output).not.toContain("Error");
    expect(status).toBe(0);
    expect(readFileSync(join(home, file), "utf8")).toBe(config(home));
  });

  test("a token saved by login still holds", async () => {
    const { home, exec } = user(engine);
    writeFiles(home, { ".terraform.d/credentials.tfrc.json": '{"credentials":{"not a host":{"token":"t"}}}' });
    expect((await exec("version")).output).toMatch(/credentials "not a host" block has an invalid hostname/);
  });
});

describe("exec", () => {
  const exec = (args, files = {}) => {
    const home = workspace(files);
    return start(CLI, ["exec", ...args], home, { PATH: process.env.PATH, HOME: home });
  };

  test.each([
    [["--", "sh", "-c", "exit 7"], 7, ""],
    [["--", "sh", "-c", "kill -KILL $$"], 137, ""],
    [["printf", "%s,", "--help", "--", "a b", "$HOME"], 0, "--help,--,a b,$HOME,"],
    [["--", "no-such-engine"], 1, "stackwright: Cannot run no-such-engine: no such program.\n"],
  ])("%o exits with %d", async (args, status, output) => {
    expect(await exec(args).finished).toEqual({ status, output });
  });

  test.each(['{"credentials": secret', 'credentials "a" { token = "secret"', "}"])(
    "a broken configuration (%s) is named and never quoted",
    async (text) => {
      const { status, output } = await exec(["--", "true"], { ".terraformrc": text }).finished;
      expect([status, output]).toEqual([1, expect.stringContaining(".terraformrc")]);
      expect(output).not.toContain("secret");
    },
  );

  test("a signal that comes as the engine starts reaches it", async () => {
    const script = 'trap "exit 9" TERM; kill -TERM $PPID; for i in $(seq 60); do sleep 0.5; done';
    expect((await exec(["--", "sh", "-c", script]).finished).status).toBe(9);
  });

  // A second signal follows the first through the relay, so by then every copy of the first has arrived.
  const counter = `let count = 0;
    for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => console.log("signal", ++count));
    process.on("SIGHUP", () => { console.log("total", count); process.exit(); });
    process.stdin.resume();
    console.log("ready");`;
  test.each([
    ["SIGINT", "its group, as Ctrl-C does", [-1]],
    ["SIGINT", "its group and itself, as Ctrl-C does under npx", [-1, 1]],
    ["SIGINT", "itself", [1]],
    ["SIGTERM", "itself", [1]],
  ])("%s sent to %s reaches the engine once", async (signal, _, targets) => {
    const { child, printed, finished } = exec(["--", process.execPath, "-e", counter]);
    await printed("ready");
    for (const sign of targets) process.kill(sign * child.pid, signal);
    await printed("signal 1");
    const hangUp = setInterval(() => child.kill("SIGHUP"), 100);
    const { output } = await finished.finally(() => clearInterval(hangUp));
    expect(output).toContain("total 1\n");
  });
});
