// What Designate's types have in common.
import { deleteAndWait } from "../../cloud/rest/background.ts";
import type { Row } from "../../cloud/rest/collection.ts";
import { waitFor } from "../../cloud/rest/status.ts";
import type { Part } from "../../kit/part.ts";
import type { RestOperations } from "../../kit/rest-operations.ts";
import { bool, string } from "../../schema/field.ts";
import type { Known, Name } from "../../schema/inferred.ts";
import type { FinishOp, Operations } from "../../schema/operations.ts";
import { NOT_READ } from "../../schema/values.ts";

export const TIMEOUTS = { create: "10m", update: "10m", delete: "10m" };

export const statusCheck = {
  disable_status_check: bool("Do not wait for a change to take effect.").default(false).providerOnly(),
};

const ownerFields = {
  project_id: string("The project that owns it. Any but the provider's needs admin.").auto().forceNew(),
};

/** Designate takes the owner from a header, which the collection adds. */
export const owner: Part<Row, typeof ownerFields> = {
  fields: ownerFields,
  read: ({ project_id }) => ({ project_id: typeof project_id === "string" ? project_id : NOT_READ }),
};

/** An update leaves a secondary zone PENDING until its next transfer, which may be hours away. */
const isSecondary = (values: object): boolean => "type" in values && values.type === "SECONDARY";

type Checked = typeof statusCheck;

/**
 * Waits after each write until the object is in a `ready` status or gone, unless the user has turned that off. An update
 * is a write if it changes one of the `written` fields.
 */
export function awaitingStatus<F extends Checked>(
  written: readonly string[],
  ready: readonly string[] = ["ACTIVE"],
): (base: RestOperations<F>) => Required<Pick<Operations<F>, "finish" | "update" | "delete">> {
  const settle = async ({ collectionOf }: RestOperations<F>, { cloud, id, want }: FinishOp<F>): Promise<void> => {
    if (!want.disable_status_check) await waitFor(cloud, collectionOf({ ...want, id } as Known<F>), id, ready);
  };
  return (base) => ({
    async finish(op) {
      // Every write makes it PENDING anew, so the token goes before the wait.
      if (!isSecondary(op.want)) await op.cloud.creates.removeTokenEarly();
      await settle(base, op);
    },
    async update(op) {
      await base.update(op);
      if (op.changed(...(written as Name<F>[])) && !isSecondary(op.want)) await settle(base, op);
    },
    async delete({ cloud, id, prior }) {
      const collection = base.collectionOf(prior as Known<F>);
      await (prior.disable_status_check ? cloud.delete(collection, id) : deleteAndWait(cloud, collection, id));
    },
  });
}
