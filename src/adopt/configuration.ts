// The text of each file.

import {
  attribute,
  type Body,
  blankLine,
  block,
  comment,
  type Expression,
  pathReference,
  Reference,
  reference,
  verbatim,
  writeHcl,
} from "../hcl/index.ts";
import { type Argument, type Arguments, Link } from "../schema/export-rule.ts";
import { membersOf } from "../schema/meaning.ts";
import { type Fields, nestedFields } from "../schema/spec.ts";
import { isRecord } from "../schema/values.ts";
import { exportRules } from "../services/adopt.ts";
import type { Relations } from "../services/adopt-relations.ts";
import { argumentsOf } from "./arguments.ts";
import type { Omission } from "./discover.ts";
import { omission } from "./discover.ts";
import { lifecycleBlock } from "./ignore-changes.ts";
import type { Linker } from "./linker.ts";
import { byText, type Named, Names } from "./names.ts";

const FIRST = ["name", "description"];

const source = "terraform-provider-openstack/openstack";
const versions = block(
  "terraform",
  [],
  [
    attribute("required_version", ">= 1.5"),
    block("required_providers", [], [attribute("openstack", { source, version: "~> 3.4.0" })]),
  ],
);

/** Links are resolved one after another, so that data sources get the same names on every run. */
async function expression(value: Argument, linker: Linker): Promise<Expression> {
  if (value instanceof Link) return linker.resolve(value);
  if (Array.isArray(value)) {
    const elements: Expression[] = [];
    for (const element of value) elements.push(await expression(element, linker));
    return elements;
  }
  if (value instanceof Reference || !isRecord(value)) return value as Expression;
  return Object.fromEntries(Object.entries(value).sort(([one], [other]) => byText(one, other))) as Expression;
}

/** Plain arguments first, then maps, then blocks. */
async function bodyOf(fields: Fields, values: Arguments, linker: Linker): Promise<Body> {
  const [plain, maps, blocks]: [Body[], Body[], Body[]] = [[], [], []];
  for (const name of new Set([...FIRST, ...Object.keys(fields)])) {
    const [spec, value] = [fields[name]?.spec, values[name]];
    if (!spec || value === undefined) continue;
    const nested = nestedFields(spec);
    if (nested && Array.isArray(value)) {
      for (const each of value) blocks.push([block(name, [], await bodyOf(nested, membersOf(each), linker))]);
      continue;
    }
    const written = await expression(value, linker);
    if (spec.shape.kind === "map") maps.push([blankLine, attribute(name, written)]);
    else if (spec.shape.kind !== "set" || !Array.isArray(written)) plain.push([attribute(name, written)]);
    else
      plain.push([
        attribute(
          name,
          written.sort((one, other) => byText(JSON.stringify(one), JSON.stringify(other))),
        ),
      ]);
  }
  return [...plain, ...maps, ...blocks].flat();
}

function dependsOn({ rule, row, state }: Named, relations: Relations, linker: Linker): Body {
  const addresses = new Set(rule.dependsOn?.(row, state, relations).flatMap((link) => linker.addressOf(link) ?? []));
  const references = [...addresses].sort(byText).map((address) => reference(address));
  return references.length > 0 ? [blankLine, attribute("depends_on", references)] : [];
}

export async function writeConfiguration(
  objects: readonly Named[],
  relations: Relations,
  linker: Linker,
): Promise<{ files: Map<string, string>; withheld: Omission[]; variables: string[] }> {
  const bodies = new Map<string, Body[]>([["versions", [[versions]]]]);
  const add = (file: string, body: Body): void => {
    if (!bodies.get(file)?.push(body)) bodies.set(file, [body]);
  };
  const withheld: Omission[] = [];
  const variables: string[] = [];
  const variableNames = new Names();
  add("imports", [comment("Delete this file after the first apply."), blankLine]);
  for (const object of exportRules.flatMap((rule) => objects.filter((each) => each.rule === rule))) {
    const { rule, name, label, importId } = object;
    const { type, fields } = rule.definition;
    const written = argumentsOf(object, relations);
    for (const path of written.secrets) {
      const reason = `${pathReference(path).path} looks as if it holds a secret, so it is left out`;
      withheld.push(omission(object, reason));
    }
    const given = written.variables.map((argument) => {
      const variable = variableNames.take("var", `${name}_${argument}`);
      variables.push(variable);
      const shape = fields[argument]?.spec.shape;
      const kind = shape && "of" in shape ? `${shape.kind}(string)` : "string";
      const about = `The ${argument} of the ${rule.name} ${label}.`;
      const settings = [
        attribute("description", about),
        attribute("type", verbatim(kind)),
        attribute("sensitive", true),
      ];
      add("variables", [block("variable", [variable], settings)]);
      return [argument, reference("var", variable)];
    });
    const body = [
      ...(await bodyOf(fields, { ...written.values, ...Object.fromEntries(given) }, linker)),
      ...dependsOn(object, relations, linker),
      ...lifecycleBlock(object, written),
    ];
    add(rule.file, [block("resource", [type, name], body)]);
    add("imports", [block("import", [], [attribute("to", reference(type, name)), attribute("id", importId)])]);
  }
  const sources = linker.dataBlocks.toSorted(
    (one, other) => byText(one.type, other.type) || byText(one.name, other.name),
  );
  for (const { type, name, filter } of sources) {
    const body = Object.entries(filter).map(([key, value]) => attribute(key, value));
    add("data", [block("data", [type, name], body)]);
  }
  return {
    files: new Map([...bodies].map(([file, body]) => [`${file}.tf`, writeHcl(body.flat())])),
    withheld,
    variables,
  };
}
