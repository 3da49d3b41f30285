import { CloudError } from "../cloud/errors.ts";
import { type Diagnostic, failure } from "../lifecycle/diagnostic.ts";
import type { Stored } from "../lifecycle/run.ts";
import type { Change } from "../lifecycle/write.ts";
import type { Listed } from "../schema/listing.ts";
import type { Values } from "../schema/values.ts";
import type { Declared } from "./declaration.ts";
import type { Action, FieldChange, ObjectReport, Status } from "./report.ts";

/** An existing object, with the name of the stack that it belongs to. */
export interface Found extends Listed {
  readonly owner: string | undefined;
}

/** What a run knows of one declared object. */
export interface Finding {
  readonly action: Action;
  readonly status: Status;
  readonly changes: readonly FieldChange[];
  readonly unchecked: readonly string[];
  readonly warnings: readonly string[];
  readonly error?: string;
  readonly candidate?: Found | undefined;
  readonly mark?: ObjectReport["mark"];
  /** The object is to get the stack's mark, before any other write. */
  readonly needsMark?: boolean;
  /** The object as the cloud showed it last. */
  readonly stored?: Stored | undefined;
  /** What its handle resolves to. */
  readonly values?: Values | undefined;
  /** What to hand to the engine. */
  readonly change?: Change | undefined;
  /** The ids of the default rules that a group should not have. */
  readonly strayRules?: readonly string[];
}

export const NOTHING: Finding = { action: "none", status: "done", changes: [], unchecked: [], warnings: [] };

export const isSound = ({ status }: Finding): boolean => status === "planned" || status === "done";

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

/** The finding after an operation that had this to say. */
export function withDiagnostics(
  { lifecycle }: Declared,
  finding: Finding,
  diagnostics: readonly Diagnostic[],
): Finding {
  const warnings = [...new Set([...finding.warnings, ...detailsOf(diagnostics, "warning")])];
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  if (errors.length === 0) return { ...finding, warnings };
  const error = detailsOf(errors, "error").join("\n");
  if (lifecycle === "warn-if-insufficient-access" && errors.every(({ forbidden }) => forbidden)) {
    const values = finding.stored?.state;
    return {
      ...finding,
      action: "none",
      status: "done",
      values,
      warnings: [...warnings, `Insufficient access: ${error}`],
    };
  }
  return { ...finding, status: "failed", warnings, error };
}

export function withError(declared: Declared, finding: Finding, error: unknown): Finding {
  if (error instanceof Refusal) return { ...finding, status: "refused", error: error.message };
  return withDiagnostics(declared, finding, [failure("", error)]);
}
