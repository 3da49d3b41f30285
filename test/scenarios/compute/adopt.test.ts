// What `adopt` writes, on day 2.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { adopt } from "../../../src/adopt/index.ts";
import { testCloud, uniqueName } from "../../support/cloud.ts";
import { driver } from "../../support/driver.ts";
import { Workspace } from "../../support/workspace.ts";

test("an adopted server can be edited, grown and replaced", { timeout: 600_000 }, async () => {
  const [cloud, d, name] = [await testCloud(), await driver(), uniqueName()];
  const [nova, neutron, cinder] = ["compute", "network", "volume"].map((service) => cloud.http(service));
  const network = await d.create("networking_network_v2", { name: `lan-${name}` });
  onTestFinished(() => network.destroy());
  await d.create("networking_subnet_v2", { network_id: network.id, cidr: "10.7.0.0/24" });
  const uuid = (await d.data("images_image_v2", { name: "cirros" })).id;
  const server = await d.create("compute_instance_v2", {
    name,
    flavor_name: "m1.tiny",
    config_drive: true,
    metadata: { role: "db", dropped: "soon", db_password: "hunter2" },
    network: [{ uuid: network.id }],
    block_device: [
      { source_type: "image", destination_type: "volume", uuid, volume_size: 1, delete_on_termination: true },
    ],
  });
  onTestFinished(() => server.destroy());
  const allowed_address_pairs = [{ ip_address: "10.7.0.240" }];
  await neutron.put(`ports/${server.state.network[0].port}`, { port: { allowed_address_pairs } });

  const workspace = new Workspace(cloud.env());
  const out = join(workspace.folder, "adopted");
  const { files } = await adopt(out, { names: [name] }, { env: cloud.env() });
  const textOf = (file) => readFileSync(join(out, file), "utf8");
  for (const file of files) workspace.write(file, textOf(file));
  onTestFinished(async () => void (await workspace.destroy()), 300_000);
  const imported = await workspace.apply();
  expect([imported.errors, imported.warnings, Object.values(imported.changes)]).toEqual([[], [], ["import", "import"]]);
  workspace.write("imports.tf", "");

  const edited = textOf("servers.tf")
    .replace(/ *dropped .*\n/, "")
    .replace(/(volume_size +=) 1/, "$1 2");
  workspace.write("servers.tf", edited);
  const adopted = () => workspace.instances().find(({ type }) => type === "openstack_compute_instance_v2");
  const { errors, changes } = await workspace.apply();
  expect([errors, changes[adopted().address]]).toEqual([[], "update"]);
  const { metadata, "os-extended-volumes:volumes_attached": disks } = (await nova.get(`servers/${server.id}`)).server;
  expect(metadata).toEqual({ role: "db", db_password: "hunter2" });
  expect((await cinder.get(`volumes/${disks[0].id}`)).volume.size).toBe(2);

  const replaced = await workspace.engine("apply", "-auto-approve", `-replace=${adopted().address}`);
  expect(replaced).toMatchObject({ ok: true, stderr: "" });
  const { id } = adopted().attributes;
  expect(id).not.toBe(server.id);
  expect((await nova.get(`servers/${id}`)).server.config_drive).toBe("True");
  expect((await neutron.get(`ports?device_id=${id}`)).ports).toMatchObject([{ allowed_address_pairs }]);
  expect((await workspace.plan()).changes).toEqual({});
});
