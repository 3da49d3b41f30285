import { sameMeaning } from "./meaning.ts";
import type { Spec } from "./spec.ts";
import { isBlank, isZero } from "./values.ts";

/** Whether a person would write this value of a state into a configuration. */
export function isWorthWriting(spec: Spec, value: unknown): boolean {
  if (spec.mode === "computed" || spec.sensitive || spec.deprecated || value === null || value === undefined)
    return false;
  if (spec.mode === "required" || (spec.empty?.zero === "value" && !isBlank(value))) return true;
  if (spec.choices && !spec.choices.some((choice) => sameMeaning(spec, choice, value))) return false;
  return spec.mode === "default" ? !isBlank(value) && !sameMeaning(spec, value, spec.default) : !isZero(value);
}
