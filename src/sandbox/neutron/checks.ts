// Neutron's converters and validators: each returns the value as it would be stored, or throws.
import { checksFor, parseBoolean, type Validator } from "../core/checks.ts";
import { canonical, isAddress, isCidr, networkOf } from "../core/ip.ts";
import { invalidInput } from "./errors.ts";

export type Check<T> = Validator<T, []>;

/** Says what is wrong with a value; the attribute table adds which attribute held it. */
export class BadValue extends Error {}

function shown(value: unknown): string {
  if (value === null) return "'None'";
  return `'${typeof value === "string" ? value : JSON.stringify(value)}'`;
}

function fail(value: unknown, problem: string): never {
  throw new BadValue(`${shown(value)} ${problem}`);
}

const {
  array,
  object: dictionary,
  oneOf,
  nullable,
  shape,
} = checksFor<[]>({
  refuse: (problem, value) => fail(value, problem),
  notObject: "is not a dictionary",
  notList: "is not a list",
  notOneOf: (allowed) => `is not in [${allowed.map(shown).join(", ")}]`,
  missingKey: (key) => `lacks the key '${key}'`,
  unknownKey: (key) => `has the unexpected key '${key}'`,
  descend: () => [],
  schemaOrder: true,
});

export { dictionary, nullable, oneOf, shape };

export const text: Check<string> = (value) => {
  if (typeof value !== "string") return fail(value, "is not a valid string");
  return [...value].length > 255 ? fail(value, "exceeds maximum length of 255") : value;
};

export const bool: Check<boolean> = (value) => {
  const parsed = typeof value === "object" ? undefined : parseBoolean(String(value));
  if (parsed !== undefined) return parsed;
  throw invalidInput(`${shown(value)} cannot be converted to boolean`);
};

export const integer: Check<number> = (value) => {
  if (typeof value === "object" || !/^-?\d+$/.test(String(value)))
    throw invalidInput(`${shown(value)} is not an integer`);
  return Number(value);
};

export const natural: Check<number> = (value) =>
  integer(value) < 0 ? fail(value, "should be non-negative") : integer(value);

/** The largest value is by default that of the database's integers. */
export function between(min: number, max = 2 ** 31 - 1): Check<number> {
  return (value) => {
    const number = integer(value);
    if (number < min) return fail(value, `is too small - must be at least '${min}'`);
    return number > max ? fail(value, `is too large - must be no larger than '${max}'`) : number;
  };
}

export const uuid: Check<string> = (value) =>
  typeof value === "string" && /^[0-9a-f]{32}$/i.test(value.replaceAll("-", ""))
    ? value
    : fail(value, "is not a valid UUID");

export const address: Check<string> = (value) =>
  isAddress(value) ? canonical(value) : fail(value, "is not a valid IP address");

export const cidr: Check<string> = (value) => {
  if (isAddress(value) && !value.includes(":"))
    return fail(value, `isn't a recognized IP subnet cidr, '${value}/32' is recommended`);
  return isCidr(value) ? canonical(value) : fail(value, "is not a valid IP subnet");
};

export const addressOrCidr: Check<string> = (value) =>
  isAddress(value) || isCidr(value)
    ? canonical(value)
    : fail(value, "is neither a valid IP address, nor is it a valid IP subnet");

export const mac: Check<string> = (value) => {
  const spelled = typeof value === "string" ? value.replaceAll("-", ":") : "";
  const valid = /^([0-9a-f]{2}:){5}[0-9a-f]{2}$/i.test(spelled) && !/^[0:]+$|^[f:]+$/i.test(spelled);
  return valid ? spelled : fail(value, "is not a valid MAC address");
};

export const dnsName: Check<string> = (value) => {
  const name = text(value).toLowerCase();
  const labels = name.replace(/\.$/, "").split(".");
  const valid = labels.every((label) => /^(?!-)[a-z0-9-]{1,63}(?<!-)$/.test(label));
  return name === "" || valid ? name : fail(value, "not a valid PQDN or FQDN");
};

export const dnsDomain: Check<string> = (value) =>
  value === "" || text(value).endsWith(".") ? dnsName(value) : fail(value, "is not a FQDN");

export const ipVersion: Check<4 | 6> = (value) => oneOf(4, 6)(integer(value));

/** For the few attributes that Neutron stores in the caller's spelling. */
export function asTyped(check: Check<string>): Check<string> {
  return (value) => check(value) && String(value);
}

/** Null stands for the empty list. */
export function list<T>(check: Check<T>): Check<T[]> {
  return (value) => (value === null ? [] : array(value).map(check));
}

export function hasDuplicates(items: unknown[]): boolean {
  return new Set(items.map((item) => JSON.stringify(item))).size < items.length;
}

export function uniqueList<T>(check: Check<T>): Check<T[]> {
  return (value) => {
    const items = list(check)(value);
    return hasDuplicates(items) ? fail(value, "has duplicate items") : items;
  };
}

const destination: Check<string> = (value) =>
  isCidr(value) && networkOf(value) === canonical(value) ? networkOf(value) : fail(value, "is not a valid CIDR");

export const routes = uniqueList(shape({ destination, nexthop: address }, {}));
export const fixedIps = uniqueList(shape({}, { subnet_id: uuid, ip_address: address }));
