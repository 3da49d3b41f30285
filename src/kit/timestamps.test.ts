import { expect, test } from "vitest";
import { isTime, utcTime } from "./timestamps.ts";

test.each(["2030-01-31T12:00:00Z", "2030-01-31T14:00:00+02:00", "2030-01-31T12:00:00.000000"])(
  "%s is noon in UTC",
  (text) => expect(utcTime(text)).toBe("2030-01-31T12:00:00Z"),
);

test.each(["2030-01-31", "2030-01-31T12:00:00", "2030-13-31T12:00:00Z", "soon"])("a user cannot give %s", (text) =>
  expect(isTime(text)).toBe(false),
);
