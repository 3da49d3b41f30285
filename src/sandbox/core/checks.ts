// The validators that services share. Each returns the value in its stored form, or refuses it.
// Neutron and Nova word their refusals through `checksFor`.
import * as v from "valibot";
import { isObject, type Json } from "./json.ts";

/** `Where` is what a service passes down with each value, such as the name of its field. */
export type Validator<T, Where extends unknown[]> = (value: unknown, ...where: Where) => T;
type Validators<Where extends unknown[]> = Record<string, Validator<unknown, Where>>;
type Checked<C extends Record<string, (...args: never) => unknown>> = { [K in keyof C]: ReturnType<C[K]> };

/** How one service words each refusal. */
interface Wording<Where extends unknown[]> {
  refuse(problem: string, value: unknown, ...where: Where): never;
  notObject: string;
  notList: string;
  notOneOf(allowed: unknown[], value: unknown): string;
  missingKey(key: string): string;
  unknownKey(key: string): string;
  /** What to pass down with the value under a key. */
  descend(key: string, ...where: Where): Where;
  /** Whether an object's keys are checked and stored in the order of the schema, and not of the request. */
  schemaOrder?: boolean;
}

export interface Checks<W extends unknown[]> {
  object: Validator<Json, W>;
  array: Validator<unknown[], W>;
  oneOf<const T>(...allowed: T[]): Validator<T, W>;
  nullable<T>(check: Validator<T, W>): Validator<T | null, W>;
  /** An object with these keys and, unless it is `open`, no others. */
  shape<R extends Validators<W>, O extends Validators<W>>(
    required: R,
    optional: O,
    open?: "open",
  ): Validator<Checked<R> & Partial<Checked<O>>, W>;
}

export function checksFor<W extends unknown[]>(wording: Wording<W>): Checks<W> {
  const { refuse } = wording;
  const object: Validator<Json, W> = (value, ...where) =>
    isObject(value) ? value : refuse(wording.notObject, value, ...where);
  return {
    object,
    array: (value, ...where) => (Array.isArray(value) ? value : refuse(wording.notList, value, ...where)),
    oneOf:
      (...allowed) =>
      (value, ...where) =>
        allowed.find((one) => one === value) ?? refuse(wording.notOneOf(allowed, value), value, ...where),
    nullable:
      (check) =>
      (value, ...where) =>
        value === null ? null : check(value, ...where),
    shape(required, optional, open) {
      const checks = new Map<string, Validator<unknown, W>>(Object.entries({ ...required, ...optional }));
      const declared = [...checks.keys()];
      return (value, ...where) => {
        const given = object(value, ...where);
        const missing = Object.keys(required).find((key) => !(key in given));
        if (missing) refuse(wording.missingKey(missing), value, ...where);
        const keys = Object.keys(given);
        if (wording.schemaOrder) keys.sort((a, b) => declared.indexOf(a) - declared.indexOf(b));
        const entries = keys.map((key) => {
          const check = checks.get(key);
          if (check) return [key, check(given[key], ...wording.descend(key, ...where))];
          return open ? [key, given[key]] : refuse(wording.unknownKey(key), value, ...where);
        });
        return Object.fromEntries(entries);
      };
    },
  };
}

/** Reads a boolean in any spelling that OpenStack's common library accepts. Anything else is undefined. */
export function parseBoolean(word: string): boolean | undefined {
  if (/^(1|t|true|on|y|yes)$/i.test(word)) return true;
  return /^(0|f|false|off|n|no)$/i.test(word) ? false : undefined;
}

export const isOn = (word: string | undefined): boolean => parseBoolean(word ?? "") === true;

export const shortText = v.pipe(v.string(), v.maxLength(255));

/** Like `v.record`, but it keeps keys such as `constructor`, as the services do. */
export function textMap(
  key: v.GenericSchema<string>,
  value: v.GenericSchema<string>,
): v.GenericSchema<unknown, Record<string, string>> {
  return v.pipe(
    v.custom<object>(isObject),
    v.transform((input): unknown => Object.entries(input)),
    v.array(v.tuple([key, value])),
    v.transform((pairs) => Object.fromEntries(pairs)),
  );
}
