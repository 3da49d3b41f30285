// What a new object needs from the cloud, for the check that follows a plan.
import type { Cloud } from "../cloud/cloud.ts";
import type { Query } from "../cloud/connection.ts";
import type { Collection, Row } from "../cloud/rest/collection.ts";
import type { Prerequisite } from "../schema/operations.ts";
import { onlyMatch, sample } from "./search.ts";

type Find = (cloud: Cloud, value: string) => Promise<unknown>;

/** Gives the prerequisite for an argument's value: none while that is unset or unknown. */
export type Requirement = (argument: string, value: unknown) => Prerequisite[];

/** `madeBy` lists the resource types that create such an object, or let a project use it, without "openstack_". */
export function requirement(madeBy: readonly string[], find: Find): Requirement {
  const types = madeBy.map((type) => `openstack_${type}`);
  return (argument, value) =>
    typeof value === "string" && value ? [{ argument, value, madeBy: types, find: (cloud) => find(cloud, value) }] : [];
}

export const byId =
  (collection: Collection): Find =>
  async (cloud, id) =>
    onlyMatch(collection.name, [(await cloud.fetch(collection, id)) ?? []].flat(), { id }, sample(cloud, collection));

/** For a short list, such as that of zones or types. A service may take a name in any letter case. */
export const byNameOrId =
  (collection: Collection, query: Query = {}): Find =>
  async (cloud, name) => {
    const rows = await cloud.list(collection, query);
    const fits = (row: Row): boolean =>
      [row.id, row.name].some((each) => String(each).toLowerCase() === name.toLowerCase());
    return onlyMatch(collection.name, rows.filter(fits).slice(0, 1), { name }, async () => rows);
  };
