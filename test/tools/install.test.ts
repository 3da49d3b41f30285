import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { zipSync } from "fflate";
import { expect, test } from "vitest";
import { cleanEnvironment } from "../../src/engine-cli/environment.ts";
import { Changes } from "../../src/install/changes.ts";
import { withOriginalEntries, withPackage } from "../../src/install/edit-lock-file.ts";
import { placeGuard } from "../../src/install/guard.ts";
import { findIncompatibilities } from "../../src/install/incompatibilities.ts";
import { install } from "../../src/install/install.ts";
import { LAUNCHER_HASH } from "../../src/install/launcher.ts";
import { readRecord } from "../../src/install/record.ts";
import { uninstall } from "../../src/install/uninstall.ts";
import { enginePath, providerFolder } from "../support/programs.ts";
import { CHECKOUT, run, workspace, writeFiles } from "./workspace.ts";

const UPSTREAM = "terraform-provider-openstack/openstack";
const PLATFORM = `${process.platform}_${process.arch.replace("x64", "amd64")}`;
const SUCCESS = { status: 0, output: expect.any(String) };
const engine = await enginePath();
const ours = join(await providerFolder(), "terraform-provider-openstack");

const requires = (version, more = "") =>
  `terraform {\n required_providers {\n openstack = { source = "${UPSTREAM}", version = "${version}" }\n${more}\n}\n}\n`;

/** A package that engines can install from a mirror. Run, it only leaves a mark. */
const standIn = (mirror, source, version) =>
  Object.fromEntries(
    ["registry.opentofu.org", "registry.terraform.io"].map((host) => [
      `${mirror}/${host}/${source}/${version}/${PLATFORM}/terraform-provider-${source.split("/")[1]}`,
      '#!/bin/sh\ntouch "$HOME/ran-stand-in"\n',
    ]),
  );

/** Every path under a folder, with its mode and contents. */
function snapshot(folder) {
  return readdirSync(folder).map((name) => {
    const path = join(folder, name);
    const stats = lstatSync(path);
    const read = stats.isDirectory() ? snapshot : stats.isSymbolicLink() ? readlinkSync : readFileSync;
    return [name, stats.mode, String(stats.isDirectory() ? JSON.stringify(read(path)) : read(path))];
  });
}

/** A user with no CLI configuration. Each provider that their engine looks for is in a local mirror. */
function user(pin, files = {}) {
  const home = workspace({
    "package.json": '{ "type": "module" }',
    "stack/main.tf": `${requires(">= 1.0")}module "inner" { source = "./inner" }\n`,
    "stack/inner/main.tf": `${requires(pin)}resource "openstack_networking_network_v2" "n" {}\n`,
    ...standIn("registry", UPSTREAM, "3.0.0"),
    ...files,
  });
  const root = join(home, "stack");
  const env = {
    ...cleanEnvironment(),
    HOME: home,
    XDG_CONFIG_HOME: undefined,
    XDG_DATA_HOME: undefined,
    TF_CLI_CONFIG_FILE: undefined,
    OS_AUTH_URL: "http://127.0.0.1:1/v3", // a new network is planned without a cloud
    OS_TOKEN: "unused",
  };
  writeFiles(home, {
    "registry.tfrc": `provider_installation {\n filesystem_mirror { path = "${home}/registry" }\n}\n`,
  });
  const context = { root, engine, env };
  return {
    home,
    root,
    env,
    context,
    lockFile: join(root, ".terraform.lock.hcl"),
    plain: (...args) => run(engine, args, root, env),
    initUpstream: () => run(engine, ["init"], root, { ...env, TF_CLI_CONFIG_FILE: join(home, "registry.tfrc") }),
    there: (from = ours) => install(context, from),
    back: () => uninstall(context, readRecord(root)),
  };
}

test.each([
  ["~> 3.0.0", "3.0.0+stackwright"],
  ["3.0.0", "3.0.0"],
])("with upstream installed at %s, the plain engine runs ours, and every byte comes back", async (pin, version) => {
  const { home, root, lockFile, plain, initUpstream, there, back } = user(pin);
  expect(await initUpstream()).toEqual(SUCCESS);
  writeFileSync(lockFile, `\uFEFF${readFileSync(lockFile, "utf8").replaceAll("\n", "\r\n")}`);
  const before = snapshot(root);

  expect(await there()).toMatchObject({ version, ready: true });
  expect((await there()).changed.size).toBe(0);
  expect(await plain("init", "-upgrade")).toEqual(SUCCESS);
  expect((await plain("plan")).output).toContain("1 to add");
  expect(existsSync(join(home, "ran-stand-in"))).toBe(false);

  await back();
  expect(snapshot(root)).toEqual(before);
});

