import { ApiError, CloudError } from "../cloud/errors.ts";
import { withoutMessage } from "../cloud/http/secrets.ts";

export type Path = readonly (string | number)[];

export interface Diagnostic {
  readonly severity: "error" | "warning";
  readonly summary: string;
  readonly detail: string;
  readonly path?: Path;
  /** A policy of the cloud refused the request. */
  readonly forbidden?: true;
}

function formatPath(path: Path): string {
  return path.map((step, index) => (typeof step === "number" ? `[${step}]` : index ? `.${step}` : step)).join("");
}

/** `problem` is the end of a sentence that starts with the argument's name. */
export function aboutArgument(severity: Diagnostic["severity"], path: Path, problem: string): Diagnostic {
  const name = formatPath(path);
  const summary = severity === "error" ? `Invalid ${name}` : `Check ${name}`;
  return { severity, summary, detail: `${name} ${problem}.`, path };
}

/** An expected failure is reported by its message. Any other is a bug in the provider, and includes its stack. */
export function failure(summary: string, error: unknown): Diagnostic {
  const detail =
    error instanceof CloudError
      ? error.message
      : `This is a fault in Stackwright. Please report it.\n${withoutMessage((error instanceof Error && error.stack) || "")}`;
  const forbidden = error instanceof ApiError && error.status === 403;
  return { severity: "error", summary, detail, ...(forbidden && { forbidden }) };
}

export function hasErrors(diagnostics: readonly Diagnostic[]): boolean {
  return diagnostics.some(({ severity }) => severity === "error");
}
