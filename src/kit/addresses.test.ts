import fc from "fast-check";
import { expect, test } from "vitest";
import { addressNumber, canonicalAddress, canonicalPrefix, covers, ipVersionOf, offsetAddress } from "./addresses.ts";

const address = fc.oneof(fc.ipV4(), fc.ipV6());
const RUNS = { seed: 1, numRuns: 300 };

test("a canonical form is its own canonical form, whatever the text", () => {
  const prefix = fc.tuple(address, fc.nat(140)).map((parts) => parts.join("/"));
  const isStable = (text) => {
    for (const form of [canonicalAddress, canonicalPrefix]) expect(form(form(text))).toBe(form(text));
  };
  fc.assert(fc.property(fc.oneof(address, prefix, fc.string()), isStable), RUNS);
});

test("an address is the prefix of that one host, and lies in its own prefixes", () => {
  const fits = (text, length) => {
    expect(canonicalPrefix(text)).toBe(canonicalPrefix(`${text}/${ipVersionOf(text) === 4 ? 32 : 128}`));
    expect(covers(canonicalPrefix(`${text}/${length}`), text)).toBe(true);
  };
  fc.assert(fc.property(address, fc.nat(32), fits), RUNS);
});

test("an offset moves an address by that much", () => {
  const moves = (text) => {
    fc.pre(addressNumber(text) > 0n);
    expect(addressNumber(offsetAddress(text, -1n))).toBe(addressNumber(text) - 1n);
  };
  fc.assert(fc.property(address, moves), RUNS);
});
