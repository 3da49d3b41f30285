// Nova's request schemas. A check returns the value in its stored form, or throws the service's 400.
import type { ApiError } from "../core/errors.ts";
import { isAddress } from "../core/ip.ts";
import { isObject, type Json } from "../core/json.ts";
import { refusal } from "./errors.ts";

/** `version` is the minor part of the request's microversion. */
export type Check<T> = (value: unknown, field: string, version: number) => T;
type Checks = Record<string, Check<unknown>>;
type Checked<C extends Checks> = { [K in keyof C]: ReturnType<C[K]> };

function invalid(field: string, reason: string): ApiError {
  return refusal(400, `Invalid input for field/attribute ${field}. ${reason}`);
}

function unexpected(field: string, key: string): ApiError {
  return invalid(field, `Additional properties are not allowed ('${key}' was unexpected)`);
}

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

export function oneOf<const T extends string>(...allowed: T[]): Check<T> {
  return (value, field) => {
    const found = allowed.find((each) => each === value);
    if (found === undefined) throw invalid(field, `'${value}' is not one of ['${allowed.join("', '")}']`);
    return found;
  };
}

export function nullable<T>(check: Check<T>): Check<T | null> {
  return (value, ...where) => (value === null ? null : check(value, ...where));
}

/** For a key that only the microversions from `first` to `last` know. */
export function since<T>(first: number, check: Check<T>, last = Number.POSITIVE_INFINITY): Check<T> {
  return (value, field, version) => {
    if (version < first || version > last) throw unexpected(field, field);
    return check(value, field, version);
  };
}

export function list<T>(check: Check<T>, most = Number.POSITIVE_INFINITY): Check<T[]> {
  return (value, field, version) => {
    if (!Array.isArray(value)) throw invalid(field, "The value is not of type 'array'");
    if (value.length > most) throw invalid(field, "The list is too long");
    return value.map((item) => check(item, field, version));
  };
}

export const object: Check<Json> = (value, field) => {
  if (!isObject(value)) throw invalid(field, "The value is not of type 'object'");
  return value;
};

export const metadata: Check<Record<string, string>> = (value, ...where) =>
  Object.fromEntries(Object.entries(object(value, ...where)).map(([k, v]) => [key(k, ...where), text(v, ...where)]));

export const tags: Check<string[]> = (...given) => [...new Set(list(tag, 50)(...given))].sort();

/** An object with these keys and, unless it is `open`, no others. */
export function shape<R extends Checks, O extends Checks>(
  required: R,
  optional: O,
  open?: "open",
): Check<Checked<R> & Partial<Checked<O>>> {
  const checks = new Map(Object.entries({ ...required, ...optional }));
  return (value, field, version) => {
    const given = object(value, field, version);
    const lacking = Object.keys(required).find((each) => !(each in given));
    if (lacking) throw invalid(field, `'${lacking}' is a required property`);
    const entries = Object.entries(given).map(([each, item]) => {
      const check = checks.get(each) ?? (open && anything);
      if (!check) throw unexpected(field, each);
      return [each, check(item, each, version)];
    });
    return Object.fromEntries(entries);
  };
}
