// What the provider tells `recover` about each create in a plan. It goes in a warning, to which the engine adds the
// resource's address. So no plan is saved, and each provider block uses its own login.
import * as v from "valibot";
import { leaves, loginShape } from "./format.ts";

/** `recover` sets it, to a random key for `variant`. */
export const RECOVER_VARIABLE = "STACKWRIGHT_RECOVER_KEY";
export const REPORT_SUMMARY = "For stackwright recover";
export const ID_PLACEHOLDER = "\0";

export const plannedCreateShape = v.object({
  type: v.string(),
  login: loginShape,
  arguments: leaves,
  variant: v.string(),
  region: v.optional(v.string()),
  /** The import id, with a placeholder for the object's own. */
  importId: v.string(),
  /** Secrets that the create would generate. */
  generated: v.array(v.string()),
});
export type PlannedCreate = v.InferOutput<typeof plannedCreateShape>;
