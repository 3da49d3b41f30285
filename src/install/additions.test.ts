import { expect, test } from "vitest";
import { decodeSchemas, pathsOf } from "../../test/compat/outline.ts";
import { workspace } from "../../test/tools/workspace.ts";
import { readConfiguration } from "../engine-cli/configuration-files.ts";
import { encodeProviderSchema } from "../provider/schema.ts";
import { actions, ephemeralResources } from "../services/index.ts";
import { additionsIn } from "./additions.ts";

const found = (files) => additionsIn(readConfiguration(workspace(files), "terraform", {}));
const inHcl = (text) => found({ "main.tf": text }).map((line) => line.replace(" in main.tf:", ":"));
const inJson = (value) =>
  found({ "main.tf.json": JSON.stringify(value) }).map((line) => line.replace(" in main.tf.json:", ":"));
const REBOOT = "openstack_compute_instance_reboot_v2";

test("every action and ephemeral resource is found", () => {
  const blocks = [
    ...[...actions.keys()].map((type) => `action "${type}" "x" {}`),
    ...[...ephemeralResources.keys()].map((type) => `ephemeral "${type}" "x" {}`),
  ];
  expect(inHcl(blocks.join("\n"))).toHaveLength(blocks.length);
});

test("an action and its triggers are found in both syntaxes, on any resource", () => {
  const expected = [
    `action.${REBOOT}.web: upstream has no such action.`,
    `terraform_data.kernel: upstream cannot run its action_trigger for action.${REBOOT}.web.`,
  ];
  expect(
    inHcl(`action "${REBOOT}" "web" {}
    action "other_thing" "x" {}
    resource "terraform_data" "kernel" {
      lifecycle {
        action_trigger { actions = [action.other_thing.x, action.${REBOOT}.web[count.index]] }
      }
    }`),
  ).toEqual(expected);
  const lifecycle = { action_trigger: [{ actions: ["action.other_thing.x", `action.${REBOOT}.web[0]`] }] };
  expect(
    inJson({ action: { [REBOOT]: { web: { config: {} } } }, resource: { terraform_data: { kernel: { lifecycle } } } }),
  ).toEqual(expected);
});

test("an argument is found inside a block, also a dynamic one, and a map's keys are no arguments", () => {
  const expected = ["a", "b"].map(
    (name) => `openstack_db_instance_v1.${name}: upstream has no argument user.password_wo.`,
  );
  expect(
    inHcl(`resource "openstack_db_instance_v1" "a" {
      user { name = "plain" }
      user { password_wo = var.secret }
    }
    resource "openstack_db_instance_v1" "b" {
      dynamic "user" {
        for_each = { one = 1 }
        iterator = each
        content {
          name        = each.key
          password_wo = var.secret
        }
      }
    }
    resource "openstack_compute_instance_v2" "c" {
      metadata = { "any.key" = "x", dynamic = "y" }
      timeouts { create = "1m" }
      provisioner "local-exec" { command = "true" }
      lifecycle { ignore_changes = [all_tags, metadata["a"]] }
    }`),
  ).toEqual(expected);
  const user = { name: "n", password_wo: "x", "//": "a comment" };
  const resource = {
    openstack_db_instance_v1: {
      a: { user: [{ name: "plain" }, user] },
      b: { dynamic: { user: { for_each: [], content: user } } },
    },
    openstack_compute_instance_v2: { c: { metadata: { key: "x" }, lifecycle: { ignore_changes: "all" } } },
  };
  expect(inJson({ resource })).toEqual(expected);
});

test("an argument is found in ignore_changes", () => {
  const text =
    'resource "openstack_compute_instance_v2" "a" {\n lifecycle { ignore_changes = [rebuild_on_image_change] }\n}';
  expect(inHcl(text)).toEqual(["openstack_compute_instance_v2.a: upstream has no argument rebuild_on_image_change."]);
});

test("an attribute is found wherever an expression names it, and not in text or comments", () => {
  const web = "openstack_compute_instance_v2.web";
  const lacks = (holder, name, of = web) => `${holder}: upstream has no attribute ${name} in ${of}.`;
  expect(
    inHcl(`locals {
      a = ${web}[index(var.x, ${web}[0].one)].two
      b = "\${${web}.*.three} ${web}.text $\${${web}.escaped}" # ${web}.comment
      c = [${web}.network[0].port, ${web}.network.0.four, ${web}.all_metadata.key, ${web}, var.${web}.own, f().${web}.own]
    }
    output "o" { value = data.openstack_images_image_v2.i.five }`),
  ).toEqual([
    ...["two", "one", "three", "network.four"].map((name) => lacks("locals", name)),
    lacks("output.o", "five", "data.openstack_images_image_v2.i"),
  ]);
  const output = { o: { value: `\${${web}[0].one} ${web}.text`, description: "${ is not closed" } };
  expect(inJson({ output })).toEqual([lacks("output.o", "one")]);
});

test("of all that our schema lets a server state, only its additions are found", () => {
  const type = "openstack_compute_instance_v2";
  const paths = pathsOf(decodeSchemas(encodeProviderSchema())[type]).settable;
  const block = { kind: "resource", type, name: "x", file: "f", arguments: new Map(), paths } as const;
  const [line] = additionsIn({ declarations: [block], references: [] });
  expect(line).toMatch(/admin_pass_wo, .*rebuild_on_image_change/);
  expect(line).not.toMatch(/flavor_id|network\.uuid|timeouts/);
});
