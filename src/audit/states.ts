// Reads the states that an audit is given.
import { readdir, realpath, stat } from "node:fs/promises";
import { errorCode } from "../cloud/errors.ts";
import { contextFor } from "../engine-cli/choose-engine.ts";
import { readState, readStateFile, type StateInstance } from "../engine-cli/state.ts";
import { conform } from "../lifecycle/conform.ts";
import type { Stored } from "../lifecycle/run.ts";
import type { ResourceDefinition } from "../schema/definition.ts";
import { migrateImport } from "../schema/imported.ts";
import { membersOf } from "../schema/meaning.ts";
import type { Values } from "../schema/values.ts";
import { resources } from "../services/index.ts";

/** One resource of one state. */
export interface Held extends Stored {
  readonly source: string;
  readonly address: string;
  readonly definition: ResourceDefinition;
}

function toHeld(source: string, instance: StateInstance): Held {
  const { address, type, schemaVersion, attributes } = instance;
  const definition = resources.get(type);
  const upgrades = definition?.upgrades ?? [];
  // Its object would otherwise be reported as unmanaged.
  if (!definition || schemaVersion > upgrades.length)
    throw new Error(`Stackwright cannot read the type of ${address}.`);
  const upgraded = upgrades.slice(schemaVersion).reduce((stored, upgrade) => upgrade(stored), attributes as Values);
  const state = conform(definition.fields, upgraded);
  if (!state.id) throw new Error(`${address} has no id.`);
  return { source, address, definition, state, privateState: migrateImport(membersOf(instance.private.stackwright)) };
}

async function instancesAt(path: string, engine: string | undefined, env: NodeJS.ProcessEnv): Promise<StateInstance[]> {
  if (!(await stat(path)).isDirectory()) return readStateFile(path);
  if (!(await readdir(path)).some((name) => /\.(tf|tofu)(\.json)?$/.test(name)))
    throw new Error("It holds no configuration.");
  return readState(contextFor(path, engine, env));
}

/** A source is a state file, or the folder of a root module. One that is named twice counts once. */
export async function readStates(
  sources: readonly string[],
  engine: string | undefined,
  env: NodeJS.ProcessEnv,
): Promise<Held[]> {
  const bySource = new Map<string, Held[]>();
  for (const source of sources) {
    try {
      const path = await realpath(source);
      if (bySource.has(path)) continue;
      const managed = (await instancesAt(path, engine, env)).filter(({ kind }) => kind === "resource");
      bySource.set(
        path,
        managed.map((instance) => toHeld(source, instance)),
      );
    } catch (error) {
      const reason = errorCode(error) === "ENOENT" ? "There is no such file or folder." : Object(error).message;
      throw new Error(`Cannot read the state in ${source}: ${reason}`);
    }
  }
  return [...bySource.values()].flat();
}
