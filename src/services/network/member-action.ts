import type { Cloud } from "../../cloud/cloud.ts";
import { exactlyOnce } from "../../cloud/recovery/exactly-once.ts";
import type { Body, Collection, Row } from "../../cloud/rest/collection.ts";

interface MemberAction<R extends Row> {
  /** Such as `add_addresses`. */
  readonly action: string;
  /** The key of the request's list. */
  readonly key: string;
  /** The members that the action has yet to add to this row, or to remove from it. */
  pending(row: R): readonly (string | Body)[];
}

/** Adds to or takes from an object's list. Neutron refuses the whole request if a part of it is already done. */
export async function actOnMembers<R extends Row>(
  cloud: Cloud,
  collection: Collection<R>,
  id: string,
  { action, key, pending }: MemberAction<R>,
): Promise<void> {
  const members = pending(await cloud.require(collection, id));
  if (members.length === 0) return;
  await exactlyOnce(cloud, {
    send: () => cloud.call(collection, [id, action], { method: "PUT", body: { [key]: members }, repeatable: false }),
    async tookEffect() {
      const row = await cloud.fetch(collection, id);
      return row !== undefined && pending(row).length === 0;
    },
  });
}
