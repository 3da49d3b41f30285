import { expect, test } from "vitest";
import { unexpectedInconsistencies } from "./tolerated.ts";

const report = (
  kind,
  problem,
) => `2026-01-01T00:00:00.000Z [WARN]  Provider "openstack" produced an ${kind} for a.b, but we are tolerating it because it is using the legacy plugin SDK.
    The following problems may be the cause of any confusing errors from downstream operations:
      - ${problem}
`;
const pair = (ip) =>
  `.pairs: planned set element cty.ObjectVal(map[string]cty.Value{"ip":cty.StringVal("${ip}"), "mac":cty.NullVal(cty.String)}) does not correlate with any element in actual`;
const state = [{ address: "a.b", attributes: { pairs: [{ ip: "10.0.0.1", mac: "" }] } }];

test.each([
  ["invalid plan", ".enforce: planned value cty.False for a non-computed attribute", 0],
  ["invalid plan", '.name: planned value cty.NullVal(cty.String) does not match config value cty.StringVal("")', 0],
  ["invalid plan", ".up: planned value cty.True does not match config value cty.False", 1],
  ["invalid plan", '.name: planned value cty.StringVal("a") does not match config value cty.StringVal("b")', 1],
  ["invalid plan", ".pool: block count in plan (1) disagrees with count in config (0)", 0],
  ["invalid plan", ".pool: block count in plan (1) doesn't match count in config (2)", 1],
  ["unexpected new value", '.name: was null, but now cty.StringVal("")', 0],
  ["unexpected new value", ".tags: was cty.SetValEmpty(cty.String), but now null", 0],
  ["unexpected new value", '.name: was null, but now cty.StringVal("a")', 1],
  ["unexpected new value", '.ip: was cty.StringVal(""), but now cty.StringVal("10.0.0.1")', 1],
  ["unexpected new value", ".up: was cty.False, but now cty.True", 1],
  ["unexpected new value", pair("10.0.0.1"), 0],
  ["unexpected new value", pair("10.0.0.2"), 1],
  ["odd thing", ".name: unheard of", 1],
])("%s: %s", (kind, problem, count) => {
  expect(unexpectedInconsistencies(report(kind, problem), state)).toHaveLength(count);
});

test("only an import may leave a configured argument null, and only one with two spellings", () => {
  const log = (name) =>
    report("invalid plan", `.${name}: planned value cty.NullVal(cty.Bool) does not match config value cty.True`);
  expect(unexpectedInconsistencies(log("no_fixed_ip"), state, true)).toEqual([]);
  expect(unexpectedInconsistencies(log("no_fixed_ip"), state)).toHaveLength(1);
  expect(unexpectedInconsistencies(log("flag"), state, true)).toHaveLength(1);
});
