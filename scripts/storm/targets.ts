// The two configurations of the storm, each with its login and its census.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Env } from "../rig/client.ts";
import { contentsOf } from "../rig/contents.ts";
import type { Instance } from "../rig/engine.ts";
import { type Project, withAdminOf } from "../rig/project.ts";
import { type Census, takeCensus } from "./census.ts";
import { clearServices, servicesCensus } from "./services-census.ts";

export interface Target {
  configuration: string;
  env: Env;
  census(state: Instance[]): Promise<Census>;
}

type LendTarget = <T>(project: Project, use: (target: Target) => Promise<T>) => Promise<T>;

const read = (...path: string[]): string => readFileSync(join(import.meta.dirname, ...path), "utf8");

/** The types of the second configuration that the first one's census knows. */
const CORE_TYPE = /_(network|subnet|port|router|router_interface|floatingip|volume)_v\d$/;

export const withCore: LendTarget = ({ env, client }, use) =>
  use({
    configuration: read("main.tf"),
    env,
    census: async (state) => takeCensus(await contentsOf(client), state, { ports: 12, floatingips: 3 }),
  });

export const withServices: LendTarget = (project, use) =>
  withAdminOf(project, async ({ env, client }) => {
    const run = { client, name: `storm-${client.projectId}` };
    const variables = `variable "name" { default = "${run.name}" }\nvariable "project_id" { default = "${client.projectId}" }`;
    const files = readdirSync(join(import.meta.dirname, "services")).map((file) => read("services", file));
    async function census(state: Instance[]): Promise<Census> {
      const coreState = state.filter(({ type }) => CORE_TYPE.test(type));
      const core = takeCensus(await contentsOf(project.client), coreState, {});
      const rest = await servicesCensus(run, state);
      return {
        orphans: [...core.orphans, ...rest.orphans],
        duplicates: [...core.duplicates, ...rest.duplicates],
        lostUpdates: [...core.lostUpdates, ...rest.lostUpdates],
      };
    }
    try {
      return await use({ configuration: [variables, ...files].join("\n"), env, census });
    } finally {
      await clearServices(run);
    }
  });
