// The two configurations of the storm, each with its login and its inventory.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Env } from "../rig/client.ts";
import { contentsOf } from "../rig/contents.ts";
import { type Project, withAdminOf } from "../rig/project.ts";
import type { Inventory } from "./compare.ts";
import { coreInventory } from "./core-inventory.ts";
import { clearServices, servicesInventory } from "./services-inventory.ts";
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
const NAMELESS: Record<string, number> = { ports: 12, floatingips: 3 };

export const withCore: WithTarget = ({ env, client }, use) =>
  use({
    configuration: read("main.tf"),
    env,
    inventories: async () => [
      coreInventory(await contentsOf(client), (label) => (NAMELESS[label] ?? 1) * STATES.length),
    ],
  });

export const withServices: WithTarget = (project, use) =>
  withAdminOf(project, async ({ env, client }) => {
    const files = readdirSync(join(import.meta.dirname, "services")).map((file) => read("services", file));
    const configuration = files.join("\n");
    const run = { client, name: `storm-${client.projectId}`, kinds: kindsIn(configuration) };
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
    }
  });
