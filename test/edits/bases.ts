// The configuration that a type's edits start from: its example, with everything that it refers to.
// A reference to an object that the example does not define is filled from the example of that object's type.
// The first object of each type is labelled `main`. A label that ends in `_2` is a second copy, with parents of its own.
import { readFileSync } from "node:fs";
import { type Body, readHcl } from "../../src/hcl/read.ts";
import { type Fields, nestedFields } from "../../src/schema/spec.ts";
import type { Values } from "../../src/schema/values.ts";
import { type Configuration, fieldsOf, labelOf, mapTexts, redirect, referencesIn, typeOf } from "./configuration.ts";
import { ADJUSTMENTS, PARENT_ADJUSTMENTS, valuesFor } from "./values.ts";

/** What examples look up, and the clouds under test already have. */
const SEEDED: Record<string, string> = {
  "data.openstack_networking_network_v2.public.id": "@{public}",
  "data.openstack_images_image_v2.cirros.id": "@{image}",
  "data.openstack_identity_role_v3.member.id": "@{role}",
  "data.openstack_compute_flavor_v2.small.id": "2",
  "data.openstack_workflow_workflow_v2.report.id": "@{workflow}",
};
const EXPRESSION = /(\$\{)?((?:data\.)?openstack_(\w+)\.(\w+)((?:\.\w+|\[[\d*]\])+))\}?/g;
const IS_MADE_UP = /^[0-9a-f]{32}$|identity_auth_scope/;

/** Puts `changes` over `values`. Null takes an argument out. */
export function overlay(values: Values, changes: Values = {}): Values {
  return Object.fromEntries(Object.entries({ ...values, ...changes }).filter(([, value]) => value !== null));
}

function argumentsOf(type: string, fields: Fields, body: Body): Values {
  const values: Values = {};
  for (const [name, literal] of body.arguments) {
    if (name === "depends_on") continue;
    const { spec } = fields[name];
    const isUsable = literal !== undefined && !IS_MADE_UP.test(String(literal));
    if (isUsable) values[name] = spec.shape.kind === "number" ? Number(literal) : literal;
    else values[name] = valuesFor(type, [name], spec)[0] ?? null;
  }
  for (const block of body.blocks) {
    const members = fields[block.type] && nestedFields(fields[block.type].spec);
    if (members) values[block.type] = [...(values[block.type] ?? []), argumentsOf(type, members, block)];
  }
  // Nothing may be sent to an example's host.
  return mapTexts(overlay(values), (text) => text.replace(/^\w+:\/\/[^/]+/, "@{web}"));
}

function readExample(type: string): Configuration {
  const path = new URL(`../../examples/resources/openstack_${type}/resource.tf`, import.meta.url);
  const text = readFileSync(path, "utf8");
  const labels = new Map<string, string>();
  const labelled = (of: string, label: string): string => {
    if (!labels.has(of)) labels.set(of, label);
    if (labels.get(of) !== label) return `${of}.${label}`;
    return `${of}.${of === type ? "subject" : "main"}`;
  };
  const quoted = text.replace(EXPRESSION, (_, inText, whole, of, label, rest) => {
    const reference = SEEDED[whole] ?? `@{${labelled(of, label)}${rest}}`;
    return inText ? reference : `"${reference}"`;
  });
  const blocks = readHcl(path.pathname, quoted).blocks.filter((block) => block.type === "resource");
  return Object.fromEntries(
    blocks.map((block) => {
      const of = block.labels[0].replace("openstack_", "");
      return [labelled(of, block.labels[1]), overlay(argumentsOf(of, fieldsOf(of), block), ADJUSTMENTS[of])];
    }),
  );
}

const examples = new Map<string, Configuration>();

function exampleOf(type: string): Configuration {
  if (!examples.has(type)) examples.set(type, readExample(type));
  return examples.get(type);
}

/** Gives an object a name that no other object of the run has. */
export function named(values: Values, label: string): Values {
  if (typeof values.name !== "string") return values;
  return { ...values, name: `@{case}-${label.replaceAll("_", "")}-${values.name.replace(/^@\{case\}-/, "")}` };
}

export function baseOf(type: string): Values {
  const values = exampleOf(type)[`${type}.subject`];
  if (!values) throw new Error(`The example of openstack_${type} has no resource of that type.`);
  return named(values, "a");
}

/** The same values, about the second copy of each parent. */
export function secondCopy<T extends Values[string]>(values: T): T {
  const moved = redirect(values, (address) => address.replace(/(_2)?$/, "_2"));
  return mapTexts(moved, (text) => text.replace(/^10\.0\.1\./, "10.0.2."));
}

/** Adds whatever `own` and `kept` refer to. */
export function withParents(type: string, own: Configuration, kept: string[] = []): Configuration {
  const whole = { ...own };
  function add(address: string, known: Configuration): void {
    if (whole[address]) return;
    const first = address.replace(/_2$/, "");
    const example = known[first] ? {} : exampleOf(typeOf(address));
    const values = named(known[first] ?? example[`${typeOf(address)}.subject`], labelOf(address));
    whole[address] = overlay(
      first === address ? values : secondCopy(values),
      PARENT_ADJUSTMENTS[type]?.[address] ?? PARENT_ADJUSTMENTS[type]?.[typeOf(address)],
    );
    for (const parent of referencesIn(whole[address])) add(parent, { ...example, ...known });
  }
  for (const address of [...referencesIn(own), ...kept]) add(address, exampleOf(type));
  return whole;
}
