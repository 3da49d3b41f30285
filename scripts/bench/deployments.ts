// The applied configurations that the plans run on.
import { copyFile } from "node:fs/promises";
import { join } from "node:path";
import type { Client } from "../rig/client.ts";
import { withEngine, writeModule } from "../rig/engine.ts";
import { sideBySide } from "../rig/side-by-side.ts";
import { EVERYDAY, LOOKED_UP, largeProject, lookups, ONE_NETWORK, rules } from "./configurations.ts";
import { APPLY, type Bench, succeeded } from "./measure.ts";
import type { Fixture } from "./projects.ts";

/** A root module with its state, and the login to its project. */
export type Deployment = Fixture;

export type Deploy = (bench: Bench) => Promise<Deployment>;

export const deploymentIn = ({ env, folder }: Fixture, name = "main"): Deployment => ({
  env,
  folder: join(folder, name),
});

export const stateOf = ({ folder }: Deployment): string => join(folder, "terraform.tfstate");

export async function apply(
  { ours, signal }: Bench,
  deployment: Deployment,
  configuration: string,
): Promise<Deployment> {
  await writeModule(deployment.folder, configuration);
  await withEngine(ours.executable, configuration, async (engine) => {
    succeeded(await engine.launch(APPLY, { ...deployment.env, ...ours.env }, signal));
    await copyFile(engine.statePath, stateOf(deployment));
  });
  return deployment;
}

const applied =
  (name: string, configuration: string): Deploy =>
  async (bench) =>
    deploymentIn(await bench.fixtures(name, (fixture) => apply(bench, deploymentIn(fixture), configuration)));

export const largeDeployment = applied("estate", largeProject(0));
export const everyday = applied("everyday", EVERYDAY);
export const oneNetwork = applied("single", ONE_NETWORK);

export const dataSources =
  (count: number): Deploy =>
  async (bench) => {
    const { env, folder } = await applied("looked-up", LOOKED_UP)(bench);
    return apply(bench, { env, folder: `${folder}-${count}` }, lookups(count));
  };

export const newGroup = async (client: Client, name: string): Promise<string> =>
  (await client.create("network", "security-groups", "security_group", { name })).id;

const OWN_RULE_COUNTS = [5, 30] as const;

/** This many rules, in a project with 20 other groups of 100 rules. */
export const amongOtherRules =
  (size: (typeof OWN_RULE_COUNTS)[number]): Deploy =>
  async (bench) => {
    const crowded = await bench.fixtures("crowded", async (fixture) => {
      const { client } = fixture;
      for (const count of OWN_RULE_COUNTS) {
        const group = await newGroup(client, `own-${count}`);
        await apply(bench, deploymentIn(fixture, `own-${count}`), rules("rule", count, `"${group}"`));
      }
      await sideBySide(3, [...Array(20).keys()], async (index) => {
        bench.signal.throwIfAborted();
        const rule = { security_group_id: await newGroup(client, `other-${index}`), direction: "ingress" };
        const tcp = (port: number): object => ({
          ...rule,
          protocol: "tcp",
          port_range_min: port,
          port_range_max: port,
        });
        const security_group_rules = Array.from({ length: 100 }, (_, i) => tcp(1000 + i));
        await client.send("network", "POST", "security-group-rules", { security_group_rules });
      });
    });
    return deploymentIn(crowded, `own-${size}`);
  };
