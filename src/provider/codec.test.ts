import { ExtData, encode as pack } from "@msgpack/msgpack";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { definitions, RUNS, valuesOf } from "../../test/support/generated-values.ts";
import { conform } from "../lifecycle/conform.ts";
import { bool, int, string } from "../schema/field.ts";
import { UNKNOWN } from "../schema/values.ts";
import { decode, encode } from "./codec.ts";
import { Provider } from "./service.ts";

describe.each(definitions)("$type", ({ fields }) => {
  test("values survive the wire", () => {
    const survives = (values) => void expect(decode(fields, encode(fields, values))).toEqual(values);
    fc.assert(fc.property(valuesOf(fields, { unknowns: true }), survives), RUNS);
    survives(undefined);
  });

  test("a state survives its file", () => {
    const survives = (state) => void expect(conform(fields, JSON.parse(JSON.stringify(state)))).toEqual(state);
    fc.assert(fc.property(valuesOf(fields), survives), RUNS);
  });
});

const fields = { name: string(""), size: int(""), up: bool("") };

test("an unknown value that the engine has refined is still unknown", () => {
  const msgpack = pack({ name: new ExtData(12, pack({ 1: false })) });
  expect(decode(fields, { msgpack, json: new Uint8Array() }).name).toBe(UNKNOWN);
});

test("an old state's scalars take their present types, and removed attributes go", () => {
  expect(conform(fields, { name: 5, size: "7", up: "true", gone: 1 })).toEqual({ name: "5", size: 7, up: true });
});

test.each([
  ['{"admin_pass": hunter2}', /SyntaxError\n +at /],
  ['{"admin_pass": ["hunter2"]}', /admin_pass is not of the expected type/],
])("the error about the state %s quotes none of it", async (json, cause) => {
  const request = {
    typeName: "openstack_compute_instance_v2",
    version: 0,
    rawState: { json: Buffer.from(json), flatmap: {} },
  };
  const [{ detail }] = (await new Provider({ env: {} }).upgradeResourceState(request)).diagnostics;
  expect(detail).toMatch(cause);
  expect(detail).not.toContain("hunter2");
});
