// Names and header values, as Swift takes them.
import { unescape as percentDecode } from "node:querystring";
import { trimmed } from "../../kit/text-fields.ts";
import { type Field, string } from "../../schema/field.ts";
import type { Check } from "../../schema/spec.ts";

const isName: Check<string> = (name) => {
  if (name === "") return "must not be empty";
  if (name.includes("\0")) return "must not hold a null character";
  return /^\.\.?$/.test(name) ? "must be more than a path's dots" : undefined;
};

export const objectName = (doc: string): Field<string, "required"> => string(doc).check(isName).required().forceNew();

export const containerName = (doc: string): Field<string, "required"> =>
  objectName(doc).check((name) => (name.includes("/") ? "must not hold a slash" : undefined));

export const fitsHeader = (text: string): boolean => !/[^\t -~\u0080-\uffff]/.test(text);

export const headerText = (doc: string): Field<string> =>
  string(doc)
    .canonical(trimmed)
    .check((text) => (fitsHeader(text) ? undefined : "must be one line, without control characters"));

/** A path for a header that Swift percent-decodes. Only what must be is encoded, so upstream reads the rest alike. */
export function pathInHeader(path: string | undefined): string | undefined {
  return path?.replace(/[%?&]|[^ -~\u0080-\uffff]|^ | $|(?<=^[^/]+\/)\//g, encodeURIComponent);
}

/** The reverse of `pathInHeader`. Upstream sends a path as it is typed, so one that the state has is not decoded. */
export function pathOfHeader(header: string | undefined, known: string | undefined): string | undefined {
  return header && (header === known ? known : percentDecode(header));
}
