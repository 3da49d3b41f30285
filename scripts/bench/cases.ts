import { estateCase } from "./estate.ts";
import type { Case } from "./measure.ts";
import { amongOtherRules, convergeCase, largeDeployment, oneNetwork, planCase } from "./plans.ts";
import { scaleCase } from "./scale.ts";
import { smallStackCase } from "./small-stack.ts";
import { membersCase, mixedCase, rulesCase } from "./writes.ts";

const PLAN = "No-change plan of 650 resources";
const CONVERGE = "`converge --check` of the 650 against the peer's plan";
const OTHER_RULES = "in a project with 2,000 other rules, 50 ms added";

/** By name, with the default number of runs: fewer where a run takes about a minute. */
export const CASES: Record<string, [runs: number, run: Case]> = {
  "plan-far": [5, planCase(`${PLAN}, 200 ms added`, largeDeployment, 200, { timesFaster: 3, requests: 20 })],
  "plan-near": [5, planCase(`${PLAN}, nothing added`, largeDeployment, 0, { timesFaster: 2 })],
  "plan-one": [5, planCase("Plan of 1 network, 50 ms added", oneNetwork, 50, { timesAsLong: 1.25 })],
  "crowd-5": [5, planCase(`Plan of 5 rules ${OTHER_RULES}`, amongOtherRules(5), 50, { timesAsLong: 1.25 })],
  "crowd-30": [5, planCase(`Plan of 30 rules ${OTHER_RULES}`, amongOtherRules(30), 50, {})],
  mixed: [3, mixedCase],
  rules: [3, rulesCase],
  members: [3, membersCase],
  "converge-far": [5, convergeCase(`${CONVERGE}, 200 ms added`, 200, { timesFaster: 8 })],
  "converge-near": [5, convergeCase(`${CONVERGE}, nothing added`, 0, { timesFaster: 8 })],
  "converge-crowd": [5, smallStackCase],
  scale: [3, scaleCase],
  estate: [3, estateCase],
};
