import { RE2JS } from "re2js";
import { parseJson } from "../cloud/json.ts";
import { type Field, string } from "../schema/field.ts";
import type { Check } from "../schema/spec.ts";
import { isRecord } from "../schema/values.ts";

export const lowerCase = (text: string): string => text.toLowerCase();

export function between(least: number, most: number): Check<number> {
  return (value) => (value >= least && value <= most ? undefined : `must be between ${least} and ${most}`);
}

/** JSON with sorted keys and no spaces. */
export function sortedJson(value: unknown): string {
  return JSON.stringify(value, (_, member: unknown) =>
    isRecord(member) ? Object.fromEntries(Object.entries(member).sort(([a], [b]) => (a < b ? -1 : 1))) : member,
  );
}

/** A JSON object as text. Spacing and key order mean nothing, and `{}` is the same as unset. */
export function jsonObject(doc: string): Field<string> {
  return string(doc)
    .canonical((text) => sortedJson(parseJson(text) ?? text).replace(/^\{\}$/, ""))
    .check((text) => (isRecord(parseJson(text)) ? undefined : "must be a JSON object"));
}

/** Whether a pattern in RE2's syntax occurs in a text. It takes linear time, so no pattern can hang the provider. */
export function patternTest(source: string | undefined): (text: string | null | undefined) => boolean {
  if (source === undefined) return () => true;
  const compiled = RE2JS.compile(source);
  return (text) => compiled.matcher(text ?? "").find();
}

const LONGEST_PATTERN = 1000;
/** Each character of a text costs at most one pass over the compiled pattern. */
const MOST_PATTERN_STEPS = 10_000;

/** A filter by regular expression, which the service never sees. */
export function pattern(doc: string): Field<string> {
  return string(`${doc} The syntax is RE2's, in ${LONGEST_PATTERN} characters at most.`)
    .providerOnly()
    .check((text) => {
      if (text.length > LONGEST_PATTERN) return `must be ${LONGEST_PATTERN} characters long at most`;
      try {
        const fits = RE2JS.compile(text).programSize() <= MOST_PATTERN_STEPS;
        return fits
          ? undefined
          : `must have ${MOST_PATTERN_STEPS} steps at most once its counted repeats are written out`;
      } catch (error) {
        return `must be a regular expression (${error instanceof Error ? error.message : error})`;
      }
    });
}

/** For a service, or an HTTP header, that drops the blanks around a value. */
export const trimmed = (text: string): string => text.trim();
