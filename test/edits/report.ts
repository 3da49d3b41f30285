import { groupBy } from "../../src/group-by.ts";
import { type Configuration, fillWords, toHcl } from "./configuration.ts";
import { caseId, KINDS, ORIGINS } from "./generate.ts";
import { isApplied, isVisible, judge, type Played, stoppedAt } from "./judge.ts";
import type { Outcome } from "./play.ts";

function ending({ ours, peer }: Played): string {
  if (isApplied(ours)) return "applied";
  if (stoppedAt(ours) !== "edit") return "not started";
  if (!peer?.steps.edit) return "refused, no peer";
  return isApplied(peer) ? "refused by ours" : "refused by both";
}

function counts(all: Played[]): Record<string, number> {
  const count = (which: (played: Played) => unknown): number => all.filter(which).length;
  const endings = ["applied", "refused by both", "refused by ours", "refused, no peer", "not started"];
  return {
    played: all.length,
    ...Object.fromEntries(endings.map((name) => [name, count((played) => ending(played) === name)])),
    "read back": count((played) => isApplied(played.ours) && isVisible(played)),
    excused: count((played) => judge(played).excused.length),
    failed: count((played) => judge(played).failures.length),
  };
}

function story(outcome: Outcome | undefined): string {
  if (!outcome) return "not played";
  const steps = Object.entries(outcome.steps).filter(([step, { errors }]) => step !== "create" || errors.length > 0);
  const told = steps.map(([step, { planned, errors }]) => {
    const actions = Object.entries(planned).map(([address, action]) => `${action} ${address}`);
    return `${step}: ${[...actions, ...errors].join(", ").replace(/\s+/g, " ").slice(0, 500) || "no changes"}`;
  });
  return told.join("; ");
}

/** The blocks that the edit touches. */
function excerpt(configuration: Configuration, other: Configuration, { words }: Outcome): string {
  const touched = Object.entries(configuration).filter(([at, it]) => JSON.stringify(it) !== JSON.stringify(other[at]));
  return toHcl(fillWords(Object.fromEntries(touched), words)).replace(/^(?=.)/gm, "    ");
}

export function describe(played: Played, command: string): string {
  const { edit, ours, peer } = played;
  return [
    caseId(edit),
    ...judge(played).failures.map(({ rule, text }) => `  ${rule.toUpperCase()}: ${text}`),
    `  ours: ${story(ours)}`,
    `  upstream: ${story(peer)}`,
    `  before:\n${excerpt(edit.before, edit.after, ours)}  after:\n${excerpt(edit.after, edit.before, ours)}`.trimEnd(),
    `  replay: ${command} --case ${caseId(edit)}\n`,
  ].join("\n");
}

/** A type of which no case could be created has not been tested at all. */
function unusableBases(all: Played[]): string[] {
  return [...groupBy(all, ({ edit }) => edit.type)]
    .filter(([, cases]) => cases.every(({ ours }) => stoppedAt(ours) === "create"))
    .map(([type, [{ ours }]]) => `No case of openstack_${type} could be created. ${story(ours)}`);
}

/** Prints the failures and the counts, and says whether all is well. */
export function report(all: Played[], command: string, showsAll: boolean): boolean {
  const failed = all.filter((played) => judge(played).failures.length > 0);
  for (const played of showsAll ? all : failed) console.log(describe(played, command));
  const rows = [
    ...KINDS.map((kind) => [kind, all.filter(({ edit }) => edit.kind === kind)]),
    ...ORIGINS.map((origin) => [origin, all.filter(({ edit }) => edit.origin === origin)]),
    ["all", all],
  ];
  console.table(Object.fromEntries(rows.map(([name, cases]) => [name, counts(cases)])));
  const unusable = unusableBases(all);
  for (const line of unusable) console.log(line);
  const distinct = (key: "id" | "type"): number => new Set(all.map(({ edit }) => edit[key])).size;
  console.log(`${distinct("id")} edits of ${distinct("type")} types in ${all.length} cases: ${failed.length} failed.`);
  return failed.length === 0 && unusable.length === 0;
}
