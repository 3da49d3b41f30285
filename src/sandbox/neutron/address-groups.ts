import { networkOf } from "../core/ip.ts";
import { without } from "../core/json.ts";
import { type Attributes, labelsOnly, NAMED } from "./attributes.ts";
import { cidr, uniqueList } from "./checks.ts";
import { collection } from "./collection.ts";
import { conflict } from "./errors.ts";

const attributes = { ...NAMED, addresses: { check: uniqueList(cidr), only: "create" } } satisfies Attributes;

export const addressGroups = collection({
  path: "/address-groups",
  singular: "address_group",
  table: (db) => db.addressGroups,
  attributes,
  readOnly: [],
  filters: "name",
  untagged: true,
  view: (_, group) => without(group, ["tags"]),
  create: ({ db }, { addresses = [], ...input }) =>
    db.addressGroups.add({ name: "", revision_number: 1, ...input, addresses: [...new Set(addresses.map(networkOf))] }),
  update: ({ db }, { id }, changes) => void db.addressGroups.change(id, labelsOnly("an address group", changes)),
  remove({ db }, { id }) {
    if (db.rules.rows.first("remote_address_group_id", id)) {
      throw conflict("AddressGroupInUse", `Address group ${id} is in use on one or more security group rules.`);
    }
    db.addressGroups.rows.delete(id);
  },
});
