import { expect, test } from "vitest";
import * as sw from "../../src/index.ts";
import { entry, freshCloud } from "./support.ts";

test("a disk whose block omits delete_on_termination keeps the cloud's value", async () => {
  const { apply, expectSettled, http } = await freshCloud();
  const blank = { source_type: "blank", destination_type: "volume" };
  const [root, data] = [
    { ...blank, volume_size: 1 },
    { ...blank, volume_size: 2, boot_index: -1 },
  ];
  const declare =
    (...block_device) =>
    (stack) =>
      stack.add(sw.server, {
        name: "vm",
        flavor_name: "m1.tiny",
        network_mode: "none",
        image_name: "cirros",
        block_device,
      });
  const { id } = entry(
    await apply(declare({ ...root, delete_on_termination: false }, { ...data, delete_on_termination: true })),
    'server "vm"',
  );
  const flags = async () => {
    const { server } = await http("compute").get(`servers/${id}`, { "openstack-api-version": "compute 2.26" });
    return server["os-extended-volumes:volumes_attached"].map((each) => each.delete_on_termination);
  };
  await expectSettled(declare(root, data));
  await expectSettled(declare(data));
  await apply(declare(root, { ...data, volume_size: 3 }));
  expect(await flags()).toEqual([false, true]);
  await apply(declare({ ...root, delete_on_termination: true }, data));
  expect(await flags()).toEqual([true, true]);
  await apply(declare(root, { ...data, delete_on_termination: false }));
  expect(await flags()).toEqual([true, false]);
});
