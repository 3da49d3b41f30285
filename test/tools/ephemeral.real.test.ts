import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { testCloud, uniqueName } from "../support/cloud.ts";
import { driver } from "../support/driver.ts";
import { Workspace } from "../support/workspace.ts";

const SECRET = "keymanager_secret_v1";

async function setUp({ skip }) {
  const cloud = await testCloud();
  if (await cloud.lacks(["key-manager"])) skip("needs key-manager");
  const d = await driver();
  const make = async (config) => {
    const secret = await d.create(SECRET, config);
    onTestFinished(() => secret.destroy());
    return secret.state;
  };
  return { cloud, d, make, name: `${uniqueName()} 100%` };
}

test("a payload is read by URL, id or name, and never from a doubtful secret", async (context) => {
  const { d, make, name } = await setUp(context);
  const { id, secret_ref } = await make({ name, payload: "hush", payload_content_type: "text/plain" });
  for (const config of [{ secret_ref }, { secret_ref: id }, { name }]) {
    expect(await d.ephemeral(SECRET, config)).toMatchObject({ name, secret_ref, payload: "hush", ...config });
  }
  const empty = await make({ name });
  await expect(d.ephemeral(SECRET, { secret_ref: empty.id })).rejects.toThrow(/has no payload/);
  await expect(d.ephemeral(SECRET, { name })).rejects.toThrow(/More than one secret/);
  await expect(d.ephemeral(SECRET, {})).rejects.toThrow(/secret_ref or name is required/);
});

test("through the engine, a payload is copied without reaching the state", async (context) => {
  const { cloud, d, make, name } = await setUp(context);
  await make({ name, payload: "hush-ephemeral", payload_content_type: "text/plain" });
  const workspace = new Workspace(cloud.env());
  workspace.write(
    "main.tf",
    `ephemeral "openstack_keymanager_secret_v1" "source" { name = "${name}" }
    resource "openstack_keymanager_secret_v1" "copy" {
      payload_wo           = ephemeral.openstack_keymanager_secret_v1.source.payload
      payload_wo_version   = 1
      payload_content_type = "text/plain"
    }`,
  );
  expect((await workspace.apply()).errors).toEqual([]);
  const [{ attributes }] = workspace.instances();
  onTestFinished(() => d.open(SECRET, attributes).destroy());
  expect((await d.ephemeral(SECRET, { secret_ref: attributes.secret_ref })).payload).toBe("hush-ephemeral");
  expect(readFileSync(join(workspace.folder, "terraform.tfstate"), "utf8")).not.toContain("hush-ephemeral");
});
