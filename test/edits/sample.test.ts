import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { EXCUSED } from "./excused.ts";
import { draw, editsOf, isForRealCloud, KINDS, ORIGINS } from "./generate.ts";
import { isApplied, judge } from "./judge.ts";
import { describe } from "./report.ts";
import { run } from "./run.ts";
import { TYPES } from "./values.ts";

test("a thousand edits cover every type, kind and origin, and send nothing to another host", () => {
  const cases = draw(TYPES, 1, 1000, ORIGINS);
  const distinct = (key) => new Set(cases.map((each) => each[key]));
  expect(distinct("id").size).toBe(1000);
  expect(distinct("type")).toEqual(new Set(TYPES));
  expect(distinct("kind")).toEqual(new Set(KINDS));
  expect(distinct("origin")).toEqual(new Set(ORIGINS));
  expect(JSON.stringify(cases).match(/\w+:\/\/[^"]*/g)).toBeNull();
});

test("a sample of edits reaches the cloud and settles", async () => {
  // Without the peer nothing judges an edit that is refused or blocked, and these kinds seldom are.
  const cases = draw(TYPES, 1, 1000, ["fresh", "imported"])
    .filter((edit) => !isForRealCloud(edit) && ["set", "change", "remove", "empty"].includes(edit.kind))
    .slice(0, 6);
  const played = await run(cases);
  const failed = played.filter((each) => judge(each).failures.length > 0);
  expect(failed.map((each) => describe(each, "npm run edits --")).join("\n")).toBe("");
  expect(played.filter(({ ours }) => isApplied(ours)).length).toBeGreaterThanOrEqual(4);
});

test("each rule can fail", () => {
  const subject = "networking_network_v2.subject";
  const edit = editsOf("networking_network_v2").find(({ id }) => id.endsWith(":remove:description"));
  const step = (changes) => ({ errors: [], planned: {}, deleted: [], wrote: true, ...changes });
  const outcome = ({ applying, replanning, cloud = { description: "" } } = {}) => ({
    steps: { create: step(), edit: step(applying), replan: step(replanning) },
    words: {},
    before: {},
    after: {},
    cloud: { [subject]: cloud },
    leftBehind: [],
  });
  const broken = (ours, peer) =>
    judge({ edit, ours: outcome(ours), peer: outcome(peer) }).failures.map((it) => it.rule);
  const replaces = { applying: { planned: { [subject]: "replace" }, deleted: [subject] } };
  const fails = { applying: { errors: ["409"] } };

  expect(broken()).toEqual([]);
  expect(broken(replaces)).toEqual(["deletes"]);
  expect(broken(replaces, replaces)).toEqual([]);
  expect(broken(fails)).toEqual(["fails"]);
  expect(broken(fails, fails)).toEqual([]);
  expect(broken({ cloud: { description: "one" } })).toEqual(["differs"]);
  expect(broken({ cloud: { tags: ["other"] } })).toEqual(["differs"]);
  expect(broken({ cloud: null })).toEqual(["differs"]);
  expect(broken({ replanning: { planned: { [subject]: "update" } } })).toEqual(["unsettled"]);
});

test("each excuse quotes the differences page", () => {
  const page = readFileSync(new URL("../../docs/differences.md", import.meta.url), "utf8");
  expect(EXCUSED.map(({ row }) => row).filter((row) => !page.includes(row))).toEqual([]);
});
