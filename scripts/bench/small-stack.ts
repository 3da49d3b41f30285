// How much a large project slows the check of a small stack, on the sandbox.
import type { Client, Env } from "../rig/client.ts";
import { type Exit, runProgram } from "../rig/program.ts";
import { type Case, CLI, measure, program, succeeded } from "./measure.ts";
import { withSandboxFixtures } from "./projects.ts";
import { runAlternately } from "./statistics.ts";

const FOREIGN_PORTS = 20_000;
const PORTS_PER_REQUEST = 500;

async function addForeignPorts(client: Client): Promise<void> {
  const { id: network_id } = await client.create("network", "networks", "network", { name: "foreign" });
  await client.create("network", "subnets", "subnet", { network_id, cidr: "10.0.0.0/16", ip_version: 4 });
  for (let made = 0; made < FOREIGN_PORTS; made += PORTS_PER_REQUEST) {
    const ports = Array.from({ length: PORTS_PER_REQUEST }, (_, i) => ({ name: `foreign-${made + i}`, network_id }));
    await client.send("network", "POST", "ports", { ports });
  }
}

/** The sandbox answers a filter on tags, names or ids from an index, as a database does, so the time is the client's. */
export const smallStackCase: Case = ({ nodeOptions, runs, signal }) =>
  withSandboxFixtures(async (fixtures) => {
    const converge = (env: Env, option: string): Promise<Exit> =>
      runProgram(process.execPath, [...nodeOptions, CLI, "converge", program("small-stack.ts"), option], {
        env,
        signal,
      });
    const projects = [
      await fixtures("empty", async () => {}),
      await fixtures("large", ({ client }) => addForeignPorts(client)),
    ];
    for (const { env } of projects) succeeded(await converge(env, "--yes"));
    const checks = projects.map(
      ({ env }) =>
        () =>
          measure(env, 0, (proxied) => converge(proxied, "--check")),
    );
    const [baseline = [], ours = []] = await runAlternately(runs, checks);
    return [
      { title: "`converge --check` of 4 objects on the sandbox", target: {}, ours: baseline },
      { title: "The same among 20,000 other ports", target: { timesAsLong: 1.5 }, ours, baseline },
    ];
  });
