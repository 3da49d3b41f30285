// The protocol's calls for `terraform query`.
import { CloudError } from "../cloud/errors.ts";
import { conform } from "../lifecycle/conform.ts";
import { failure, hasErrors } from "../lifecycle/diagnostic.ts";
import { generateConfig, omittedSecrets } from "../lifecycle/generate-config.ts";
import { hasIdentity } from "../lifecycle/identify.ts";
import { type ListBlock, listBlock } from "../lifecycle/list-block.ts";
import { type Result, runQuery } from "../lifecycle/query.ts";
import { validate } from "../lifecycle/validate.ts";
import type { Fields } from "../schema/spec.ts";
import { holdsUnknown } from "../schema/values.ts";
import { dataSources, resources } from "../services/index.ts";
import { decode, encode } from "./codec.ts";
import type { Configuration } from "./configuration.ts";
import { catchAsDiagnostic, toWireDiagnostics } from "./diagnostics.ts";
import { encodeIdentity } from "./identity.ts";
import { validateBlock } from "./validation.ts";
import type * as wire from "./wire/generated/tfplugin6.ts";

function blockOf(type: string, configuration?: Configuration): ListBlock {
  const definition = resources.get(type);
  if (!definition || !hasIdentity(definition)) throw new CloudError(`Stackwright cannot list ${type}.`);
  return listBlock(configuration?.applyTo(definition) ?? definition, dataSources.get(type));
}

export function checkList(
  request: wire.ValidateListResourceConfig_Request,
): Promise<wire.ValidateListResourceConfig_Response> {
  return validateBlock(() => blockOf(request.typeName), request);
}

function toEvent(fields: Fields, { identity, label = "", state, diagnostics }: Result): wire.ListResource_Event {
  return {
    identity: identity && encodeIdentity(identity),
    displayName: label,
    resourceObject: state && encode(fields, state),
    diagnostic: toWireDiagnostics(diagnostics),
  };
}

export async function* listResource(
  configuration: Configuration,
  { typeName, config: given, limit, includeResourceObject: withState }: wire.ListResource_Request,
  signal: AbortSignal,
): AsyncIterable<wire.ListResource_Event> {
  try {
    const block = blockOf(typeName, configuration);
    const config = decode(block.fields, given) ?? conform(block.fields, {});
    // An unknown filter would count as none, and list too much.
    if (holdsUnknown(config)) throw new CloudError("Every argument of a list must be known.");
    const diagnostics = validate(block, config);
    const results = hasErrors(diagnostics)
      ? [{ diagnostics }]
      : runQuery(block, configuration.reader(signal), { config, limit, withState });
    for await (const result of results) yield toEvent(block.resource.fields, result);
  } catch (error) {
    yield toEvent({}, { diagnostics: [failure(`Cannot list ${typeName}`, error)] });
  }
}

export function generateResourceConfig({
  typeName,
  state,
}: wire.GenerateResourceConfig_Request): Promise<wire.GenerateResourceConfig_Response> {
  const summary = `Cannot write the configuration of ${typeName}`;
  return catchAsDiagnostic<wire.GenerateResourceConfig_Response>(summary, { config: undefined }, () => {
    const definition = resources.get(typeName);
    if (!definition) throw new CloudError(`Stackwright has no type ${typeName}.`);
    const values = decode(definition.fields, state) ?? {};
    const config = encode(definition.fields, generateConfig(definition, values));
    return { config, diagnostics: toWireDiagnostics(omittedSecrets(definition, values)) };
  });
}
