import * as v from "valibot";
import type { Collection } from "../../cloud/rest/collection.ts";
import { anyObject, maybeText, row } from "../../cloud/rest/shapes.ts";

const stackShape = row({
  stack_name: v.string(),
  stack_status: v.string(),
  stack_status_reason: maybeText,
  creation_time: maybeText,
  updated_time: maybeText,
  // Upstream gives a stack that has no tags one empty tag.
  tags: v.pipe(
    v.nullish(v.array(v.string()), []),
    v.transform((tags) => tags.filter(Boolean)),
  ),
  parameters: v.nullish(anyObject, {}),
  outputs: v.nullish(
    v.array(v.object({ output_key: v.string(), output_value: v.optional(v.unknown()), description: maybeText })),
    [],
  ),
});

export type Stack = v.InferOutput<typeof stackShape>;

/** A read by id alone is redirected to the path that has the name too. */
export const stacks: Collection<Stack, "Heat stack"> = {
  name: "Heat stack",
  service: "orchestration",
  path: ["stacks"],
  envelope: "stack",
  listEnvelope: "stacks",
  shape: stackShape,
  ownerKeys: ["project"],
  recovery: { key: ["stack_name"], unique: true },
  status: {
    key: "stack_status",
    pending: /_IN_PROGRESS$|^INIT_COMPLETE$/,
    failed: /_FAILED$/,
    gone: /^DELETE_COMPLETE$/,
    deleteFailed: /^DELETE_FAILED$/,
  },
  fault: (stack) => stack.stack_status_reason ?? undefined,
  isBusy: (error) => error.type === "ActionInProgress",
};

/** The one path at which Heat takes a write to the stack of this name. */
export const stacksNamed = (name: string): Collection<Stack> => ({ ...stacks, path: ["stacks", name] });
