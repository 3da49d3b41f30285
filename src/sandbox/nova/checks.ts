// Nova's request schemas. A check returns the value in its stored form, or throws the service's 400.
import { checksFor, type Validator } from "../core/checks.ts";
import type { ApiError } from "../core/errors.ts";
import { isAddress } from "../core/ip.ts";
import { refusal } from "./errors.ts";

/** `version` is the minor part of the request's microversion. */
export type Check<T> = Validator<T, [field: string, version: number]>;

function invalid(field: string, reason: string): ApiError {
  return refusal(400, `Invalid input for field/attribute ${field}. ${reason}`);
}

const unknownKey = (key: string): string => `Additional properties are not allowed ('${key}' was unexpected)`;

const { array, object, oneOf, nullable, shape } = checksFor<[field: string, version: number]>({
  refuse(problem, _, field) {
    throw invalid(field, problem);
  },
  notObject: "The value is not of type 'object'",
  notList: "The value is not of type 'array'",
  notOneOf: (allowed, value) => `'${value}' is not one of ['${allowed.join("', '")}']`,
  missingKey: (key) => `'${key}' is a required property`,
  unknownKey,
  descend: (key, _, version) => [key, version],
});

export { nullable, object, oneOf, shape };

export function matching(pattern: RegExp): Check<string> {
  return (value, field) => {
    if (typeof value !== "string") throw invalid(field, "The value is not of type 'string'");
    if (!pattern.test(value)) throw invalid(field, `The value does not match '${pattern.source}'`);
    return value;
  };
}

export const anyText = matching(/^/);
export const text = matching(/^.{0,255}$/su);
export const name = matching(/^(?!\s)\P{C}{1,255}(?<!\s)$/u);
export const uuid = matching(/^[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}$/i);
export const tag = matching(/^[^,/]{1,60}$/u);
export const device = matching(/^\/dev\/x?[a-z]?d?[a-z]+\d*$/);
export const base64 = matching(/^[\w+/=\s]{0,65535}$/);
const key = matching(/^[\w:. -]{1,255}$/);
export const anything: Check<unknown> = (value) => value;

export const address: Check<string> = (value, field) => {
  if (!isAddress(value)) throw invalid(field, "The value is not an IP address");
  return value;
};

export const bool: Check<boolean> = (value, field) => {
  if (/^(true|1|on|yes)$/i.test(String(value))) return true;
  if (/^(false|0|off|no)$/i.test(String(value))) return false;
  throw invalid(field, "The value is not of type 'boolean'");
};

export function integer(minimum: number): Check<number> {
  return (value, field) => {
    if (!/^-?\d+$/.test(String(value))) throw invalid(field, "The value is not of type 'integer'");
    if (Number(value) < minimum) throw invalid(field, `${value} is less than the minimum of ${minimum}`);
    if (Number(value) >= 2 ** 31) throw invalid(field, `${value} is greater than the maximum of ${2 ** 31 - 1}`);
    return Number(value);
  };
}

/** For a key that only the microversions from `first` to `last` know. */
export function since<T>(first: number, check: Check<T>, last = Number.POSITIVE_INFINITY): Check<T> {
  return (value, field, version) => {
    if (version < first || version > last) throw invalid(field, unknownKey(field));
    return check(value, field, version);
  };
}

export function list<T>(check: Check<T>, most = Number.POSITIVE_INFINITY): Check<T[]> {
  return (value, field, version) => {
    const items = array(value, field, version);
    if (items.length > most) throw invalid(field, "The list is too long");
    return items.map((item) => check(item, field, version));
  };
}

export const metadata: Check<Record<string, string>> = (value, ...where) =>
  Object.fromEntries(Object.entries(object(value, ...where)).map(([k, v]) => [key(k, ...where), text(v, ...where)]));

export const tags: Check<string[]> = (...given) => [...new Set(list(tag, 50)(...given))].sort();
