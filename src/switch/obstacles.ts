// What stands in the way of going back to upstream.
import { askEngine } from "../launch/ask-engine.ts";
import { type Declaration, readConfiguration } from "../launch/configuration-files.ts";
import { readState, type StateInstance } from "../launch/state.ts";
import { UPSTREAM_ARGUMENTS } from "./generated/upstream-arguments.ts";
import { replacementReasons } from "./imported.ts";
import type { Site } from "./layout.ts";

/** The engine's own, which any block may have. */
const META_ARGUMENTS = "alias version count for_each provider depends_on lifecycle provisioner connection".split(" ");

const keyOf = ({ kind, type }: Pick<Declaration, "kind" | "type">): string =>
  kind === "resource" ? type : kind === "provider" ? kind : `${kind}.${type}`;

function inConfiguration(declaration: Declaration): string[] {
  const { kind, name, file } = declaration;
  const key = keyOf(declaration);
  const subject = `${kind === "provider" ? `provider "${declaration.type}"` : `${key}.${name}`} in ${file}`;
  const known = UPSTREAM_ARGUMENTS[key]?.split(" ");
  if (!known) return [`${subject}: upstream has no such type.`];
  const added = [...declaration.arguments.keys()].filter(
    (each) => !known.includes(each) && !META_ARGUMENTS.includes(each),
  );
  return added.length > 0 ? [`${subject}: upstream has no argument ${added.join(", ")}.`] : [];
}

function inState(instances: StateInstance[], declarations: Declaration[]): string[] {
  // By type and name alone, so a block is taken for its namesakes in other modules too.
  const blocks = new Map<string, Declaration[]>();
  for (const each of declarations)
    blocks.set(`${keyOf(each)}.${each.name}`, [...(blocks.get(`${keyOf(each)}.${each.name}`) ?? []), each]);
  // The engines drop a data source from the state by themselves.
  const objects = instances.filter(({ kind }) => kind === "resource");
  return objects.flatMap((instance) => {
    const { address, name } = instance;
    if (!(keyOf(instance) in UPSTREAM_ARGUMENTS)) return [`${address} in the state: upstream cannot open it.`];
    const reasons = replacementReasons(instance, blocks.get(`${keyOf(instance)}.${name}`) ?? []);
    return reasons.length > 0 ? [`${address}: imported, and upstream would replace it: ${reasons.join(", ")}.`] : [];
  });
}

async function inWorkspaces({ root, engine, env }: Site, declarations: Declaration[]): Promise<string[]> {
  const listed = await askEngine(engine, ["workspace", "list"], root, env);
  const names = [...listed.matchAll(/^[* ] (\S+)\r?$/gm)].map(([, name]) => name);
  if (names.length < 2) return inState(await readState(root, engine, env), declarations);
  const found: string[] = [];
  for (const name of names) {
    const instances = await readState(root, engine, { ...env, TF_WORKSPACE: name });
    found.push(...inState(instances, declarations).map((line) => `In the workspace ${name}, ${line}`));
  }
  return found;
}

/** A sentence for each thing that upstream would refuse or replace, and for whatever could not be checked. */
export async function findObstacles(site: Site): Promise<string[]> {
  const found: string[] = [];
  try {
    const { declarations, missingModules } = readConfiguration(site.root, site.engine, site.env);
    found.push(...declarations.flatMap(inConfiguration));
    found.push(...missingModules.map((address) => `${address} is not installed, so it was not checked.`));
    found.push(...(await inWorkspaces(site, declarations)));
  } catch (error) {
    found.push(`The state was not checked. ${(error as Error).message}`);
  }
  return found;
}
