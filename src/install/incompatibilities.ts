// Finds what upstream would refuse or replace after `uninstall`.

import { skippingMissingProviders, withLocalModules } from "../engine-cli/before-init.ts";
import { type Declaration, qualifiedType, readConfiguration } from "../engine-cli/configuration-files.ts";
import type { EngineContext } from "../engine-cli/context.ts";
import { runEngine } from "../engine-cli/run-engine.ts";
import { readState, type StateInstance } from "../engine-cli/state.ts";
import { groupBy } from "../group-by.ts";
import { additionsIn, upstreamHas } from "./additions.ts";
import { replacementReasons } from "./imported.ts";
import { identityUsesIn } from "./queries.ts";

function inState(instances: StateInstance[], declarations: Declaration[]): string[] {
  // Blocks are matched by type and name alone, so one of the same name in another module counts too.
  const blocks = groupBy(declarations, (each) => `${qualifiedType(each)}.${each.name}`);
  // The engines drop a data source from the state by themselves.
  const objects = instances.filter(({ kind }) => kind === "resource");
  return objects.flatMap((instance) => {
    const { address, name } = instance;
    if (!upstreamHas(instance)) return [`${address} in the state: upstream cannot open it.`];
    const reasons = replacementReasons(instance, blocks.get(`${qualifiedType(instance)}.${name}`) ?? []);
    return reasons.length > 0 ? [`${address}: imported, and upstream would replace it: ${reasons.join(", ")}.`] : [];
  });
}

/** Some backends, such as `http`, have only the one state. */
function unlessUnsupported(error: Error): string {
  if (error.message.includes("workspaces not supported")) return "";
  throw error;
}

/** Each workspace's objects, by its name. A lone workspace has the name "". */
async function readStates(context: EngineContext): Promise<Map<string, StateInstance[]>> {
  const listed = await runEngine(skippingMissingProviders(context), ["workspace", "list"]).catch(unlessUnsupported);
  const names = [...listed.matchAll(/^[* ] (\S+)\r?$/gm)].map(([, name = ""]) => name);
  if (names.length < 2) return new Map([["", await readState(context)]]);
  const states = new Map<string, StateInstance[]>();
  for (const name of names)
    states.set(name, await readState({ ...context, env: { ...context.env, TF_WORKSPACE: name } }));
  return states;
}

export interface Incompatibilities {
  /** A sentence for each thing that upstream would refuse or replace, and for whatever could not be checked. */
  readonly problems: string[];
  /** The workspaces whose state has resource identities, which a refresh with upstream must remove. */
  readonly toRefresh: string[];
}

export async function findIncompatibilities(context: EngineContext): Promise<Incompatibilities> {
  const found: string[][] = [];
  const toRefresh: string[] = [];
  try {
    const configuration = readConfiguration(context.root, context.engine, context.env);
    const { declarations, missingModules } = configuration;
    found.push(additionsIn(configuration), identityUsesIn(context.root, configuration));
    found.push(missingModules.map((address) => `${address} is not installed, so it was not checked.`));
    for (const [name, instances] of await withLocalModules(context, configuration, readStates)) {
      found.push(inState(instances, declarations).map((line) => (name ? `In the workspace ${name}, ${line}` : line)));
      if (instances.some(({ hasIdentity }) => hasIdentity)) toRefresh.push(name);
    }
  } catch (error) {
    found.push([`The state was not checked. ${(error as Error).message}`]);
  }
  return { problems: found.flat(), toRefresh };
}
