import { expect, test } from "vitest";
import { chooseVersion } from "./version.ts";

const constraints = (...texts) => texts.map((text, index) => ({ text, file: `${index}.tf` }));

test.each([
  [[], undefined, "3.4.0+stackwright"],
  [[">= 1.0"], "1.54.1", "1.54.1+stackwright"],
  [[">= 1.0"], "1.54.1+stackwright", "1.54.1+stackwright"],
  [["~> 3"], "1.54.1", "3.4.0+stackwright"],
  [["~> 3.0.0", ">= 1.17"], undefined, "3.0.0+stackwright"],
  [["~>1.17, != 1.17.0", "!= 1.17.1"], "1.17.1", "1.17.2+stackwright"],
  [["> 3.4", "< 3.4.2"], undefined, "3.4.1+stackwright"],
  [["1.54", ">= 1.0"], "3.0.0", "1.54.0"],
  [["= 3.0.0-beta1"], undefined, "3.0.0-beta1"],
])("%j, locked at %s, gives %s", (texts, locked, version) => {
  expect(chooseVersion(constraints(...texts), locked)).toBe(version);
});

test("a conflict names only the constraints that cause it", () => {
  expect(() => chooseVersion(constraints(">= 1.0", "~> 1.17", "!= 2.0.0", "~> 3.0.0"), undefined)).toThrow(
    /constraints:\n {2}"~> 1.17" in 1.tf\n {2}"~> 3.0.0" in 3.tf$/,
  );
});

test("a malformed constraint is named", () => {
  expect(() => chooseVersion(constraints("^3"), undefined)).toThrow('0.tf has the version constraint "^3"');
});
