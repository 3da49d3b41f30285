// What was changed on each port. The shape is part of the state format.
import * as v from "valibot";
import { CloudError } from "../../../cloud/errors.ts";
import { sortedJson } from "../../../kit/text-fields.ts";

export const SETS = ["security_groups", "allowed_address_pairs", "tags"] as const;
export const SCALARS = ["description", "qos_policy_id", "admin_state_up"] as const;

const members = v.array(v.string());
const setClaim = v.object({ listed: members, added: members, removed: members, exact: v.boolean() });
export type SetClaim = v.InferOutput<typeof setClaim>;

const scalar = v.nullable(v.union([v.string(), v.boolean()]));
export type Scalar = v.InferOutput<typeof scalar>;
/** `ours` has a second value while it is unknown whether a write took effect. */
const scalarClaim = v.object({ found: scalar, ours: v.array(scalar) });
export type ScalarClaim = v.InferOutput<typeof scalarClaim>;

const claims = v.object({
  ...v.entriesFromList(SETS, v.optional(setClaim)),
  ...v.entriesFromList(SCALARS, v.optional(scalarClaim)),
});
export type Claims = v.InferOutput<typeof claims>;

/** By port id. */
export type UndoRecord = Map<string, Claims>;

const undoRecordText = v.pipe(v.string(), v.parseJson(), v.record(v.string(), claims));

export function parseUndoRecord(text: string | undefined): UndoRecord {
  const parsed = v.safeParse(undoRecordText, text ?? "{}");
  if (parsed.success) return new Map(Object.entries(parsed.output));
  throw new CloudError("undo_record is damaged. Restore the state, or remove this resource from it and apply again.");
}

export const formatUndoRecord = (undoRecord: UndoRecord): string => sortedJson(Object.fromEntries(undoRecord));
