import { expect, test } from "vitest";
import { readConfiguration } from "../../src/engine-cli/configuration-files.ts";
import { workspace } from "./workspace.ts";

const SOURCE = "terraform-provider-openstack/openstack";
const requires = (version, name = "openstack") =>
  `terraform {\n required_providers {\n ${name} = {\n source = "${SOURCE}"\n version = "${version}"\n configuration_aliases = [${name}.a]\n }\n }\n}\n`;
const read = (files, engine = "tofu") => readConfiguration(workspace(files), engine, {});

const TRICKY = `# resource "openstack_a" "x" {
/* resource "openstack_b" "x" {
*/ // }
locals {
  script = <<-EOT
    resource "openstack_c" "x" { "
  EOT
  text  = "\${lookup({ "}" = "\\"" }, "}")} $\${ # not a comment"
  pairs = { for key, value in var.x : key => [for each in value : each if each == 1] }
  list = [
    1, # ]
    f(2),
  ]
}
provider "openstack" { alias = "second" }
resource openstack_d real {
  size = var.big ? 2 : 1
  dynamic "network" {
    content {}
  }
  lifecycle { ignore_changes = [size, network[0].port] }
}
check "c" {
  data "openstack_e" "scoped" {}
}
ephemeral "openstack_f" "x" {}
resource "random_id" "x" {}`;

test.each([
  ["as it is", TRICKY],
  ["with a BOM and CRLF", `\uFEFF${TRICKY.replaceAll("\n", "\r\n")}`],
])("only real blocks count, in a file %s", (_, text) => {
  const { declarations } = read({ "main.tf": text });
  expect(
    declarations.map((each) => [each.kind, each.type, each.name, Object.fromEntries(each.arguments)]),
  ).toStrictEqual([
    ["provider", "openstack", "second", { alias: "second" }],
    [
      "resource",
      "openstack_d",
      "real",
      { size: undefined, network: undefined, lifecycle: [{ ignore_changes: ["size"] }] },
    ],
    ["data", "openstack_e", "scoped", {}],
    ["ephemeral", "openstack_f", "x", {}],
  ]);
});

test("constraints come from local, installed and JSON modules, after overrides", () => {
  const calls = { local: "./local", remote: "acme/remote/openstack", absent: "acme/absent/openstack" };
  const files = {
    "main.tf": Object.entries(calls).reduce(
      (text, [name, source]) => `${text}module "${name}" { source = "${source}" }\n`,
      requires("1.0.0"),
    ),
    "a_override.tf": requires(">= 2.0"),
    "local/main.tf.json": JSON.stringify({
      terraform: [{ required_providers: { os: { source: SOURCE, version: "!= 3.1.0" } } }],
      provider: { os: [{ "//": "a comment", version: "< 4" }] },
      module: { loop: { source: "../local" } },
    }),
    ".terraform/modules/modules.json": JSON.stringify({
      Modules: [{ Key: "remote", Dir: ".terraform/modules/remote" }],
    }),
    ".terraform/modules/remote/main.tf": requires("~> 3.0"),
    ".terraform/modules/remote/main.tofu": requires("~> 3.2"),
    "unused/main.tf": requires("9.0.0"),
  };
  const texts = (engine) => read(files, engine).constraints.map(({ text }) => text);
  expect(texts("tofu")).toEqual([">= 2.0", "!= 3.1.0", "< 4", "~> 3.2"]);
  expect(texts("/bin/terraform")).toEqual([">= 2.0", "!= 3.1.0", "< 4", "~> 3.0"]);
  expect(read(files).missingModules).toEqual(["module.absent"]);
});

test.each([
  ["main.tf", '\nprovider "openstack" {\n password = "secret\n}', "main.tf, line 3: a string is never closed."],
  ["main.tf", 'locals {\n a = [{ b = "secret" ]\n}', "main.tf, line 2: a bracket is never closed."],
  ["main.tf.json", '{"password": secret}', "main.tf.json is not valid JSON."],
])("a broken %s is named and never quoted", (name, text, message) => {
  expect(() => read({ [name]: text })).toThrow(new Error(message));
});