test("a teammate gets the committed lock file with another build, and is told to install first", async () => {
  const { home, root, lockFile, plain, there } = user("~> 3.0.0");
  expect(await there()).toMatchObject({ ready: false });
  const locked = readFileSync(lockFile, "utf8");
  rmSync(join(root, "terraform.d/stackwright/provider"), { recursive: true });
  expect(await plain("init", "-lockfile=readonly")).toEqual(SUCCESS);
  expect((await plain("plan")).output.replace(/[\s│]+/g, " ")).toContain("Run: stackwright install");

  const build = Buffer.concat([readFileSync(ours), Buffer.from("\n// another build\n")]);
  writeFileSync(join(home, "release.zip"), zipSync({ "terraform-provider-openstack_v9": build }, { level: 0 }));
  const { changed, ready } = await there(join(home, "release.zip"));
  expect([[...changed.keys()], ready]).toEqual([["terraform.d/stackwright/provider"], true]);
  expect(readFileSync(lockFile, "utf8")).toBe(locked);
});

test("once an init has locked upstream again, nothing is planned until the next install", async () => {
  // This stand-in works, as upstream would.
  const newer = Object.keys(standIn("registry", UPSTREAM, "3.0.1")).map((path) => [
    path,
    `#!/bin/sh\nexec "${ours}"\n`,
  ]);
  const { home, root, env, plain, there } = user("~> 3.0.0", Object.fromEntries(newer));
  await there();
  const fromRegistry = { ...env, TF_CLI_CONFIG_FILE: join(home, "registry.tfrc") };
  expect(await run(engine, ["-chdir=stack", "init", "-upgrade"], home, fromRegistry)).toEqual(SUCCESS);
  expect(await plain("plan", "-no-color")).toEqual({
    status: 1,
    output: expect.stringMatching(/stackwright\s+install/),
  });

  const guard = join(root, "stackwright-guard.tf");
  writeFileSync(guard, readFileSync(guard, "utf8").replaceAll("\n", "\r\n"));
  expect([...(await there()).changed.keys()]).not.toContain("stackwright-guard.tf");
  expect((await plain("plan")).output).toContain("1 to add");
});

test("uninstall keeps a provider that was added since, and puts back upstream's own mirror", async () => {
  const mirrors = {
    ...standIn("stack/terraform.d/plugins", UPSTREAM, "3.0.0"),
    ...standIn(".terraform.d/plugins", "zed/other", "2.0.0"),
  };
  const { root, lockFile, plain, there, back } = user("~> 3.0.0", mirrors);
  expect(await plain("init")).toEqual(SUCCESS);
  const [locked, mirror] = [readFileSync(lockFile, "utf8"), snapshot(join(root, "terraform.d"))];
  await there();
  writeFiles(root, {
    "other.tf": 'module "other" { source = "./other" }\n',
    "other/main.tf": requires(">= 1", 'other = { source = "zed/other" }'),
  });
  expect(await plain("init")).toEqual(SUCCESS);
  const added = /\nprovider "[^"]+\/zed\/other".*/s.exec(readFileSync(lockFile, "utf8"))[0];

  await back();
  expect(readFileSync(lockFile, "utf8")).toBe(locked + added);
  expect(snapshot(join(root, "terraform.d"))).toEqual(mirror);
});

