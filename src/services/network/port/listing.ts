import { pickFields, rowReader } from "../../../kit/lookup.ts";
import { plainValues } from "../../../kit/plain.ts";
import { block, string } from "../../../schema/field.ts";
import type { Seen } from "../../../schema/inferred.ts";
import type { Op } from "../../../schema/operations.ts";
import type { Port } from "../api.ts";
import { ownFilters } from "./filter.ts";
import { port } from "./index.ts";

/** Arguments that affect only the port resource's behaviour, and do not describe a port. */
const RESOURCE_ONLY = [
  "keep_other_address_pairs",
  "no_fixed_ip",
  "no_security_groups",
  "security_group_ids",
  "tags",
  "value_specs",
];

const picked = pickFields(
  port.fields,
  Object.keys(port.fields).filter((name) => !RESOURCE_ONLY.includes(name)),
  () => "computed",
);
const own = {
  id: string("Its id.").computed(),
  project_id: ownFilters.project_id.computed(),
  status: ownFilters.status.computed(),
};
const readPicked = rowReader(port, picked);

/** Every attribute of one port in a list. */
export const listedPort = { ...picked, ...own };
export const portListing = block("The ports, each with all its attributes.", listedPort).list().computed();

export const byId = (rows: readonly Port[]): Port[] => rows.toSorted((a, b) => (a.id < b.id ? -1 : 1));

export function readListing(rows: readonly Port[], op: Op): Promise<Partial<Seen<typeof listedPort>>[]> {
  return Promise.all(rows.map(async (row) => ({ ...(await readPicked(row, op)), ...plainValues(own, row) })));
}
