import { CloudError } from "../cloud/errors.ts";
import { type Diagnostic, failure } from "../lifecycle/diagnostic.ts";
import type { Stored } from "../lifecycle/run.ts";
import type { Change } from "../lifecycle/write.ts";
import type { ResourceDefinition } from "../schema/definition.ts";
import type { Listed } from "../schema/listing.ts";
import type { Values } from "../schema/values.ts";
import type { DeclaredObject } from "./declaration.ts";
import type { Action, FieldChange, ObjectReport, Status } from "./report.ts";

/** An existing object, with the name of the stack that it belongs to. */
export interface ExistingObject extends Listed {
  readonly owner: string | undefined;
}

export interface ObjectId {
  readonly definition: ResourceDefinition;
  readonly id: string;
}

/** The result of planning or applying one declared object. */
export interface ObjectResult {
  readonly action: Action;
  readonly status: Status;
  readonly changes: readonly FieldChange[];
  readonly unchecked: readonly string[];
  readonly warnings: readonly string[];
  readonly error?: string;
  readonly existing?: ExistingObject | undefined;
  readonly mark?: ObjectReport["mark"];
  /** The object is to get the stack's mark, before any other write. */
  readonly needsMark?: boolean;
  /** The object as the cloud showed it last. */
  readonly stored?: Stored | undefined;
  /** The whole state as it was read. `stored` may leave out what the declaration says nothing about. */
  readonly imported?: Values | undefined;
  /** What its handle resolves to. */
  readonly values?: Values | undefined;
  /** The create or update to carry out. */
  readonly change?: Change | undefined;
  /** The objects that the cloud created with it, and that are to be deleted. */
  readonly unwantedChildren?: readonly ObjectId[];
  /** The declared arguments, as far as the plan knew them. */
  readonly config?: Values;
  /** Its lookup failed without failing the run, so any object of its kind may be the one. */
  readonly isUnidentified?: boolean;
  /** The differences that only a new object can take. */
  readonly outdated?: readonly FieldChange[];
  readonly heldBecause?: string;
  /** Its part in this run's roll. `resumes` is set if an earlier run began with it. */
  readonly roll?: { readonly deletes: boolean; readonly resumes: boolean } | undefined;
}

export const NO_CHANGE: ObjectResult = { action: "none", status: "done", changes: [], unchecked: [], warnings: [] };

export const isOk = ({ status }: ObjectResult): boolean =>
  status === "planned" || status === "done" || status === "held";

const detailsOf = (diagnostics: readonly Diagnostic[], severity: Diagnostic["severity"]): string[] =>
  diagnostics.filter((each) => each.severity === severity).map(({ detail }) => detail);

/** A declaration that cannot be met. */
export class Refusal extends CloudError {
  static warningsOf(diagnostics: readonly Diagnostic[]): string[] {
    const errors = detailsOf(diagnostics, "error");
    if (errors.length > 0) throw new Refusal(errors.join("\n"));
    return detailsOf(diagnostics, "warning");
  }
}

/** Adds the warnings and errors of an operation to a result. */
export function withDiagnostics(
  { lifecycle }: DeclaredObject,
  result: ObjectResult,
  diagnostics: readonly Diagnostic[],
): ObjectResult {
  const warnings = [...new Set([...result.warnings, ...detailsOf(diagnostics, "warning")])];
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  if (errors.length === 0) return { ...result, warnings };
  const error = detailsOf(errors, "error").join("\n");
  if (lifecycle === "warn-if-insufficient-access" && errors.every(({ forbidden }) => forbidden)) {
    const values = result.stored?.state;
    return {
      ...result,
      action: "none",
      status: "done",
      values,
      isUnidentified: !result.existing && result.action === "none",
      warnings: [...warnings, `Insufficient access: ${error}`],
    };
  }
  return { ...result, status: "failed", warnings, error };
}

export function withError(declared: DeclaredObject, result: ObjectResult, error: unknown): ObjectResult {
  if (error instanceof Refusal) return { ...result, status: "refused", error: error.message };
  return withDiagnostics(declared, result, [failure("", error)]);
}