test.each([
  [
    "a provider_installation block",
    "~> 3.0",
    { ".terraformrc": 'provider_installation {\n filesystem_mirror { path = "/none" } # terraform.d/plugins\n}' },
    /filesystem_mirror/,
  ],
  [
    "a plugin cache with an exact pin",
    "3.0.0",
    { ".terraformrc": 'plugin_cache_dir = "cache"' },
    /"3.0.0" in inner\/main.tf/,
  ],
  [
    "a newer upstream in the home mirror",
    "~> 3.0",
    standIn(".terraform.d/plugins", UPSTREAM, "3.9.0"),
    /would install upstream 3.9.0/,
  ],
  [
    "a module that is not installed",
    "~> 3.0",
    { "stack/more.tf": 'module "far" { source = "a/b/c" }' },
    /module.far .* get` first/,
  ],
  ["a file of the user's in the guard's place", "~> 3.0", { "stack/stackwright-guard.tf": "" }, /Rename it/],
])("install refuses %s, and changes nothing", async (_, pin, files, message) => {
  const { root, there } = user(pin, files);
  const before = snapshot(root);
  await expect(there()).rejects.toThrow(message);
  expect(snapshot(root)).toEqual(before);
});

test("the block that install asks for makes it work beside another mirror", async () => {
  const { home, there } = user("~> 3.0.0");
  const config = (first, more) =>
    writeFiles(home, {
      ".terraformrc": `provider_installation {\n${first}\nfilesystem_mirror {\npath = "${home}/registry"\n${more}\n}\n}\n`,
    });
  config("", "");
  const { message } = await there().catch((error) => error);
  config(/filesystem_mirror \{.*?\}/s.exec(message)[0], /exclude = .*/.exec(message)[0]);
  expect(await there()).toMatchObject({ version: "3.0.0+stackwright" });
});

test("a provider that does not start is rolled back, to upstream's package too", async () => {
  const { home, root, initUpstream, there } = user("3.0.0", { broken: "#!/bin/sh\nexit 1\n" });
  expect(await initUpstream()).toEqual(SUCCESS);
  const before = snapshot(root);
  await expect(there(join(home, "broken"))).rejects.toThrow(/Nothing was changed/);
  expect(snapshot(root)).toEqual(before);
});

function stored(type, name, attributes, privateState) {
  const kept = Buffer.from(JSON.stringify({ stackwright: privateState })).toString("base64");
  const instances = [{ schema_version: 0, attributes: { id: name, ...attributes }, private: kept }];
  return {
    mode: "managed",
    type: `openstack_${type}`,
    name,
    provider: `provider["registry.opentofu.org/${UPSTREAM}"]`,
    instances,
  };
}
const state = (...resources) =>
  JSON.stringify({ version: 4, terraform_version: "1.0.0", serial: 1, lineage: "l", resources });

test("uninstall names what upstream would refuse or replace, in every workspace, and waits for --yes", async () => {
  const hidden = { unclaimed: ["user_data", "key_pair", "name"], unseen: ["user_data"] };
  const server = (name, attributes, privateState) =>
    stored("compute_instance_v2", name, { name, ...attributes }, privateState);
  const { root, env, context, there } = user("~> 3.0", {
    "stack/more.tf": `provider "openstack" { default_tags = ["a"] }
      data "openstack_networking_ports_v2" "all" {}
      resource "openstack_compute_instance_v2" "hidden" { user_data = "x" }
      resource "openstack_compute_instance_v2" "omitted" { rebuild_on_image_change = true }
      resource "openstack_compute_instance_v2" "created" { user_data = "x" }
      resource "openstack_compute_instance_v2" "disk" {
        block_device { source_type = "image" }
        network { name = "lan" }
      }
      resource "openstack_networking_secgroup_rule_v2" "zero" {}
      resource "openstack_compute_instance_v2" "ignored" {
        user_data = "x"
        lifecycle { ignore_changes = [user_data] }
      }`,
    "stack/terraform.tfstate": state(
      server("hidden", {}, hidden),
      server("omitted", { key_pair: "k" }, hidden),
      server("created", {}),
      server("ignored", {}, hidden),
      server(
        "disk",
        { block_device: [{ source_type: "volume" }], network: [{ name: "lan" }] },
        { unclaimed: ["block_device", "network"] },
      ),
      stored("networking_secgroup_rule_v2", "zero", { port_range_min: 0 }, { unclaimed: ["port_range_min"] }),
    ),
    "stack/terraform.tfstate.d/staging/terraform.tfstate": state(stored("networking_port_manage_v2", "ports", {})),
  });
  await there();
  expect(await run(engine, ["init"], root, env)).toEqual(SUCCESS);
  expect((await findIncompatibilities(context)).problems).toEqual([
    'provider "openstack" in more.tf: upstream has no argument default_tags.',
    "data.openstack_networking_ports_v2.all in more.tf: upstream has no such type.",
    "openstack_compute_instance_v2.omitted in more.tf: upstream has no argument rebuild_on_image_change.",
    "In the workspace default, openstack_compute_instance_v2.disk: imported, and upstream would replace it: its block_device blocks differ from the state.",
    "In the workspace default, openstack_compute_instance_v2.hidden: imported, and upstream would replace it: the state lacks user_data.",
    "In the workspace default, openstack_compute_instance_v2.omitted: imported, and upstream would replace it: the configuration omits key_pair.",
    "In the workspace staging, openstack_networking_port_manage_v2.ports in the state: upstream cannot open it.",
  ]);

  const command = (...args) =>
    run(
      join(CHECKOUT, "node_modules/.bin/tsx"),
      [join(CHECKOUT, "src/cli/main.ts"), "uninstall", "--engine", engine, ...args],
      root,
      env,
    );
  expect(await command()).toEqual({ status: 1, output: expect.stringContaining("the state lacks user_data") });
  expect(readRecord(root)).toBeDefined();
  expect(await command("--yes")).toEqual(SUCCESS);
  expect(existsSync(join(root, "terraform.d"))).toBe(false);
});

test("the state is checked on a backend that has no workspaces", async () => {
  const { context } = user("~> 3.0", {
    "stack/engine": `#!/bin/sh\n[ $1 = get ] && exit\n[ $1 = state ] && exec cat pulled\necho 'workspaces not supported' >&2; exit 1`,
    "stack/pulled": state(stored("networking_port_manage_v2", "ports", {})),
  });
  expect((await findIncompatibilities({ ...context, engine: join(context.root, "engine") })).problems).toEqual([
    "openstack_networking_port_manage_v2.ports in the state: upstream cannot open it.",
  ]);
});

