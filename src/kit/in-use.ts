// Changes that a service refuses while other objects use the object.
import type { RestClient } from "../cloud/rest/client.ts";
import type { Collection, Row } from "../cloud/rest/collection.ts";
import type { Name } from "../schema/inferred.ts";
import type { Draft } from "../schema/operations.ts";
import type { Fields } from "../schema/spec.ts";
import { holdsUnknown } from "../schema/values.ts";
import { abridge, describeRow } from "./search.ts";

/** The objects of a collection that name this id under one of the keys. */
export async function referrers(
  cloud: RestClient,
  collection: Collection,
  keys: readonly string[],
  id: string,
): Promise<string[]> {
  const names = (row: Row): boolean => keys.some((key) => [row[key]].flat().includes(id));
  return abridge((await cloud.list(collection)).filter(names).map((row) => `${collection.name} ${describeRow(row)}`));
}

/** The first of the fields that an update in place certainly changes. */
export function firstUpdated<F extends Fields>(draft: Draft<F>, fields: Fields): Name<F> | undefined {
  const changed = (Object.keys(fields) as Name<F>[]).filter((name) => draft.changed(name));
  if (!draft.prior || changed.some((name) => fields[name]?.spec.forceNew)) return undefined;
  // Where the configuration is unknown, the apply plans again and decides.
  return changed.find((name) => fields[name]?.spec.mode !== "computed" && !holdsUnknown(draft.config[name]));
}

/** Refuses the plan if it changes one of the fields while `users` finds any. `advice` is a sentence without its stop. */
export function refuseWhileInUse<F extends Fields>(
  draft: Draft<F>,
  fields: Fields,
  users: (cloud: RestClient, id: string) => Promise<string[]>,
  advice: string,
): void {
  const [name, id] = [firstUpdated(draft, fields), draft.prior?.id];
  if (!name || !id) return;
  const absence = async (cloud: RestClient): Promise<string | undefined> => {
    const found = await users(cloud, id);
    return found.length > 0 ? `but it is used by ${found.join(", ")}. ${advice}` : undefined;
  };
  draft.needs(name, { name: "the object to be unused", absence }, "cannot change now: that");
}
