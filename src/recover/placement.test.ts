import { expect, test } from "vitest";
import { originsOf, Placer, withReferences } from "./placement.ts";

const login = { host: "cloud", scope: "project", region: "" };
const entry = (type, id, args = []) => ({
  n: 0,
  at: 0,
  type,
  login,
  arguments: args,
  evidence: { certain: true },
  importId: id,
  shows: [["id", id]],
});

test("a grandchild takes its identical ancestors to the addresses that it refers to", () => {
  const [a, b] = [entry("network", "a"), entry("network", "b")];
  const [inA, inB] = [entry("subnet", "sa", [["network", "a"]]), entry("subnet", "sb", [["network", "b"]])];
  const port = entry("port", "p", [["subnet", "sb"]]);
  const entries = [a, b, inA, inB, port];
  const origins = originsOf(entries);
  const trial = new Map([
    [a, "net0"],
    [b, "net1"],
    [inA, "sub0"],
    [inB, "sub1"],
  ]);
  const planned = [
    ["net0", a],
    ["net1", b],
    ["sub0", inA],
    ["sub1", inB],
    ["port", entry("port", "", [["subnet", "sa"]])],
  ];
  const targets = new Map(
    planned.map(([address, { type, arguments: args }]) => [
      address,
      { address, type, login, variant: "", arguments: withReferences(args, origins, trial) },
    ]),
  );
  const placement = new Placer(targets, origins).place(entries, (each, address) => Number(trial.get(each) !== address));
  expect(entries.map((each) => placement.get(each))).toEqual(["net1", "net0", "sub1", "sub0", "port"]);
});
