// The spellings of names and records that Designate takes.

import { part } from "../../kit/part.ts";
import { lowerCase } from "../../kit/text-fields.ts";
import { type Field, string } from "../../schema/field.ts";
import { elementsOf } from "../../schema/meaning.ts";
import { recordSets } from "./api.ts";

/** The types whose records end in a host name. */
const POINTERS = ["CNAME", "MX", "NS", "PTR", "SRV"];

/** The dot is not added, since a name without it may be meant as relative to the zone. */
export const fullName = (doc: string): Field<string, "required"> =>
  string(doc)
    .canonical(lowerCase)
    .check((name) => (name.endsWith(".") ? undefined : "must be a full name that ends with a dot"))
    .required()
    .forceNew();

/** A text with blanks needs quotes, and one of over 255 characters several quoted strings. */
function quoted(text: string): string {
  if (text.includes('"') || (!/\s/.test(text) && text.length <= 255)) return text;
  // An escape stays in one piece, and the quotes count towards Designate's limit.
  const pieces = text.match(/(?:\\\d{3}|\\?.){1,253}/gs) ?? [];
  return pieces.map((piece) => `"${piece}"`).join(" ");
}

function sentForm(type: unknown, record: string): string {
  if (type === "AAAA") return record.replace(/^\[(.*)\]$/, "$1");
  return type === "TXT" || type === "SPF" ? quoted(record) : record;
}

const sentForms = (type: unknown, records: readonly string[]): string[] => [
  ...new Set(records.map((record) => sentForm(type, record))),
];

export const recordType = string("The records' type, such as `A` or `MX`.").auto().forceNew();

export const records = part(recordSets, {
  fields: {
    records: string("The records, as a zone file has them. A text without quotes is sent as one quoted text.")
      .set()
      .required(),
  },
  uses: { type: recordType },
  rules: {
    records({ type = "", records }) {
      const relative = POINTERS.includes(type) && records.find((record) => !record.trimEnd().endsWith("."));
      return relative && `must give full names that end with a dot, but has ${JSON.stringify(relative)}`;
    },
  },
  plan(draft) {
    const { prior } = draft;
    const asked = draft.planned("records");
    if (!prior || !Array.isArray(asked) || !asked.every((record) => typeof record === "string")) return;
    const [next, last] = [asked, prior.records].map((each) => JSON.stringify(sentForms(prior.type, each).sort()));
    if (next === last) draft.keep("records");
  },
  createBody: ({ want }) => ({ records: sentForms(want.type, want.records) }),
  updateBody: ({ want }, row) => ({ records: sentForms(row.type, want.records) }),
  read(row, { known }) {
    const spellings = new Map(known.records.map((record) => [sentForm(row.type, record), record]));
    return { records: elementsOf(row.records).map((record) => spellings.get(String(record)) ?? String(record)) };
  },
});
