import { truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { withDevOverrides, wordsIn } from "../../src/engine-cli/cli-config.ts";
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
  ["main.tf.json", '{"password": secret}', "main.tf.json, line 1: this is not valid JSON."],
  ["main.tf", "a = <<EOT \nsecret\nEOT", "main.tf, line 1: `<<` must be followed by a marker and the end of the line."],
  ["main.tf", "a = 1\n/* secret", "main.tf, line 2: a comment is never closed."],
])("a broken %s is named and never quoted", (name, text, message) => {
  expect(() => read({ [name]: text })).toThrow(new Error(message));
});

const LAST = 'resource "openstack_a" "last" {}\n';
const DECOY = 'resource "openstack_a" "decoy" { "';
const namesIn = (files) => read(files).declarations.map(({ name }) => name);

test.each([
  ["a name with a combining mark", "locals {\n cafe\u0301 = 1\n क्षि = 2\n a·b‿c = 3\n}"],
  ["an end marker after no-break spaces", `locals {\n a = <<-EOT\n${DECOY}\n\u00a0\u00a0EOT\n}`],
  ["an end marker between other spaces", `locals {\n a = <<EOT\n${DECOY}\n\u3000\f\u0085EOT\u2003\n}`],
  ["an end marker with a combining mark", `locals {\n a = <<E\u0301\nE\n${DECOY}\nE\u0301\n}`],
  ["a heredoc in one with the same marker", `locals {\n a = <<EOT\n\${<<EOT\nx\nEOT\n}\n${DECOY}\nEOT\n}`],
  ["a marker as a name in a directive", `locals {\n a = <<EOT\n%{ for\nEOT\nin [] }%{ endfor }\n${DECOY}\nEOT\n}`],
  ["a marker after an interpolation", `locals {\n a = <<EOT\n\${1}EOT\n$\${ %%{\n${DECOY}\nEOT\n}`],
  ["a marker after a line separator", `locals {\n a = <<EOT\nx\u2028EOT\n${DECOY}\nEOT\n}`],
  ["brackets at the limit", `locals {\n a = ${"[".repeat(499)}${"]".repeat(499)}\n}`],
  ["interpolations at the limit", `locals {\n a = ${'"${'.repeat(499)}1${'}"'.repeat(499)}\n}`],
  ["12 MB of blanks", " ".repeat(12e6)],
  ["12 MB of comments", "/* a comment */ ".repeat(75e4)],
  ["a name of 12 MB", `locals {\n ${"я".repeat(6e6)} = 1\n}`],
  ["a heredoc of 12 MB", `locals {\n a = <<-EOT\n${" ".repeat(12e6)}x\nEOT\n}`],
])("the block after %s is found", (_, text) => {
  expect(namesIn({ "main.tf": `${text}\n${LAST}` })).toEqual(["last"]);
});

test("strings and heredocs have the engine's values", () => {
  const text = 'provider "openstack" {\n a = "\\t\\n\\\\n\\"\\u00e9\\U0001F600"\n b = <<-E\n   x\n\n     y\n  E\n}\n';
  const [{ arguments: values }] = read({ "main.tf": text }).declarations;
  expect(Object.fromEntries(values)).toEqual({ a: '\t\n\\n"é😀', b: "x\n\n  y\n" });
});

test("a repeated key in JSON is one more block, at every level", () => {
  const text = `{
    "resource": { "openstack_a": { "one": {} }, "openstack_a": { "two": {} } },
    "resource": [{ "openstack_b": { "three": { "network": { "name": "a" }, "network": [{ "name": "b" }] } } }],
    "check": { "c": { "data": { "openstack_c": { "four": {} } } } }${" ".repeat(12e6)}
  }`;
  const { declarations } = read({ "main.tf.json": text });
  expect(declarations.map(({ name }) => name)).toEqual(["one", "two", "three", "four"]);
  expect(declarations[2].arguments.get("network")).toEqual([{ name: "a" }, { name: "b" }]);
});

test.each([
  ["lists", "main.tf", `a = ${"[".repeat(1e5)}`],
  ["objects", "main.tf", `a = ${"{ a = ".repeat(1e5)}`],
  ["parentheses", "main.tf", `a = ${"(".repeat(501)}${")".repeat(501)}`],
  ["blocks", "main.tf", "a { ".repeat(1e5)],
  ["interpolations", "main.tf", `a = ${'"${'.repeat(1e5)}`],
  ["JSON arrays", "main.tf.json", "[".repeat(1e5)],
])("%s nested past the limit are refused by the file's name", (_, name, text) => {
  expect(() => read({ [name]: text })).toThrow(new Error(`${name}, line 1: it is nested more than 500 levels deep.`));
});

test("a file past the size limit, or in UTF-16, is refused by its name", () => {
  const root = workspace({ "main.tf": "" });
  truncateSync(join(root, "main.tf"), 32 * 2 ** 20 + 1);
  expect(() => readConfiguration(root, "tofu", {})).toThrow("main.tf is larger than the limit of 32 MiB.");
  expect(() => read({ "main.tf": Buffer.from(`\uFEFF${LAST}`, "utf16le") })).toThrow("main.tf is UTF-16.");
});

test.each([
  ["12 MB of text", `a = "${"x".repeat(12e6)}"`],
  ["quotes and braces in an interpolation", 'a = "${f("}", b = "${ {\n"} }"'],
  ["a heredoc, which is no template", "a = <<EOT\n${ {\nEOT"],
])("a CLI configuration with %s gets the overrides inside its own block", (_, before) => {
  const text = `${before}\nprovider_installation\n{ direct {} }`;
  expect(withDevOverrides([{ path: "rc", text }], { "a/b": "/$x" }).slice(before.length)).toBe(
    '\nprovider_installation\n{\n"dev_overrides" {\n  "a/b" = "/\\u0024x"\n}\n direct {} }\n',
  );
});

test("a CLI configuration in JSON keeps the blocks of a repeated key", () => {
  const text = '{ "credentials": { "a": { "token": "1" } }, "credentials": { "b": { "token": "2" } } }';
  expect(wordsIn({ path: "rc", text }).join(" ")).toBe("credentials a token 1 credentials b token 2");
});
