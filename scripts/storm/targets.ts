// The two configurations of the storm, each with its login and its inventory.
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import * as v from "valibot";
import type { Client, Env } from "../rig/client.ts";
import { contentsOf } from "../rig/contents.ts";
import { type Project, withAdminOf } from "../rig/project.ts";
import type { Inventory } from "./compare.ts";
import { coreInventory } from "./core-inventory.ts";
import { clearServices, type Run, servicesInventory } from "./services-inventory.ts";
import { kindsIn } from "./services-kinds.ts";

/** The values of `var.state`, in the order in which the states are destroyed. */
export const STATES = ["first", "last"];

export interface Target {
  configuration: string;
  env: Env;
  inventories(): Promise<Inventory[]>;
}

type WithTarget = <T>(project: Project, use: (target: Target) => Promise<T>) => Promise<T>;

const read = (...path: string[]): string => readFileSync(join(import.meta.dirname, ...path), "utf8");

/** How many objects of a kind main.tf leaves unnamed. */
export const NAMELESS: Record<string, number> = { ports: 12, floatingips: 3 };

export const withCore: WithTarget = ({ env, client }, use) =>
  use({
    configuration: read("main.tf"),
    env,
    inventories: async () => [
      coreInventory(await contentsOf(client), (label) => (NAMELESS[label] ?? 1) * STATES.length),
    ],
  });

/** The files of scripts/storm/services, without `.tf`. Each needs only the variables. */
export const SERVICE_FILES = readdirSync(join(import.meta.dirname, "services"))
  .map((file) => basename(file, ".tf"))
  .filter((file) => file !== "variables");

/** Leaves out the files whose "# Needs:" line names a service or a Neutron extension that the cloud lacks. */
async function filesFor(client: Client): Promise<string[]> {
  const { extensions } = await client.send("network", "GET", "extensions");
  const aliases = v.parse(v.array(v.object({ alias: v.string() })), extensions).map(({ alias }) => alias);
  const offered = [...client.services, ...aliases];
  return SERVICE_FILES.filter((file) => {
    const needs = /^# Needs: (.*)/.exec(read("services", `${file}.tf`))?.[1]?.split(", ") ?? [];
    return needs.every((need) => offered.includes(need));
  });
}

/** Mistral's workflows are no resource type, so the run makes the one that its triggers share. */
async function addWorkflow({ client, name }: Run): Promise<void> {
  const definition = { version: "2.0", [name]: { tasks: { rest: { action: "std.noop" } } } };
  await client.send("workflowv2", "POST", "workflows", definition);
}

export const withServices =
  (chosen?: string[]): WithTarget =>
  (project, use) =>
    withAdminOf(project, async ({ env, client }) => {
      const files = chosen ?? (await filesFor(client));
      const configuration = ["variables", ...files].map((file) => read("services", `${file}.tf`)).join("\n");
      const run = { client, name: `storm-${client.projectId}`, kinds: kindsIn(configuration) };
      const hasWorkflow = files.includes("workflow");
      if (hasWorkflow) await addWorkflow(run);
      try {
        return await use({
          configuration,
          env: { ...env, TF_VAR_name: run.name, TF_VAR_project_id: client.projectId },
          inventories: async () => [
            coreInventory(await contentsOf(project.client), () => STATES.length),
            await servicesInventory(run, STATES.length),
          ],
        });
      } finally {
        await clearServices(run);
        if (hasWorkflow) await client.send("workflowv2", "DELETE", `workflows/${run.name}`);
      }
    });
