// Writes `import` blocks for what a killed run made and did not save.
import type { EngineContext } from "../engine-cli/context.ts";
import { overrideSettings } from "../engine-cli/overrides.ts";
import { withTemporaryFolder } from "../engine-cli/temporary-folder.ts";
import { readText } from "../engine-cli/text-files.ts";
import { importedIds, managedInstances } from "../journal/held.ts";
import { fromJournal } from "./from-journal.ts";
import { fromLog } from "./from-log.ts";
import { byAddress, type Findings, writeImports } from "./imports.ts";
import { createsIn } from "./log.ts";
import { Planner } from "./plan.ts";

export { journalFolder } from "../journal/files.ts";
export { type Findings, importText, RECOVERED_FILE } from "./imports.ts";

interface Options {
  /** The engine's output, to use in place of the journal. */
  readonly log?: string | undefined;
  /** For the engine's plan, such as `-var-file`. */
  readonly planArguments: readonly string[];
  readonly signal: AbortSignal;
}

export function recover(given: EngineContext, { log, planArguments, signal }: Options): Promise<Findings> {
  const { root, engine, env } = given;
  const refused = planArguments.find((arg) => /^--?(out|state|destroy|refresh-only|target|exclude)\b/.test(arg));
  if (refused) throw new Error(`recover needs a whole plan of the usual state, and saves none. Leave out ${refused}.`);
  const logged = log === undefined ? undefined : createsIn(log, readText(log));
  return withTemporaryFolder(async (folder) => {
    const context = { root, engine, env: { ...env, ...(await overrideSettings(folder, engine, env)) } };
    const planner = new Planner(context, planArguments, signal);
    const state = await managedInstances(context, signal);
    const findings = await (logged
      ? fromLog(logged, state, importedIds(root), planner)
      : fromJournal(context, state, planner));
    findings.imports.sort((one, other) => byAddress(one.address, other.address));
    if (findings.imports.length > 0) writeImports(root, findings.imports);
    return findings;
  });
}
