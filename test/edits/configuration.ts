// A case's configuration as data. In any text, `@{type.label.attribute}` is a reference, and `@{word}` is a value that
// the cloud under test supplies. Types are written without `openstack_`.

import { type Fields, nestedFields } from "../../src/schema/spec.ts";
import { isRecord, mapValues, type Value, type Values } from "../../src/schema/values.ts";
import { resources } from "../../src/services/index.ts";

/** Arguments by `type.label`. */
export type Configuration = Record<string, Values>;
export type Words = Record<string, string>;

export const HELPER = "terraform_data";
const REFERENCE = /@\{(\w+\.\w+)([^}]*)\}/g;

export const typeOf = (address: string): string => address.replace(/\..*/, "");
export const labelOf = (address: string): string => address.replace(/.*\./, "");
export const isSubject = (address: string): boolean => labelOf(address).startsWith("subject");
export const definitionOf = (type: string) => resources.get(`openstack_${type}`);
export const fieldsOf = (type: string): Fields => definitionOf(type)?.fields ?? {};

export function mapTexts<T extends Value>(value: T, change: (text: string) => Value): T {
  if (typeof value === "string") return change(value) as T;
  if (Array.isArray(value)) return value.map((each) => mapTexts(each, change)) as T;
  return isRecord(value) ? (mapValues(value, (each) => mapTexts(each, change)) as T) : value;
}

export function referencesIn(value: Value | undefined): string[] {
  return [...new Set([...JSON.stringify(value ?? null).matchAll(REFERENCE)].map(([, address]) => address))];
}

export function redirect<T extends Value>(value: T, to: (address: string) => string): T {
  return mapTexts(value, (text) => text.replace(REFERENCE, (_, address, rest) => `@{${to(address)}${rest}}`));
}

export function fillWords<T extends Value>(value: T, words: Words): T {
  return mapTexts(value, (text) => text.replace(/@\{(\w+)\}/g, (whole, word) => words[word] ?? whole));
}

/** Replaces each reference with its value among `attributes`, which are by address. */
export function evaluate(value: Value, attributes: Configuration): Value {
  const read = (address: string, rest: string): Value => {
    const found = (rest.match(/\w+/g) ?? []).reduce((held, step) => held?.[step], attributes[address]);
    // The state keeps a value of any type beside that type.
    return (typeOf(address) === HELPER ? found?.value : found) ?? null;
  };
  return mapTexts(value, (text) => {
    const [first] = text.matchAll(REFERENCE);
    if (first?.[0] === text) return read(first[1], first[2]);
    return text.replace(REFERENCE, (_, address, rest) => String(read(address, rest)));
  });
}

/** The address that an engine sees. Many cases share one folder, so each puts its own prefix before its labels. */
export function engineAddress(address: string, prefix: string): string {
  const type = typeOf(address);
  return `${type === HELPER ? type : `openstack_${type}`}.${prefix}${labelOf(address)}`;
}

function expression(value: Value, prefix: string): string {
  if (Array.isArray(value)) return `[${value.map((each) => expression(each, prefix)).join(", ")}]`;
  if (isRecord(value)) {
    const members = Object.entries(value).map(([key, each]) => `${JSON.stringify(key)} = ${expression(each, prefix)}`);
    return `{${members.join(", ")}}`;
  }
  return JSON.stringify(value)
    .replace(REFERENCE, (_, address, rest) => `\${${engineAddress(address, prefix)}${rest}}`)
    .replace(/^"\$\{([^}]*)\}"$/, "$1");
}

function body(fields: Fields, values: Values, prefix: string): string[] {
  return Object.entries(values).flatMap(([name, value]) => {
    const members = name === "lifecycle" ? {} : fields[name] && nestedFields(fields[name].spec);
    if (!members) return `  ${name} = ${expression(value, prefix)}`;
    return [value].flat().flatMap((each) => [`${name} {`, ...body(members, each, prefix), "}"].map((it) => `  ${it}`));
  });
}

export function toHcl(configuration: Configuration, prefix = ""): string {
  const block = ([address, values]: [string, Values]): string[] => [
    `resource "${engineAddress(address, prefix).replace(".", '" "')}" {`,
    ...body(fieldsOf(typeOf(address)), values, prefix),
    "}\n",
  ];
  return Object.entries(configuration).flatMap(block).join("\n").replaceAll("\n\n", "\n");
}
