import { hasIdentity } from "../lifecycle/identify.ts";
import { type ListBlock, listBlock } from "../lifecycle/list-block.ts";
import type { Declaration, ResourceDefinition } from "../schema/definition.ts";
import { type Fields, isCloudChosen, nestedFields, type Spec } from "../schema/spec.ts";
import { mapValues } from "../schema/values.ts";
import { actions, dataSources, ephemeralResources, resources } from "../services/index.ts";
import { type RemovedType, removedTypes } from "../services/removed-types.ts";
import { providerBlock } from "./provider-block.ts";
import * as wire from "./wire/generated/tfplugin6.ts";

export const SERVER_CAPABILITIES: wire.ServerCapabilities = {
  planDestroy: false,
  getProviderSchemaOptional: true,
  moveResourceState: true,
  generateResourceConfig: true,
};

/** A block that only the cloud fills in is an attribute, as it is in upstream's schema. */
export function isBlock(spec: Spec): boolean {
  return nestedFields(spec) !== undefined && spec.mode !== "computed";
}

function typeOf({ shape }: Spec): unknown {
  if (shape.kind === "object") return ["object", mapValues(shape.fields, ({ spec }) => typeOf(spec))];
  return "of" in shape ? [shape.kind, typeOf(shape.of)] : shape.kind;
}

const isSetByEnvironment = (spec: Spec, env: NodeJS.ProcessEnv): boolean =>
  spec.mode === "required" && !!spec.env && !!env[spec.env];

function attribute(name: string, spec: Spec, env: NodeJS.ProcessEnv): wire.Schema_Attribute {
  const required = spec.mode === "required" && !isSetByEnvironment(spec, env);
  return {
    name,
    type: Buffer.from(JSON.stringify(typeOf(spec))),
    description: spec.doc,
    required,
    optional: !required && spec.mode !== "computed",
    computed: isCloudChosen(spec),
    sensitive: spec.sensitive ?? false,
    writeOnly: spec.writeOnly ?? false,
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

/** A block whose attributes, named in one space-separated string, take any value. */
function lenientBlock(names: string, blocks: Readonly<Record<string, string>> = {}): wire.Schema_Block {
  const flags = {
    required: false,
    optional: true,
    computed: false,
    sensitive: false,
    writeOnly: false,
    deprecated: false,
  };
  return {
    description: "",
    deprecated: false,
    attributes: names.split(" ").map((name) => ({ name, type: Buffer.from('"dynamic"'), description: "", ...flags })),
    blockTypes: Object.entries(blocks).map(([typeName, members]) => ({
      typeName,
      block: lenientBlock(members),
      nesting: wire.Schema_NestedBlock_NestingMode.LIST,
      minItems: 0,
      maxItems: 0,
    })),
  };
}

/**
 * A removed type is declared so that the provider can say how to migrate it. An engine that finds an undeclared
 * type in a state asks no provider, and blames itself for a bug.
 */
function removedSchema(removed: RemovedType): wire.Schema {
  const lenient = lenientBlock(`region ${removed.arguments}`, { ...removed.blocks, timeouts: "create update delete" });
  return { version: 0, block: { ...lenient, description: "Removed.", deprecated: true } };
}

/** The environment variables that can supply a required argument, which makes that argument optional. */
export function schemaVariables(): string[] {
  const fields = [...resources.values()].flatMap((definition) => Object.values(definition.fields));
  return fields.flatMap(({ spec }) => (spec.mode === "required" && spec.env) || []);
}

export function listBlocks(): Record<string, ListBlock> {
  const listed = [...resources].filter(([, definition]) => hasIdentity(definition));
  return mapValues(Object.fromEntries(listed), (definition, type) => listBlock(definition, dataSources.get(type)));
}

export function encodeProviderSchema(env: NodeJS.ProcessEnv = {}): Uint8Array {
  const schema = (described: Described & Pick<ResourceDefinition, "upgrades">): wire.Schema => ({
    version: described.upgrades?.length ?? 0,
    block: block(described, env),
  });
  return wire.GetProviderSchema_Response.encode({
    provider: schema(providerBlock),
    resourceSchemas: {
      ...mapValues(Object.fromEntries(removedTypes), removedSchema),
      ...mapValues(Object.fromEntries(resources), schema),
    },
    dataSourceSchemas: mapValues(Object.fromEntries(dataSources), schema),
    ephemeralResourceSchemas: mapValues(Object.fromEntries(ephemeralResources), schema),
    listResourceSchemas: mapValues(listBlocks(), schema),
    actionSchemas: mapValues(Object.fromEntries(actions), (action) => ({ schema: schema(action) })),
    serverCapabilities: SERVER_CAPABILITIES,
    diagnostics: [],
  }).finish();
}
