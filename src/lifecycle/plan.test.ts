import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { definitions, RUNS, valuesOf } from "../../test/support/generated-values.ts";
import { sameMeaning } from "../schema/meaning.ts";
import { holdsUnknown, mapValues } from "../schema/values.ts";
import { resources } from "../services/index.ts";
import { mergeObserved } from "./merge-observed.ts";
import { plan } from "./plan.ts";
import { propose } from "./propose.ts";
import { validate } from "./validate.ts";

const isUnordered = ({ shape, unordered }) => shape.kind === "set" || unordered;
const reordered = (fields, values) =>
  mapValues(fields, ({ spec }, name) => (isUnordered(spec) && values[name] ? values[name].toReversed() : values[name]));
const configurable = (fields, values) =>
  mapValues(fields, ({ spec }, name) => (spec.mode === "computed" ? null : values[name]));

describe.each(definitions)("$type", (definition) => {
  const { fields } = definition;
  const always = (check, options) => fc.assert(fc.property(valuesOf(fields, options), check), RUNS);

  test("validation answers any configuration without throwing", () =>
    always(
      (config) => {
        for (const { path } of validate(definition, config)) expect(fields).toHaveProperty(path[0]);
      },
      { unknowns: true },
    ));

  test("a set means the same in any order", () =>
    always((values) => {
      const other = reordered(fields, values);
      expect(Object.keys(fields).filter((name) => !sameMeaning(fields[name].spec, values[name], other[name]))).toEqual(
        [],
      );
    }));

  test("a read leaves nothing unknown", () =>
    always((planned) => void expect(holdsUnknown(mergeObserved(fields, planned, {}))).toBe(false), { unknowns: true }));

  test("reading the same again, in any order, changes nothing", () =>
    always((seen) => {
      const state = mergeObserved(fields, {}, seen);
      expect(mergeObserved(fields, state, reordered(fields, seen))).toEqual(state);
    }));
});

describe.each([...resources.values()])("$type", (definition) => {
  const { fields } = definition;

  test("what a configuration made has no difference from it, in any order", () => {
    const settles = (values) => {
      const config = configurable(fields, values);
      const prior = mergeObserved(
        fields,
        mapValues(fields, ({ spec }, name) => propose(spec, config[name], undefined)),
        {},
      );
      // Without the definition's own hook, which may rely on a valid configuration.
      const planned = plan(
        { ...definition, plan: undefined },
        { config: reordered(fields, config), prior, privateState: {}, env: {} },
      );
      expect(planned).toMatchObject({ planned: prior, replace: [] });
    };
    fc.assert(fc.property(valuesOf(fields), settles), RUNS);
  });

  test("a replacement is always blamed on a field that changes", () => {
    const blames = (values, prior) => {
      const { planned, replace } = plan(definition, {
        config: configurable(fields, values),
        prior,
        privateState: {},
        env: {},
      });
      expect(replace.filter((name) => sameMeaning(fields[name].spec, planned[name], prior[name]))).toEqual([]);
    };
    fc.assert(fc.property(valuesOf(fields, { unknowns: true }), valuesOf(fields), blames), RUNS);
  });
});
