// What the compiler cannot check in a definition.
import { describe, expect, test } from "vitest";
import { definitions } from "../../test/support/generated-values.ts";
import { parseDuration } from "../schema/duration.ts";
import { nestedFields } from "../schema/spec.ts";

function everyField(fields) {
  return Object.entries(fields).flatMap(([name, { spec }]) => [
    { name, spec, siblings: Object.keys(fields).filter((other) => other !== name) },
    ...everyField(nestedFields(spec) ?? {}),
  ]);
}

describe.each(definitions)("$type", ({ fields, timeouts = {} }) => {
  test("follows, conflicts and requires name sibling fields", () => {
    const strays = everyField(fields).flatMap(
      ({ name, spec: { follows = [], conflicts = [], requires = [] }, siblings }) =>
        [...follows, ...conflicts, ...requires]
          .filter((other) => !siblings.includes(other))
          .map((other) => `${name}: ${other}`),
    );
    expect(strays).toEqual([]);
  });

  test("only a value that the cloud chooses follows another", () => {
    const followers = everyField(fields).filter(({ spec }) => spec.follows && !/auto|computed/.test(spec.mode));
    expect(followers.map(({ name }) => name)).toEqual([]);
  });

  test("default timeouts are durations", () => {
    expect(Object.values(timeouts).filter((text) => !parseDuration(text))).toEqual([]);
  });
});
