// Reduces a schema to the traits of each path in it, so that two schemas differ by a few readable lines.

import * as wire from "../../src/provider/wire/generated/tfplugin6.ts";
import { mapValues } from "../../src/schema/values.ts";

type Type = string | ["object", Record<string, Type>] | ["list" | "set" | "map", Type];

const FLAGS = ["required", "optional", "computed", "sensitive", "deprecated"] as const;

interface Block {
  attributes?: Record<string, { type: Type } & Partial<Record<(typeof FLAGS)[number], boolean>>>;
  block_types?: Record<string, { nesting_mode: string; min_items?: number; max_items?: number; block: Block }>;
  deprecated?: boolean;
}

/** One type, in the form of `terraform providers schema -json`. */
export interface Schema {
  version: number;
  block: Block;
}

function decodeBlock(block: wire.Schema_Block | undefined): Block {
  const { attributes = [], blockTypes = [], deprecated = false } = block ?? {};
  const modes = Object.entries(wire.Schema_NestedBlock_NestingMode);
  return {
    deprecated,
    attributes: Object.fromEntries(
      attributes.map((each) => [each.name, { ...each, type: JSON.parse(Buffer.from(each.type).toString()) }]),
    ),
    block_types: Object.fromEntries(
      blockTypes.map((each) => [
        each.typeName,
        {
          nesting_mode: String(modes.find(([, mode]) => mode === each.nesting)?.[0]).toLowerCase(),
          min_items: each.minItems,
          max_items: each.maxItems,
          block: decodeBlock(each.block),
        },
      ]),
    ),
  };
}

/** By `provider`, `<type>` or `data.<type>`. */
export function decodeSchemas(bytes: Uint8Array): Record<string, Schema> {
  const { provider, resourceSchemas, dataSourceSchemas } = wire.GetProviderSchema_Response.decode(bytes);
  const data = Object.entries(dataSourceSchemas).map(([type, schema]) => [`data.${type}`, schema] as const);
  return mapValues({ ...(provider && { provider }), ...resourceSchemas, ...Object.fromEntries(data) }, (schema) => ({
    version: schema.version,
    block: decodeBlock(schema.block),
  }));
}

type Entry = [path: string, traits: string[]];

function typeName(type: Type): string {
  if (typeof type === "string") return type;
  return type[0] === "object" ? "object" : `${type[0]}(${typeName(type[1])})`;
}

function members(type: Type, parent: string): Entry[] {
  if (typeof type === "string") return [];
  if (type[0] !== "object") return members(type[1], parent);
  return Object.entries(type[1]).flatMap(([name, member]): Entry[] => [
    [`${parent}.${name}`, [typeName(member)]],
    ...members(member, `${parent}.${name}`),
  ]);
}

const deprecation = (block: Block): string[] => (block.deprecated ? ["deprecated"] : []);

function* entries({ attributes = {}, block_types = {} }: Block, prefix: string): Generator<Entry> {
  for (const [name, attribute] of Object.entries(attributes)) {
    yield [prefix + name, [typeName(attribute.type), ...FLAGS.filter((flag) => attribute[flag])]];
    yield* members(attribute.type, prefix + name);
  }
  for (const [name, { nesting_mode, min_items, max_items, block }] of Object.entries(block_types)) {
    const limits = [...(min_items ? [`min=${min_items}`] : []), ...(max_items ? [`max=${max_items}`] : [])];
    yield [prefix + name, [`block(${nesting_mode})`, ...limits, ...deprecation(block)]];
    yield* entries(block, `${prefix}${name}.`);
  }
}

function outline({ version, block }: Schema): Map<string, string[]> {
  return new Map([["(type)", [`version=${version}`, ...deprecation(block)]], ...entries(block, "")]);
}

/** Every path in a schema, by whether a configuration may set it. */
export function pathsOf({ block }: Schema): { settable: string[]; readOnly: string[] } {
  const all = [...entries(block, "")];
  const fixed = all.filter(([, traits]) => traits.includes("computed") && !traits.includes("optional"));
  const isReadOnly = (path: string): boolean => fixed.some(([name]) => `${path}.`.startsWith(`${name}.`));
  const paths = all.map(([path]) => path).sort();
  return { settable: paths.filter((path) => !isReadOnly(path)), readOnly: paths.filter(isReadOnly) };
}

function change(ours: string[] | undefined, theirs: string[] | undefined): string {
  if (!ours) return `missing (${theirs?.join(", ")})`;
  if (!theirs) return `added (${ours.join(", ")})`;
  const lost = theirs.filter((trait) => !ours.includes(trait)).map((trait) => `-${trait}`);
  const gained = ours.filter((trait) => !theirs.includes(trait)).map((trait) => `+${trait}`);
  return [...lost, ...gained].join(" ");
}

/** How our schema departs from upstream's, as sorted lines such as `key: +sensitive`. */
export function differences(ours: Schema, upstream: Schema | undefined): string[] {
  if (!upstream) return ["not in upstream"];
  const [left, right] = [outline(ours), outline(upstream)];
  return [...new Set([...left.keys(), ...right.keys()])]
    .flatMap((path) => {
      const text = change(left.get(path), right.get(path));
      return text ? [`${path}: ${text}`] : [];
    })
    .sort();
}
