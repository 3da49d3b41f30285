// The resources that stand for many objects each, on the sandbox.
import type { Client } from "../rig/client.ts";
import { managedPorts, ruleSet, singleRules } from "./configurations.ts";
import { apply, deploymentIn } from "./deployments.ts";
import { APPLY, type Bench, type Case, measure } from "./measure.ts";
import { planner } from "./plans.ts";
import { withForkedSandbox, withSandboxFixtures } from "./projects.ts";
import type { Sample } from "./report.ts";
import { newRoot } from "./roots.ts";
import { runAlternately } from "./statistics.ts";

/** Returns their network. */
async function addPorts(client: Client, count: number): Promise<string> {
  const { id: network_id } = await client.create("network", "networks", "network", { name: "managed" });
  await client.send("network", "POST", "ports", { ports: Array.from({ length: count }, () => ({ network_id })) });
  return network_id;
}

const managePorts = (bench: Bench, count: number): Promise<Sample> =>
  withForkedSandbox()(async ({ env, client }) => {
    const root = await newRoot(bench, bench.ours, managedPorts(await addPorts(client, count)));
    return measure(env, 0, (via) => root.launch(APPLY, via, bench.signal));
  });

export const portManageCase: Case = async (bench) => {
  const [baseline = [], ours = []] = await runAlternately(
    bench.runs,
    [25, 500].map((count) => () => managePorts(bench, count)),
  );
  return [
    { title: "Apply of `port_manage` for 25 ports on the sandbox", target: {}, ours: baseline },
    { title: "The same for 500, against those 25", target: { timesAsLong: 5 }, ours, baseline },
  ];
};

export const ruleSetCase: Case = (bench) =>
  withSandboxFixtures(async (fixtures) => {
    const tasks: (() => Promise<Sample>)[] = [];
    for (const [name, configuration] of Object.entries({ single: singleRules(1000), set: ruleSet(1000) })) {
      const fixture = await fixtures(name, (made) => apply(bench, deploymentIn(made), configuration));
      const plan = await planner(bench, bench.ours, deploymentIn(fixture));
      tasks.push(() => plan({ latencyMs: 0 }));
    }
    const [baseline = [], ours = []] = await runAlternately(bench.runs, tasks);
    return [
      { title: "Plan of 1,000 single rules on the sandbox", target: {}, ours: baseline },
      { title: "Plan of one `secgroup_rules_v2` with as many", target: { timesAsLong: 1 }, ours, baseline },
    ];
  });
