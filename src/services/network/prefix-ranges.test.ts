import { expect, test } from "vitest";
import { coverTheSame } from "./prefix-ranges.ts";

test.each([
  [["10.0.1.0/24", "10.0.0.0/24"], ["10.0.0.0/23"], true],
  [["10.0.0.0/16", "10.0.3.0/24"], ["10.0.0.9/16"], true],
  [["2001:DB8:1::/48", "2001:db8::/48"], ["2001:db8::/47"], true],
  [["10.0.0.0/24", "10.0.2.0/24"], ["10.0.0.0/22"], false],
  [["0.0.0.0/0"], ["::/96"], false],
  [[], ["10.0.0.0/8"], false],
])("%j and %j cover the same addresses: %s", (one, other, same) => {
  expect([coverTheSame(one, other), coverTheSame(other, one)]).toEqual([same, same]);
});
