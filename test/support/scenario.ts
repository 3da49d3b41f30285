// A scenario is HCL steps and expectations. docs/testing.md lists the checks that come on top.

import { type TestContext, test } from "vitest";
import { type Need, type TestCloud, testCloud } from "./cloud.ts";
import type { Env, Json } from "./http.ts";
import { Judge } from "./judge.ts";
import { createContext, type ScenarioContext } from "./scenario-context.ts";
import type { Step } from "./step.ts";
import { Workspace } from "./workspace.ts";

export interface Scenario<Given> {
  /** With "admin" or "service", the engine runs as that user. */
  needs?: Need[];
  /** Prepares what the configuration takes for granted. The result joins the context of every step. */
  given?(context: ScenarioContext): Promise<Given>;
  steps: Step<ScenarioContext & Given>[];
  /** Resources that the service does not list to the scenario's login. */
  unlisted?: string[];
  /** By resource name, an import id of another accepted form than the one that the type's list gives. */
  importIds?: Record<string, (state: Json) => string>;
  /** False only where another scenario checks the same import, or the type has none. */
  import?: false;
  /** Resources to delete from outside at the end, which an apply must bring back. The default is `subject`. */
  recover?: string[];
}

/** The workspace that runs a scenario, and the checks that it gets. */
export interface Rig {
  /** Follows the title, where several rigs play each scenario. */
  suffix?: string;
  workspace(env: Env, cloud: TestCloud, context: TestContext, steps: Step<never>[]): Workspace;
  Judge: typeof Judge;
}

let rigs: Rig[] = [{ workspace: (env) => new Workspace(env), Judge }];

/** Plays this test file's scenarios in other ways, one after the other, as the fault sweep does. */
export function useRig(...others: Rig[]): void {
  rigs = others;
}

async function play<Given>(
  definition: Scenario<Given>,
  base: ScenarioContext,
  workspace: Workspace,
  judge: Judge,
  env: Env,
): Promise<void> {
  const context = { ...base, ...(await definition.given?.(base)) } as ScenarioContext & Given;
  let configuration = "";
  let check: Step<ScenarioContext & Given>["check"];

  for (const [index, step] of definition.steps.entries()) {
    const label = `step ${index + 1}`;
    const hcl = typeof step.hcl === "function" ? step.hcl(context) : step.hcl;
    workspace.write("main.tf", hcl ?? configuration);
    await step.outside?.(context);
    if (step.refused || step.error) {
      try {
        await judge.fails(label, step);
      } finally {
        workspace.write("main.tf", configuration);
      }
      await judge.checks(label, () => step.check?.(context));
      continue;
    }
    configuration = hcl ?? configuration;
    check = step.check ?? (hcl ? undefined : check);
    await judge.applies(label, step);
    await judge.checks(label, () => check?.(context));
    if (!step.unchanged) await judge.settles(label);
    if (!step.import) continue;
    await judge.lists(label, env, definition.unlisted);
    await judge.imports(label, definition.importIds);
  }

  if (!configuration) return;
  await judge.lists("the last step", env, definition.unlisted);
  if (definition.import !== false) await judge.imports("the last step", definition.importIds);
  const { recover = ["subject"] } = definition;
  if (recover.length === 0) return;
  await judge.recovers(recover);
  await judge.checks("the recovery", () => check?.(context));
}

/** Every scenario of the files that were imported so far, by title. */
export const scenarios = new Map<string, Scenario<never>>();

export function scenario<Given = object>(title: string, definition: Scenario<Given>): void {
  scenarios.set(title, definition as Scenario<never>);
  for (const rig of rigs) register(title + (rig.suffix ?? ""), definition, rig);
}

function register<Given>(title: string, definition: Scenario<Given>, rig: Rig): void {
  test(title, async (context) => {
    const { expect, skip, onTestFinished } = context;
    const { needs = [] } = definition;
    const cloud = await testCloud();
    const lacking = await cloud.lacks(needs);
    if (lacking) skip(`needs ${lacking}`);

    const user = needs.find((need) => need === "admin" || need === "service") ?? "demo";
    const workspace = rig.workspace(cloud.env(user), cloud, context, definition.steps);
    // Vitest runs these last in first out, each even if the test or an earlier one failed.
    const base = createContext(cloud, user, workspace, (cleanUp) => onTestFinished(async () => void (await cleanUp())));
    const judge = new rig.Judge(expect, workspace, base);
    onTestFinished(() => judge.findsNoStrays());
    try {
      await play(definition, base, workspace, judge, cloud.env(user));
    } catch (error) {
      judge.failures.push(error);
    }
    await judge.destroys();
    await judge.toleratesStaleState(cloud.env(user));
    context.task.meta.types = [...judge.typesRun];
    if (judge.failures.length > 0) throw new AggregateError(judge.failures, "the scenario failed");
  });
}
