// Finds what upstream would refuse or replace after `uninstall`.

import { skippingMissingProviders, withLocalModules } from "../engine-cli/before-init.ts";
import { type Declaration, qualifiedType, readConfiguration } from "../engine-cli/configuration-files.ts";
import type { EngineContext } from "../engine-cli/context.ts";
import { runEngine } from "../engine-cli/run-engine.ts";
import { readState, type StateInstance } from "../engine-cli/state.ts";
import { groupBy } from "../group-by.ts";
import { additionsIn, upstreamHas } from "./additions.ts";
import { replacementReasons } from "./imported.ts";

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

async function inWorkspaces(context: EngineContext, declarations: Declaration[]): Promise<string[]> {
  const listed = await runEngine(skippingMissingProviders(context), ["workspace", "list"]).catch(unlessUnsupported);
  const names = [...listed.matchAll(/^[* ] (\S+)\r?$/gm)].map(([, name]) => name);
  if (names.length < 2) return inState(await readState(context), declarations);
  const found: string[][] = [];
  for (const name of names) {
    const instances = await readState({ ...context, env: { ...context.env, TF_WORKSPACE: name } });
    found.push(inState(instances, declarations).map((line) => `In the workspace ${name}, ${line}`));
  }
  return found.flat();
}

/** A sentence for each thing that upstream would refuse or replace, and for whatever could not be checked. */
export async function findIncompatibilities(context: EngineContext): Promise<string[]> {
  const found: string[][] = [];
  try {
    const configuration = readConfiguration(context.root, context.engine, context.env);
    const { declarations, missingModules } = configuration;
    found.push(additionsIn(configuration));
    found.push(missingModules.map((address) => `${address} is not installed, so it was not checked.`));
    found.push(await withLocalModules(context, configuration, (ready) => inWorkspaces(ready, declarations)));
  } catch (error) {
    found.push([`The state was not checked. ${(error as Error).message}`]);
  }
  return found.flat();
}
