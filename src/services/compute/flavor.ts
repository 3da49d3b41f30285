import * as v from "valibot";
import type { Cloud } from "../../cloud/cloud.ts";
import { type Collection, parseReply } from "../../cloud/rest/collection.ts";
import { textMap } from "../../cloud/rest/shapes.ts";
import { writeExtraSpecs } from "../../kit/extra-specs.ts";
import { apiVersion } from "../../kit/features.ts";
import { part } from "../../kit/part.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { between } from "../../kit/text-fields.ts";
import { unremovableKey } from "../../kit/url-keys.ts";
import { bool, Field, int, string } from "../../schema/field.ts";
import { type Flavor, flavors } from "./api.ts";
import { atNewest } from "./key-pair-api.ts";

const MAX_SIZE = 2 ** 31 - 1;
const EXTRA_SPECS = "os-extra_specs";
const extraSpecsReply = v.object({ extra_specs: textMap });

/** Reads flavors with their extra specs and description, as far as the cloud's Nova shows them. */
export function inDetail<T>(read: (collection: Collection<Flavor>) => Promise<T>): Promise<T> {
  return atNewest(flavors, ["2.61", "2.55"], read);
}

export async function extraSpecsOf(cloud: Cloud, row: Flavor): Promise<Record<string, string>> {
  if (row.extra_specs) return row.extra_specs;
  const { body } = await cloud.call(flavors, [row.id, EXTRA_SPECS]);
  return parseReply(extraSpecsReply, body, "a flavor's extra specs").extra_specs;
}

/** What the resource and the data source have in common. */
export const flavorFields = {
  flavor_id: string("Its id.").api("id"),
  name: string("Its name."),
  description: string("Its description.").needs(apiVersion("compute", "2.55")),
  ram: int("Memory, in MiB.").check(between(1, MAX_SIZE)),
  vcpus: int("The number of virtual CPUs.").check(between(1, MAX_SIZE)),
  disk: int("The root disk, in GiB.").check(between(0, MAX_SIZE)),
  swap: int("Swap space, in MiB.").check(between(0, MAX_SIZE)),
  rx_tx_factor: new Field<number>({ doc: "Its network bandwidth factor.", shape: { kind: "number" }, mode: "optional" })
    .check((factor) => (factor > 0 ? undefined : "must be above 0"))
    .api("rxtx_factor"),
  is_public: bool("Whether every project may use it.").api("os-flavor-access:is_public"),
};

const visibility = part(flavors, {
  fields: { is_public: flavorFields.is_public.forceNew() },
  // Nova's own default is public.
  createBody: ({ want }) => ({ "os-flavor-access:is_public": want.is_public ?? false }),
  read: (row) => ({ is_public: row["os-flavor-access:is_public"] }),
});

const bandwidth = part(flavors, {
  fields: { rx_tx_factor: flavorFields.rx_tx_factor.default(1).forceNew() },
  createBody: ({ want }) => ({ rxtx_factor: want.rx_tx_factor }),
  read({ rxtx_factor: stored }, { known: { rx_tx_factor: asked = stored } }) {
    // Nova's database keeps six digits.
    return { rx_tx_factor: Math.abs(asked - stored) < stored * 1e-5 ? asked : stored };
  },
});

const extraSpecs = part(flavors, {
  fields: {
    extra_specs: string("All its hints for the scheduler and hypervisor. `{}` removes them; omitting it keeps them.")
      .map()
      .check(unremovableKey)
      .auto()
      .whenEmpty({ zero: "clears" }),
  },
  afterCreate: ({ cloud, id, want }) => writeExtraSpecs(cloud, flavors, [id, EXTRA_SPECS], {}, want.extra_specs),
  update: ({ cloud, id, want, prior }) =>
    writeExtraSpecs(cloud, flavors, [id, EXTRA_SPECS], prior.extra_specs, want.extra_specs),
  read: async (row, { cloud }) => ({ extra_specs: await extraSpecsOf(cloud, row) }),
});

const assembled = restResource(
  "openstack_compute_flavor_v2",
  { ...flavors, synchronous: true },
  {
    doc: "A size of server. Managing one needs admin, and it is private unless `is_public` is true.",
    fields: {
      flavor_id: flavorFields.flavor_id.auto().forceNew(),
      name: flavorFields.name.required().forceNew(),
      description: flavorFields.description,
      ram: flavorFields.ram.required().forceNew(),
      vcpus: flavorFields.vcpus.required().forceNew(),
      disk: flavorFields.disk.required().forceNew(),
      swap: flavorFields.swap.forceNew(),
      ephemeral: int("A second local disk, in GiB.")
        .check(between(0, MAX_SIZE))
        .api("OS-FLV-EXT-DATA:ephemeral")
        .forceNew(),
    },
  },
)
  .with(visibility)
  .with(bandwidth)
  .with(extraSpecs);

export const flavor = assembled.override(() => ({
  async read(op) {
    const row = await inDetail((collection) => op.cloud.get(collection, op.id));
    return row && assembled.readRow(row, op);
  },
}));
