import { expect, test } from "vitest";
import { CLI } from "../tools/workspace.ts";
import { ENGINES, machine, network, requires } from "./team.ts";

const SOURCED = 'terraform { source = "../../module" }\n';
const DEPENDENT = `${SOURCED}dependency "first" {
  config_path  = "../first"
  mock_outputs = { id = "none" }
}
inputs = { name = dependency.first.outputs.id }\n`;
const LAYOUT = {
  "module/main.tf": `${requires("3.4.0")}variable "name" { default = "first" }\n${network("it", "name = var.name")}
    output "id" { value = openstack_networking_network_v2.it.id }`,
  "live/first/terragrunt.hcl": SOURCED,
  "live/second/terragrunt.hcl": DEPENDENT,
  "live/third/terragrunt.hcl": SOURCED,
};
const ALL = [CLI, "exec", "--", "terragrunt", "run", "--all", "--non-interactive"];
const settings = (engine) => ({ TG_TF_PATH: engine, TF_CLI_ARGS: undefined });

test.each(ENGINES)("every unit plans with %s and no access to upstream", async (engine) => {
  const { shell } = await machine(LAYOUT);
  const output = await shell("live", "nothing", engine === "tofu" ? { TF_CLI_ARGS: undefined } : settings(engine)).must(
    ...ALL,
    "plan",
  );
  expect(output.match(/1 to add/g)).toHaveLength(3);
});

test("one unit stays on upstream, and doctor reads a unit's source and state", async () => {
  const { sandbox, shell, upstreamRanIn } = await machine({ ...LAYOUT, "live/third/stackwright.skip": "" });
  const from = (folder) => shell(folder, "upstream", settings("tofu"));
  expect(await from("live/first").must(CLI, "doctor")).toContain("Run: stackwright exec -- terragrunt init");
  await from("live").must(...ALL, "apply");
  expect(sandbox.snapshot().rows.networks).toHaveLength(4);
  expect(upstreamRanIn()).toEqual([expect.stringContaining("/live/third/")]);
  expect(await from("live/first").must(CLI, "doctor")).toMatch(
    /a Terragrunt unit, as last prepared.*state has 1 OpenStack object/,
  );
  expect(await from("live/third").must("terragrunt", "plan")).toContain("No changes");
});

test("install refuses what would reach Terragrunt's cache, and works in a unit with its own files", async () => {
  const own = (version) => ({
    [`${version}/terragrunt.hcl`]: "",
    [`${version}/main.tf`]: requires(version) + network("a"),
  });
  const { shell, upstreamRanIn } = await machine({ ...LAYOUT, ...own("3.4.0"), ...own("~> 3.4") });
  const from = (folder) => shell(folder, "installed", settings("tofu"));
  expect(await from("live/first").refused(CLI, "install")).toContain("a copy of its source");
  expect(await from("3.4.0").refused(CLI, "install")).toContain("Terragrunt names a plugin cache");
  await from("~> 3.4").must(CLI, "install");
  expect(await from("~> 3.4").must("terragrunt", "plan")).toContain("1 to add");
  expect(upstreamRanIn()).toEqual([]);
});
