// What goes into a call to the provider, and the diagnostics that come out.
import { expect } from "vitest";
import { encode } from "../../../src/provider/codec.ts";
import { type Diagnostic, Diagnostic_Severity } from "../../../src/provider/wire/generated/tfplugin6.ts";
import type { Fields } from "../../../src/schema/spec.ts";
import type { Json } from "../http.ts";

/** Diagnostics as "summary: detail". */
export interface Report {
  errors: string[];
  warnings: string[];
}

export const isError = ({ severity }: Diagnostic): boolean => severity === Diagnostic_Severity.ERROR;

/** Runs calls until one reports an error, as an engine does. */
export async function reporting(calls: (note: (reply: { diagnostics: Diagnostic[] }) => void) => Promise<void>) {
  const report: Report = { errors: [], warnings: [] };
  await calls(({ diagnostics }) => {
    for (const diagnostic of diagnostics) {
      const { summary, detail } = diagnostic;
      expect(detail).not.toContain("fault in Stackwright");
      report[isError(diagnostic) ? "errors" : "warnings"].push(`${summary}: ${detail}`);
    }
    if (report.errors.length > 0) throw report;
  }).catch((thrown) => {
    if (thrown !== report) throw thrown;
  });
  return report;
}

export function orThrow<R extends Report>(report: R): R {
  if (report.errors.length > 0) throw new Error(report.errors.join("\n"));
  return report;
}

export function encodeConfig(fields: Fields, config: Json) {
  const misspelt = Object.keys(config).filter((name) => !(name in fields));
  if (misspelt.length > 0) throw new Error(`there is no argument ${misspelt.join(", ")}`);
  return encode(fields, config);
}
