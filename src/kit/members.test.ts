import fc from "fast-check";
import { expect, test } from "vitest";
import { intersect, swap, without } from "./members.ts";

const set = fc.uniqueArray(fc.nat(9));
const always = (check) => fc.assert(fc.property(set, set, set, check), { seed: 1 });

test("a swap keeps others' members, and holds each added one once", () =>
  always((current, drop, add) => {
    const kept = current.filter((member) => !drop.includes(member));
    expect(swap(current, drop, add).sort()).toEqual([...new Set([...kept, ...add])].sort());
  }));

test("repeating a swap changes nothing", () =>
  always((current, drop, add) => {
    const once = swap(current, drop, add);
    expect(swap(once, drop, add)).toEqual(once);
  }));

test("within and without divide a set between them", () =>
  always((all, others) => {
    expect([...intersect(all, others), ...without(all, others)].sort()).toEqual(all.toSorted());
  }));

test("members are told apart by their key", () => {
  expect(swap(["A", "b", "C"], ["a"], ["c"], (member) => member.toLowerCase())).toEqual(["b", "c"]);
});
