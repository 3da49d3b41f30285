import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { VERSION } from "../../src/engine-cli/package.ts";
import { CLI } from "../tools/workspace.ts";
import { commandOf, ENGINES, LATER, machine, network, requires } from "./team.ts";

const ALIASED = `provider "openstack" { alias = "far" }\n${network("far", "provider = openstack.far")}`;
const AUTHOR = ["-c", "user.name=test", "-c", "user.email=test@example.org"];
const BOTH = new RegExp(`pinned to Stackwright ${LATER}, and (this is )?${VERSION}`);

describe.each(ENGINES)("%s", (engine) => {
  const install = ["install", "--engine", engine];

  test("a clone with another release is stopped and told what to run, and so is a saved plan", async () => {
    const { shell } = await machine({
      "one/main.tf": requires() + network("a"),
      "one/.gitignore": ".terraform\n*_override.tf\nplan\n",
    });
    const [one, two, later] = [shell("one", "installed"), shell("two", "installed"), commandOf(LATER)];
    await one.must("git", "init", "--quiet");
    expect(await one.must(CLI, ...install)).toContain("git add --force stackwright_override.tf");
    await one.must("git", "add", "--force", "stackwright_override.tf");
    await one.must("git", "add", ".");
    await one.must("git", ...AUTHOR, "commit", "--message", "first");

    // A CI job from a fresh clone.
    await one.must("git", "clone", "--quiet", ".", "../two");
    expect(await two.refused(later, ...install, "--frozen")).toContain(
      `pinned to Stackwright ${VERSION}, and this is ${LATER}`,
    );
    await two.must(CLI, ...install, "--frozen");
    await two.must(engine, "init", "-lockfile=readonly");
    const logged = await shell("two", "installed", { TF_LOG_PROVIDER: "info" }).must(engine, "plan", "-out=plan");
    expect(logged).toContain(`Stackwright ${VERSION}`);
    expect(await two.must("git", "status", "--porcelain")).toBe("");

    expect(await one.must(later, ...install)).toContain(`It was pinned to ${VERSION}`);
    await one.must("git", ...AUTHOR, "commit", "--all", "--message", "later");
    await two.must("git", "pull", "--quiet");
    expect(await two.refused(engine, "plan")).toMatch(new RegExp(`${BOTH.source}.*run: stackwright install`));
    expect(await two.refused(CLI, "doctor", "--engine", engine)).toContain(
      `${LATER} is pinned here, and the provider is ${VERSION}`,
    );
    expect(await two.refused(CLI, ...install)).toMatch(new RegExp(`${BOTH.source}.*--allow-downgrade`));

    await two.must(later, ...install);
    expect(await two.refused(engine, "apply", "plan")).toMatch(/is running.*make the plan again/);
    expect(await two.must(engine, "plan")).toContain("1 to add");
    await two.must(CLI, ...install, "--allow-downgrade");
    expect(await two.must(CLI, "doctor", "--engine", engine)).toContain(`${VERSION} is pinned here, and installed`);
  });

  test.each([
    ["the root's provider", { "root/main.tf": requires() + network("a") }, "openstack_networking_network_v2.a"],
    [
      "the root's own block",
      { "root/main.tf": `${requires()}provider "openstack" {}\n${network("a")}` },
      "openstack_networking_network_v2.a",
    ],
    ["an alias", { "root/main.tf": requires() + ALIASED }, "openstack_networking_network_v2.far"],
    [
      "a provider that only a module requires",
      { "root/main.tf": 'module "m" { source = "./m" }', "root/m/main.tf": requires() + network("a") },
      "module.m",
    ],
  ])("upstream cannot plan with -target through %s", async (_, files, target) => {
    const { shell } = await machine(files);
    const [ours, theirs] = [shell("root", "installed"), shell("root", "upstream")];
    await ours.must(CLI, ...install);
    await ours.must(engine, "init");
    expect(await ours.must(engine, "plan", `-target=${target}`)).toContain("1 to add");
    await theirs.must(engine, "init", "-upgrade");
    expect(await theirs.refused(engine, "plan", `-target=${target}`)).toMatch(/Error.*Run: stackwright install/);
  });

  test("an installed folder is refused as another root's module", async () => {
    const { shell } = await machine({
      "root/main.tf": `${requires()}module "m" { source = "./m" }`,
      "root/m/main.tf": requires() + network("a"),
    });
    await shell("root/m", "installed").must(CLI, ...install);
    const exec = [CLI, "exec", "--", engine];
    await shell("root", "nothing").must(...exec, "init");
    expect(await shell("root", "nothing").refused(...exec, "plan")).toContain("now called as a module");
  });

  test("a folder without a release is pinned by one install, and still uninstalls byte for byte", async () => {
    const { home, shell } = await machine({ "root/main.tf": requires() + network("a") });
    const [ours, path] = [shell("root", "installed"), (name) => join(home, "root", name)];
    await shell("root", "upstream").must(engine, "init");
    const lock = readFileSync(path(".terraform.lock.hcl"), "utf8");
    await ours.must(CLI, ...install);
    // That is all by which the files of 0.1.0 differ.
    const { release: _, ...record } = JSON.parse(readFileSync(path("terraform.d/stackwright/install.json"), "utf8"));
    writeFileSync(path("terraform.d/stackwright/install.json"), JSON.stringify(record));
    rmSync(path("stackwright_override.tf"));

    expect(await ours.must(CLI, "doctor", "--engine", engine)).toContain("pinned to no release");
    expect(await ours.must(CLI, ...install)).toContain(`pinned Stackwright ${VERSION}`);
    await ours.must(CLI, "uninstall", "--engine", engine);
    expect(readFileSync(path(".terraform.lock.hcl"), "utf8")).toBe(lock);
    expect(["terraform.d", "stackwright_override.tf", "stackwright-guard.tf"].map(path).filter(existsSync)).toEqual([]);
  });
});
