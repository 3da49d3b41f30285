// What a folder uses that the provider lacks, or that only it has.

import {
  type Configuration,
  type Declaration,
  META_ARGUMENTS,
  qualifiedType,
} from "../engine-cli/configuration-files.ts";
import type { StateInstance } from "../engine-cli/state.ts";
import { groupBy } from "../group-by.ts";
import { additionsIn, upstreamHas } from "../install/additions.ts";
import type { Fields } from "../schema/spec.ts";
import { actions, dataSources, ephemeralResources, resources } from "../services/index.ts";
import { removedDataSources, removedTypes } from "../services/removed-types.ts";
import { abridged, type Finding, finding } from "./findings.ts";

type Kinded = Pick<Declaration, "kind" | "type">;

export type Used = Pick<Configuration, "declarations" | "references">;

const GUIDE = "docs/guides/from-1x.md";

const DEFINITIONS = { resource: resources, data: dataSources, ephemeral: ephemeralResources, action: actions };

function fieldsOf({ kind, type }: Kinded): Fields | undefined {
  return kind === "provider" ? undefined : DEFINITIONS[kind].get(type)?.fields;
}

function grouped(pairs: readonly (readonly [string, string])[]): [string, string[]][] {
  const groups = [...groupBy(pairs, ([key]) => key)].sort(([a], [b]) => a.localeCompare(b));
  return groups.map(([key, group]) => [key, group.map(([, member]) => member)]);
}

/** `stops` is false for a type that is only in the state and can be moved or dropped from it. */
function lackingType(label: string, places: readonly string[], stops: boolean, isUpstreams: boolean): Finding {
  const where = `Used by: ${abridged(places)}`;
  const successor = removedTypes.get(label)?.successor ?? removedDataSources.get(label);
  const level = stops ? "problem" : "warning";
  if (isUpstreams) return finding(level, `Stackwright lacks ${label}, which upstream has.`, [where]);
  if (!successor) return finding(level, `Neither Stackwright nor upstream has ${label}.`, [where]);
  const way =
    typeof successor === "string"
      ? `Use ${successor} in its place`
      : `A moved block carries it to ${successor.to.type} without touching the cloud`;
  return finding(level, `${label} is from upstream's 1.x, and neither its 3.x nor Stackwright has it.`, [
    where,
    `${way}: see ${GUIDE}.`,
  ]);
}

function unknownArguments(declarations: readonly Declaration[], providerFields: Fields): Finding[] {
  const pairs = declarations.flatMap((block) => {
    const isProvider = block.kind === "provider";
    const fields = isProvider ? providerFields : fieldsOf(block);
    const names = [...block.arguments.keys()].filter((name) => fields && !Object.hasOwn(fields, name));
    const owner = isProvider ? "The provider block" : qualifiedType(block);
    return names.flatMap((name) =>
      META_ARGUMENTS.includes(name) ? [] : [[`${owner} has no argument "${name}".`, block.file] as const],
    );
  });
  return grouped(pairs).map(([text, files]) =>
    finding("problem", text, [`Used by: ${abridged(files)}`, `If it is from upstream's 1.x, see ${GUIDE}.`]),
  );
}

/** What neither has is reported as a problem already. */
function onlyOurs({ declarations, references }: Used, providerFields: Fields): Finding[] {
  const has = (block: Kinded, path: string): boolean => {
    const [name = ""] = path.split(".");
    return Object.hasOwn((block.kind === "provider" ? providerFields : fieldsOf(block)) ?? {}, name);
  };
  const lines = additionsIn({
    declarations: declarations
      .filter((block) => block.kind === "provider" || fieldsOf(block))
      .map((block) => ({ ...block, paths: block.paths.filter((path) => has(block, path)) })),
    references: references.filter((each) => (each.path ? has(each, each.path) : fieldsOf(each))),
  });
  return lines.length > 0 ? [finding("note", "To go back to upstream, you would have to remove these.", lines)] : [];
}

export function checkTypes(used: Used, instances: readonly StateInstance[], providerFields: Fields): Finding[] {
  const { declarations } = used;
  const blocks = declarations.filter(({ kind }) => kind !== "provider");
  const declared = new Set(blocks.map(qualifiedType));
  const lacks = (each: Kinded): boolean => !fieldsOf(each);
  const lacking = grouped([
    ...blocks.filter(lacks).map((block) => [qualifiedType(block), block.file] as const),
    ...instances.filter(lacks).map((each) => [qualifiedType(each), `${each.address} in the state`] as const),
  ]);
  const stops = (label: string): boolean =>
    declared.has(label) || !(label.startsWith("data.") || removedTypes.has(label));
  const upstreams = new Set([...blocks, ...instances].filter(upstreamHas).map(qualifiedType));
  const all = new Set([...declared, ...instances.map(qualifiedType)]).size;
  const had = `Stackwright has ${all - lacking.length} of the ${all} OpenStack types in use.`;
  return [
    ...(all > 0 ? [finding(lacking.length === 0 ? "ok" : "note", had)] : []),
    ...lacking.map(([label, places]) => lackingType(label, places, stops(label), upstreams.has(label))),
    ...unknownArguments(declarations, providerFields),
    ...onlyOurs(used, providerFields),
  ];
}
