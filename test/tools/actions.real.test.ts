// Each action, through Terraform.
import { expect, onTestFinished, test } from "vitest";
import { setUp } from "../support/real.ts";
import { engineHasActions, Workspace } from "../support/workspace.ts";

/** `invoke` runs actions in order, as the triggers of a new resource, and gives the engine's output. */
async function start(context, needs) {
  if (!(await engineHasActions())) context.skip("needs Terraform 1.14, since OpenTofu has no actions");
  const { cloud, create, name } = await setUp(context, needs);
  async function invoke(...actions) {
    const workspace = new Workspace(cloud.env(needs.includes("admin") ? "admin" : "demo"));
    const addresses = actions.map(([type], index) => `action.openstack_${type}.a${index}`);
    const action = actions.map(([type, config], index) => ({ [`openstack_${type}`]: { [`a${index}`]: { config } } }));
    workspace.write("actions.tf.json", JSON.stringify({ action }));
    workspace.write(
      "main.tf",
      `resource "terraform_data" "trigger" {
        lifecycle {
          action_trigger {
            events  = [after_create]
            actions = [${addresses.join(", ")}]
          }
        }
      }`,
    );
    return workspace.engine("apply", "-auto-approve", "-no-color");
  }
  return { cloud, create, name, invoke };
}

test("a server is rebooted, stopped, saved as an image and started by a hard reboot", async (context) => {
  const { cloud, create, name, invoke } = await start(context, ["compute"]);
  const [nova, glance] = [cloud.http("compute"), cloud.http("image")];
  const config = { name, image_name: "cirros", flavor_name: "m1.tiny", network_mode: "none" };
  const instance_id = (await create("compute_instance_v2", config)).id;
  const images = async () => (await glance.get(`images?name=${name}`)).images;
  onTestFinished(async () => {
    for (const { id } of await images()) await glance.delete(`images/${id}`);
  });
  const { stdout, stderr } = await invoke(
    ["compute_instance_reboot_v2", { instance_id }],
    ["compute_instance_power_v2", { instance_id, power_state: "shutoff" }],
    ["compute_instance_snapshot_v2", { instance_id, name, properties: { purpose: "test" } }],
    ["compute_instance_reboot_v2", { instance_id, type: "hard" }],
  );
  expect(stderr).toBe("");
  const { instanceActions } = await nova.get(`servers/${instance_id}/os-instance-actions`);
  expect(instanceActions.map(({ action }) => action).sort()).toEqual([
    "create",
    "createImage",
    "reboot",
    "reboot",
    "stop",
  ]);
  expect((await nova.get(`servers/${instance_id}`)).server.status).toBe("ACTIVE");
  const made = await images();
  expect(made).toMatchObject([{ status: "active", purpose: "test", instance_uuid: instance_id }]);
  expect(JSON.stringify(made)).not.toContain("stackwright-");
  expect(stdout).toContain(`The image ${made[0].id} is active.`);
  expect(stdout).not.toContain("Warning: Check");
});

test("a server that boots from a volume is saved as an image and a volume snapshot", async (context) => {
  const { cloud, create, name, invoke } = await start(context, ["compute", "volume"]);
  const [glance, cinder] = [cloud.http("image"), cloud.http("volume")];
  const uuid = (await create("blockstorage_volume_v3", { size: 1, image_id: "cirros" })).id;
  const block_device = [{ uuid, source_type: "volume", destination_type: "volume", boot_index: 0 }];
  const config = { name, flavor_name: "m1.tiny", network_mode: "none", block_device };
  const instance_id = (await create("compute_instance_v2", config)).id;
  const images = async () => (await glance.get(`images?name=${name}`)).images;
  const snapshots = async () => (await cinder.get(`snapshots/detail?volume_id=${uuid}`)).snapshots;
  onTestFinished(async () => {
    for (const { id } of await images()) await glance.delete(`images/${id}`);
    for (const { id } of await snapshots()) await cinder.delete(`snapshots/${id}`);
  });
  const { stdout, stderr } = await invoke(["compute_instance_snapshot_v2", { instance_id, name }]);
  expect(stderr).toBe("");
  expect([await images(), await snapshots()]).toMatchObject([[{ status: "active" }], [{ status: "available" }]]);
  expect(stdout).toContain(`snapshot ${(await snapshots())[0].id} is available`);
});

test("a volume gets a snapshot and two backups, and a wrong id fails the apply", async (context) => {
  const { cloud, create, name, invoke } = await start(context, ["volume", "volume:3.43"]);
  const cinder = cloud.http("volume");
  const volume_id = (await create("blockstorage_volume_v3", { size: 1 })).id;
  // The incremental backup comes first, since its parent cannot be deleted before it.
  const copies = async (kind) =>
    (await cinder.get(`${kind}/detail?volume_id=${volume_id}`))[kind].sort((a, b) => b.name.localeCompare(a.name));
  onTestFinished(async () => {
    for (const kind of ["snapshots", "backups"]) {
      for (const { id } of await copies(kind)) {
        await cinder.delete(`${kind}/${id}`);
        await expect.poll(() => cinder.find(`${kind}/${id}`)).toBeUndefined();
      }
    }
  });
  const { ok, stderr } = await invoke(
    ["blockstorage_volume_snapshot_v3", { volume_id, name, metadata: { purpose: "test" } }],
    ["blockstorage_volume_backup_v3", { volume_id, name: "1", description: "whole" }],
    ["blockstorage_volume_backup_v3", { volume_id, name: "2", incremental: true }],
    ["blockstorage_volume_backup_v3", { volume_id: "00000000-0000-4000-8000-000000000000" }],
  );
  expect([ok, stderr]).toEqual([false, expect.stringMatching(/Volume\s+00000000\S+\s+could\s+not\s+be\s+found/)]);
  expect(await copies("snapshots")).toMatchObject([
    { name, status: "available", description: null, metadata: { purpose: "test" } },
  ]);
  expect(await copies("backups")).toMatchObject([
    { status: "available", description: null, is_incremental: true },
    { status: "available", description: "whole", is_incremental: false },
  ]);
});

test("a load balancer is failed over", async (context) => {
  const { cloud, create, name, invoke } = await start(context, ["load-balancer", "admin"]);
  const network_id = (await create("networking_network_v2", { name })).id;
  await create("networking_subnet_v2", { network_id, cidr: "10.64.0.0/24" });
  const { id } = await create("lb_loadbalancer_v2", {
    name,
    vip_network_id: network_id,
    loadbalancer_provider: "amphora",
  });
  const show = async () => (await cloud.http("load-balancer", "admin").get(`lbaas/loadbalancers/${id}`)).loadbalancer;
  const before = await show();
  expect((await invoke(["lb_loadbalancer_failover_v2", { loadbalancer_id: id }])).stderr).toBe("");
  const after = await show();
  expect([after.provisioning_status, after.updated_at > before.updated_at]).toEqual(["ACTIVE", true]);
});
