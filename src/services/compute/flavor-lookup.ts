import { plainValues } from "../../kit/plain.ts";
import { onlyMatch, sample } from "../../kit/search.ts";
import { dataSource } from "../../schema/definition.ts";
import { int, string } from "../../schema/field.ts";
import type { Fields } from "../../schema/spec.ts";
import { type Flavor, flavors } from "./api.ts";
import { extraSpecsOf, flavorFields, inDetail } from "./flavor.ts";

const exact = {
  ...flavorFields,
  flavor_id: flavorFields.flavor_id.conflicts("name", "min_ram", "min_disk"),
  ram: flavorFields.ram.whenEmpty({ zero: "unset" }),
  vcpus: flavorFields.vcpus.whenEmpty({ zero: "unset" }),
  rx_tx_factor: flavorFields.rx_tx_factor.whenEmpty({ zero: "unset" }),
};

export const flavorLookup = dataSource<Fields>("openstack_compute_flavor_v2", {
  doc: "Finds one flavor. Each argument but `min_ram` and `min_disk` is also exported.",
  fields: {
    ...exact,
    min_ram: int("The least memory, in MiB."),
    min_disk: int("The least root disk, in GiB."),
    extra_specs: string("Its hints for the scheduler and hypervisor.").map().computed(),
  },
  async read({ cloud, want }) {
    const { flavor_id, min_ram = 0, min_disk = 0 } = want;
    const rows = await inDetail(async (collection): Promise<Flavor[]> => {
      // Without "None", an admin's list leaves out the private flavors.
      if (typeof flavor_id !== "string") return cloud.list(collection, { is_public: "None" });
      const row = await cloud.get(collection, flavor_id);
      return row ? [row] : [];
    });
    const matches = rows.filter(
      (row) =>
        row.ram >= Number(min_ram) &&
        row.disk >= Number(min_disk) &&
        Object.entries(plainValues(exact, row)).every(([name, value]) => (want[name] ?? value) === value),
    );
    const row = await onlyMatch(flavors.name, matches, want, sample(cloud, flavors));
    return { ...plainValues(exact, row), extra_specs: await extraSpecsOf(cloud, row), id: row.id };
  },
});
