import { plainValues } from "../../kit/plain.ts";
import { onlyMatch, sample } from "../../kit/search.ts";
import { dataSource } from "../../schema/definition.ts";
import { int, string } from "../../schema/field.ts";
import type { FindOp } from "../../schema/operations.ts";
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

const filters = {
  ...exact,
  min_ram: int("The least memory, in MiB."),
  min_disk: int("The least root disk, in GiB."),
};

async function matchingFlavors({ cloud, want }: FindOp<Fields>): Promise<Flavor[]> {
  const { flavor_id, min_ram = 0, min_disk = 0 } = want;
  const rows = await inDetail(async (collection): Promise<Flavor[]> => {
    // Without "None", an admin's list leaves out the private flavors.
    if (typeof flavor_id !== "string") return cloud.list(collection, { is_public: "None" });
    const row = await cloud.get(collection, flavor_id);
    return row ? [row] : [];
  });
  return rows.filter(
    (row) =>
      row.ram >= Number(min_ram) &&
      row.disk >= Number(min_disk) &&
      Object.entries(plainValues(exact, row)).every(([name, value]) => (want[name] ?? value) === value),
  );
}

export const flavorLookup = dataSource<Fields>("openstack_compute_flavor_v2", {
  doc: "Finds one flavor. Each argument but `min_ram` and `min_disk` is also exported.",
  fields: {
    ...filters,
    extra_specs: string("Its hints for the scheduler and hypervisor.").map().computed(),
  },
  search: { filters, rows: matchingFlavors },
  async read(op) {
    const { cloud, want } = op;
    const row = await onlyMatch(flavors.name, await matchingFlavors(op), want, sample(cloud, flavors));
    return { ...plainValues(exact, row), extra_specs: await extraSpecsOf(cloud, row), id: row.id };
  },
});
