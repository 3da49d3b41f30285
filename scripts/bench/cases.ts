import { basename } from "node:path";
import type { Env } from "../rig/client.ts";
import { commandsCase, inventoryCase } from "./commands.ts";
import { amongOtherRules, dataSources, everyday, largeDeployment, oneNetwork } from "./deployments.ts";
import { portManageCase, ruleSetCase } from "./large-resources.ts";
import type { Case } from "./measure.ts";
import { convergeCase, type PlanRow, planCase } from "./plans.ts";
import type { Target } from "./report.ts";
import { scaleCase } from "./scale.ts";
import { SERVICES } from "./service-configurations.ts";
import { serviceCase } from "./services.ts";
import { smallStackCase } from "./small-stack.ts";
import { membersCase, mixedCase, rulesCase, slowSandboxCase } from "./writes.ts";

/** With the default number of runs: fewer where a run takes about a minute. */
type Entry = [runs: number, run: Case];

const OTHER_RULES = "in a project with 2,000 other rules";

const row = (what: string, latencyMs: number, target: Target = {}): PlanRow => ({
  title: `Plan of ${what}, ${latencyMs} ms added`,
  latencyMs,
  target,
});

const first = (latencyMs: number): PlanRow => ({ ...row("those in a fresh clone", latencyMs), isFirst: true });

const usualRows = (what: string): PlanRow[] => [
  row(what, 50, { timesFaster: 1.5 }),
  row(what, 200, { timesFaster: 2.5 }),
];

const LARGE_ROWS = [
  row("650 resources", 200, { timesFaster: 5, requests: 20 }),
  first(200),
  row("650 resources", 0, { timesFaster: 2 }),
];

export const CASES: Record<string, Entry> = {
  "plan-everyday": [5, planCase(everyday, [...usualRows("28 mixed resources"), first(50), first(200)])],
  "plan-large": [5, planCase(largeDeployment, LARGE_ROWS, true)],
  "plan-one": [5, planCase(oneNetwork, [row("1 network", 50, { timesAsLong: 1.25 })], true)],
  "crowd-5": [5, planCase(amongOtherRules(5), [row(`5 rules ${OTHER_RULES}`, 50, { timesAsLong: 1.25 })], true)],
  "crowd-30": [5, planCase(amongOtherRules(30), [row(`30 rules ${OTHER_RULES}`, 50)], true)],
  "data-80": [5, planCase(dataSources(80), [row("80 data sources", 50)])],
  "data-800": [3, planCase(dataSources(800), [row("800 data sources", 50, { timesFaster: 2, timesFewer: 10 })])],
  "mixed-cloud": [3, mixedCase],
  "mixed-sandbox": [3, slowSandboxCase],
  rules: [3, rulesCase],
  members: [3, membersCase],
  "port-manage": [3, portManageCase],
  "rule-set": [3, ruleSetCase],
  ...Object.fromEntries(
    Object.entries(SERVICES).map(([name, service]) => [`service-${name}`, [1, serviceCase(service)]]),
  ),
  "converge-large": [5, convergeCase],
  "converge-crowd": [5, smallStackCase],
  scale: [3, scaleCase],
  commands: [3, commandsCase],
  inventory: [3, inventoryCase],
};

export function moduleCase(folder: string): Entry {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => name.startsWith("OS_"))) as Env;
  return [5, planCase(async () => ({ env, folder }), usualRows(basename(folder)))];
}
