import { type Field, string } from "../schema/field.ts";

const RFC_3339 = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/;

/** What upstream's state holds for a time that the cloud does not give. */
export const NO_TIME = "0001-01-01T00:00:00Z";

export const isTime = (text: string): boolean => RFC_3339.test(text) && !Number.isNaN(Date.parse(text));

/** RFC 3339 in UTC, in whole seconds. */
export function timeText(milliseconds: number): string | undefined {
  return Number.isFinite(milliseconds) ? new Date(milliseconds).toISOString().replace(/\.\d+/, "") : undefined;
}

/** A time in UTC and whole seconds. One without a zone is in UTC already. */
export function utcTime(text: string | null | undefined): string {
  if (!text) return NO_TIME;
  const zoned = [text, `${text.replace(" ", "T")}Z`].find(isTime);
  return timeText(Date.parse(zoned ?? "")) ?? text;
}

/** A point in time, which means the same in every zone. */
export function instant(doc: string): Field<string> {
  return string(`${doc} The form is RFC 3339's, such as \`2040-01-31T12:00:00Z\`.`)
    .canonical(utcTime)
    .check((text) => (isTime(text) ? undefined : "must be a time such as 2040-01-31T12:00:00Z"));
}
