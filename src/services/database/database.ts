import { under } from "../../cloud/rest/collection.ts";
import { erasesItself } from "../../kit/erasures.ts";
import { grant } from "../../kit/grant.ts";
import { replaceWithNew } from "../../kit/replacement.ts";
import { linkedIds } from "../../kit/rest-listing.ts";
import { ref, string } from "../../schema/field.ts";
import { databases, instances, named } from "./api.ts";

export const database = grant("openstack_db_database_v1", {
  doc: "A database in an instance. Deleting it deletes its data.",
  name: "database",
  service: "database",
  fields: {
    instance_id: ref(instances, "The instance that holds it.").required().forceNew().waitsUntilKnown(),
    name: string("Its name.")
      .check((name) => (name.includes("/") ? "must not hold a slash" : undefined))
      .required()
      .forceNew()
      .waitsUntilKnown(),
  },
  idParts: ["instance_id", "name"],
  timeouts: { create: "10m", delete: "10m" },
  isAsynchronous: true,
  erases: erasesItself("the database"),
  plan: (draft) => replaceWithNew(draft, "instance_id", "openstack_db_instance_v1"),
  all: async (op) => (await linkedIds(op, databases)).map(([instance_id, name]) => ({ instance_id, name })),
  exists: async (cloud, { instance_id, name }) =>
    (await cloud.list(under(databases, instance_id))).some(({ id }) => id === name),
  give: (cloud, { instance_id, name }) =>
    cloud.call(under(databases, instance_id), [], { method: "POST", body: { databases: named([name]) } }),
  // Without the suffix, Trove would take "shop.old" for "shop" in the format "old".
  revoke: (cloud, { instance_id, name }) =>
    cloud.call(under(databases, instance_id), [`${name}.json`], { method: "DELETE", repeatable: false }),
});
