import type { Row } from "../../cloud/rest/collection.ts";
import { ownPairs } from "../../kit/metadata.ts";
import type { Part } from "../../kit/part.ts";
import { between } from "../../kit/text-fields.ts";
import { utcTime } from "../../kit/timestamps.ts";
import { bool, type Field, int, string } from "../../schema/field.ts";
import { isUnconfirmed } from "../../schema/imported.ts";
import { membersOf } from "../../schema/meaning.ts";
import type { Mode } from "../../schema/spec.ts";
import { isBlank, isRecord, NOT_READ } from "../../schema/values.ts";

/** For what only new machines could take. Those hold data, so a value that is merely unknown replaces nothing. */
export const fixed = <T, M extends Mode, A, S extends boolean>(field: Field<T, M, A, S>): Field<T, M, A, S> =>
  field.forceNew().waitsUntilKnown();

export const projectId = string("The project that owns it.").computed();
export const userId = string("The user who created it.").computed();
export const nodeCount = int("The number of worker nodes.")
  .check(between(0, 2 ** 31 - 1))
  .default(1);
export const dockerVolumeSize = int("The size in GB of each node's volume for containers.").whenEmpty({
  zero: "unset",
});

type Times = Record<"created_at" | "updated_at", Field<string, "computed">>;

/** `changeable` names the arguments that an update can change. */
export function times(...changeable: string[]): Part<Row, Times> {
  const text = (time: unknown): string => utcTime(typeof time === "string" ? time : undefined);
  return {
    fields: {
      created_at: string("When it was created.").computed(),
      updated_at: string("When it was last changed.")
        .computed()
        .follows(...changeable),
    },
    read: (row) => ({ created_at: text(row.created_at), updated_at: text(row.updated_at) }),
  };
}

const labelFields = {
  labels: fixed(string("Settings for the driver. Without any, it inherits its parent's.").map().auto().partlyRead()),
  merge_labels: fixed(bool("Adds `labels` to the inherited ones, in place of replacing them.")),
};

export const labels: Part<Row, typeof labelFields> = {
  fields: labelFields,
  // An import cannot tell the inherited labels from the object's own.
  plan(draft) {
    const [{ labels: stated, merge_labels }, had] = [draft.config, draft.prior?.labels];
    if (!had || merge_labels !== true || !isRecord(stated) || !isUnconfirmed(draft.privateState, "labels")) return;
    if (Object.entries(stated).every(([key, value]) => had[key] === value)) draft.recordOnly("labels");
  },
  createBody: ({ want }) => ({
    labels: isBlank(want.labels) ? undefined : want.labels,
    merge_labels: want.merge_labels || undefined,
  }),
  read: (row, { known }) => ({
    labels: ownPairs(membersOf(row.labels), known.labels, !known.merge_labels || isBlank(known.labels)),
    merge_labels: NOT_READ,
  }),
};
