import { refuseWriteOnly, validate } from "../lifecycle/validate.ts";
import type { Declaration } from "../schema/definition.ts";
import type { Fields } from "../schema/spec.ts";
import { decode } from "./codec.ts";
import { catchAsDiagnostic, toWireDiagnostics } from "./diagnostics.ts";
import type * as wire from "./wire/generated/tfplugin6.ts";

interface Request {
  readonly config: wire.DynamicValue | undefined;
  readonly clientCapabilities?: wire.ClientCapabilities | undefined;
}

/** Answers any of the protocol's calls that check a block. */
export function validateBlock(
  declaration: () => Declaration<Fields>,
  { config, clientCapabilities }: Request,
): Promise<{ diagnostics: wire.Diagnostic[] }> {
  return catchAsDiagnostic("Cannot check the configuration", {}, () => {
    const { fields } = declaration();
    const values = decode(fields, config);
    if (!values) return { diagnostics: [] };
    const refused = clientCapabilities?.writeOnlyAttributesAllowed ? [] : refuseWriteOnly(fields, values);
    return { diagnostics: toWireDiagnostics([...refused, ...validate(declaration(), values)]) };
  });
}
