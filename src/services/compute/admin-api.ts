import * as v from "valibot";
import type { Collection, Row } from "../../cloud/rest/collection.ts";
import { childOf } from "../../cloud/rest/collection.ts";
import { maybeText, row, textMap, texts } from "../../cloud/rest/shapes.ts";
import { flavors } from "./api.ts";

const aggregateShape = row({
  availability_zone: maybeText,
  hosts: v.nullish(texts, []),
  metadata: v.nullish(textMap, {}),
});

export const aggregates: Collection<v.InferOutput<typeof aggregateShape>, "host aggregate"> = {
  name: "host aggregate",
  service: "compute",
  path: ["os-aggregates"],
  envelope: "aggregate",
  listEnvelope: "aggregates",
  shape: aggregateShape,
  // Setting `idKey` converts the numeric id to text.
  idKey: "id",
  refusedFilters: ["name", "hosts"],
  recovery: { unique: true },
};

/** Each cell counts its hypervisors from 1, so the number alone would merge rows. */
const hypervisorShape = v.pipe(
  v.looseObject({ id: v.union([v.number(), v.string()]), hypervisor_hostname: v.string() }),
  v.transform((each) => ({ ...each, number: String(each.id), id: `${each.hypervisor_hostname} (${each.id})` })),
);

/** From 2.88 on, a hypervisor no longer shows its size. */
export const hypervisors: Collection<v.InferOutput<typeof hypervisorShape>, "hypervisor"> = {
  name: "hypervisor",
  service: "compute",
  path: ["os-hypervisors"],
  listPath: ["os-hypervisors", "detail"],
  listEnvelope: "hypervisors",
  shape: hypervisorShape,
  refusedFilters: ["hypervisor_hostname"],
};

/** The projects that may use a private flavor. For a public one the list is "not found". */
export const flavorProjects = childOf(flavors, "flavor_id", {
  name: "flavor access",
  service: "compute",
  path: ["os-flavor-access"],
  listEnvelope: "flavor_access",
  shape: row({}),
  idKey: "tenant_id",
});

export const computeQuotas: Collection<Row, "compute quota"> = {
  name: "compute quota",
  service: "compute",
  path: ["os-quota-sets"],
  envelope: "quota_set",
  listEnvelope: "quota_sets",
  shape: row({}),
};
