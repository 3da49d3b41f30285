import { type Diagnostic, failure, type Path } from "../lifecycle/diagnostic.ts";
import * as wire from "./wire/generated/tfplugin6.ts";

/** Errors point at the top-level argument and its element; the text names the rest of the path. */
export function toAttributePath(path: Path): wire.AttributePath {
  const [name, index] = path;
  const element = typeof index === "number" ? [{ elementKeyInt: index }] : [];
  return { steps: [{ attributeName: String(name) }, ...element] };
}

export function toWireDiagnostics(diagnostics: readonly Diagnostic[]): wire.Diagnostic[] {
  const { ERROR, WARNING } = wire.Diagnostic_Severity;
  return diagnostics.map(({ severity, summary, detail, path }) => ({
    severity: severity === "error" ? ERROR : WARNING,
    summary,
    detail,
    attribute: path && toAttributePath(path),
  }));
}

/** Runs a call's handler. If it throws, the answer is `fallback` with the error. */
export async function catchAsDiagnostic<Response extends { diagnostics: wire.Diagnostic[] }>(
  summary: string,
  fallback: Omit<Response, "diagnostics">,
  handle: () => Response | Promise<Response>,
): Promise<Response> {
  try {
    return await handle();
  } catch (error) {
    return { ...fallback, diagnostics: toWireDiagnostics([failure(summary, error)]) } as Response;
  }
}
