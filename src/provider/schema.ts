import { dataSources, resources } from "../resources/index.ts";
import type { Declaration } from "../schema/definition.ts";
import { type Fields, isCloudChosen, nestedFields, type Spec } from "../schema/field.ts";
import { mapValues } from "../schema/values.ts";
import { providerBlock } from "./provider-block.ts";
import * as wire from "./wire/generated/tfplugin6.ts";

export const SERVER_CAPABILITIES: wire.ServerCapabilities = { planDestroy: false, getProviderSchemaOptional: true };

/** A block that only the cloud fills in is an attribute, as it is in upstream's schema. */
export function isBlock(spec: Spec): boolean {
  return nestedFields(spec) !== undefined && spec.mode !== "computed";
}

function typeOf({ shape }: Spec): unknown {
  if (shape.kind === "object") return ["object", mapValues(shape.fields, ({ spec }) => typeOf(spec))];
  return "of" in shape ? [shape.kind, typeOf(shape.of)] : shape.kind;
}

const isRelaxed = (spec: Spec, env: NodeJS.ProcessEnv): boolean =>
  spec.mode === "required" && !!spec.env && !!env[spec.env];

function attribute(name: string, spec: Spec, env: NodeJS.ProcessEnv): wire.Schema_Attribute {
  const required = spec.mode === "required" && !isRelaxed(spec, env);
  return {
    name,
    type: Buffer.from(JSON.stringify(typeOf(spec))),
    description: spec.doc,
    required,
    optional: !required && spec.mode !== "computed",
    computed: isCloudChosen(spec),
    sensitive: spec.sensitive ?? false,
    deprecated: spec.deprecated !== undefined,
  };
}

function nestedBlock(name: string, spec: Spec, env: NodeJS.ProcessEnv): wire.Schema_NestedBlock {
  const { SINGLE, LIST, SET } = wire.Schema_NestedBlock_NestingMode;
  return {
    typeName: name,
    block: {
      ...block({ doc: spec.doc, fields: nestedFields(spec) ?? {} }, env),
      deprecated: spec.deprecated !== undefined,
    },
    nesting: spec.shape.kind === "list" ? LIST : spec.shape.kind === "set" ? SET : SINGLE,
    minItems: spec.mode === "required" ? (spec.minItems ?? 1) : 0,
    maxItems: spec.maxItems ?? 0,
  };
}

type Described = Pick<Declaration<Fields>, "doc" | "fields">;

function block({ doc, fields }: Described, env: NodeJS.ProcessEnv): wire.Schema_Block {
  const entries = Object.entries(fields);
  return {
    description: doc,
    deprecated: false,
    attributes: entries.filter(([, { spec }]) => !isBlock(spec)).map(([name, { spec }]) => attribute(name, spec, env)),
    blockTypes: entries.filter(([, { spec }]) => isBlock(spec)).map(([name, { spec }]) => nestedBlock(name, spec, env)),
  };
}

/** The environment variables that can stand in for a required argument, which makes that argument optional. */
export function schemaVariables(): string[] {
  const fields = [...resources.values()].flatMap((definition) => Object.values(definition.fields));
  return fields.flatMap(({ spec }) => (spec.mode === "required" && spec.env) || []);
}

export function encodeProviderSchema(env: NodeJS.ProcessEnv = {}): Uint8Array {
  // Upstream's schema version, since a higher one would block the way back.
  const schema = (described: Described): wire.Schema => ({ version: 0, block: block(described, env) });
  return wire.GetProviderSchema_Response.encode({
    provider: schema(providerBlock),
    resourceSchemas: mapValues(Object.fromEntries(resources), schema),
    dataSourceSchemas: mapValues(Object.fromEntries(dataSources), schema),
    serverCapabilities: SERVER_CAPABILITIES,
    diagnostics: [],
  }).finish();
}