test("imports by identity and queries are named, and so is a state that will need a refresh", async () => {
  const network = stored("networking_network_v2", "lan", {});
  const to = "module.m.openstack_networking_network_v2.lan";
  const { context } = user("~> 3.0", {
    "stack/engine": "#!/bin/sh\n[ $1 = state ] && cat pulled\nexit 0",
    "stack/pulled": state({ ...network, instances: [{ ...network.instances[0], identity: { id: "a" } }] }),
    "stack/a.tf": `import {\n to = ${to}[0]\n identity = { id = "a" }\n}`,
    "stack/b.tf.json": JSON.stringify({ import: [{ to, identity: { id: "b" } }] }),
    "stack/c.tf": `import {\n to = ${to}\n id = "c"\n}\nimport {\n to = other_thing.x\n identity = {}\n}`,
    "stack/all.tfquery.hcl": 'list "openstack_networking_port_v2" "all" { provider = openstack }',
    "stack/other.tfquery.hcl": 'list "other_thing" "all" { provider = other }',
  });
  expect(await findIncompatibilities({ ...context, engine: join(context.root, "engine") })).toEqual({
    problems: [
      "An import block in a.tf: upstream cannot import by identity.",
      "An import block in b.tf.json: upstream cannot import by identity.",
      "all.tfquery.hcl: upstream has no list blocks.",
    ],
    toRefresh: [""],
  });
});

test("uninstall works straight after install, while its providers and a local module await init", async () => {
  const other = 'provider "registry.opentofu.org/zed/other" {\n  version = "2.0.0"\n}\n';
  const { root, context, there, back } = user("~> 3.0", {
    "stack/.terraform.lock.hcl": other,
    "stack/terraform.tfstate": state(stored("networking_port_manage_v2", "ports", {})),
  });
  const before = snapshot(root);
  expect(await there()).toMatchObject({ ready: false });
  expect((await findIncompatibilities(context)).problems).toEqual([
    "openstack_networking_port_manage_v2.ports in the state: upstream cannot open it.",
  ]);
  rmSync(join(root, "terraform.tfstate"));
  expect((await findIncompatibilities(context)).problems).toEqual([]);
  await back();
  expect(snapshot(root)).toEqual(before.filter(([name]) => name !== "terraform.tfstate"));
});

test("a lock file that is not UTF-8 is refused, since it could not be restored", async () => {
  const { there } = user("~> 3.0", { "stack/.terraform.lock.hcl": Buffer.from("# café\n", "latin1") });
  await expect(there()).rejects.toThrow(".terraform.lock.hcl is not valid UTF-8");
});

test("the guard and the lock file are written as version 0.1.0 wrote them", async () => {
  const released = (name) => readFileSync(new URL(`installed-0.1.0/${name}`, import.meta.url), "utf8");
  const root = workspace();
  await Changes.allOrNone(async (changes) => placeGuard(changes, root));
  expect(readFileSync(join(root, "stackwright-guard.tf"), "utf8")).toBe(released("stackwright-guard.tf"));

  const [before, after] = [released("lock-before.hcl"), released("lock-after.hcl")];
  const addresses = ["registry.opentofu.org", "registry.terraform.io"].map((host) => `${host}/${UPSTREAM}`);
  expect(withPackage(before, addresses, "3.0.0+stackwright", [LAUNCHER_HASH])).toBe(after);
  expect(withOriginalEntries(after, before, [LAUNCHER_HASH])).toBe(before);
});
