import { existsSync } from "node:fs";
import { join } from "node:path";
import { readConfiguration } from "../engine-cli/configuration-files.ts";
import type { EngineContext } from "../engine-cli/context.ts";
import { readState, type StateInstance } from "../engine-cli/state.ts";
import { abridged, type Finding, finding } from "./findings.ts";
import type { Used } from "./types.ts";

interface InspectedState {
  items: readonly StateInstance[];
  findings: Finding[];
}

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

export function inspectConfiguration({
  root,
  engine,
  env,
}: EngineContext): Used & { exists: boolean; findings: Finding[] } {
  const nothing = { declarations: [], references: [] };
  try {
    const { files, declarations, references, missingModules } = readConfiguration(root, engine, env);
    if (files.length === 0)
      return { exists: false, ...nothing, findings: [finding("note", "It has no configuration.")] };
    const findings = [finding("ok", `Read ${counted(files.length, "configuration file")}.`)];
    if (missingModules.length > 0) {
      findings.push(finding("warning", `Not installed, so not checked: ${abridged(missingModules)}. Run init first.`));
    }
    return { exists: true, declarations, references, findings };
  } catch (error) {
    const failure = finding("problem", `Cannot read the configuration. ${(error as Error).message}`);
    return { exists: true, ...nothing, findings: [failure] };
  }
}

export async function inspectState(
  context: EngineContext,
  hasConfiguration: boolean,
  limitMs: number,
): Promise<InspectedState> {
  if (!hasConfiguration && !existsSync(join(context.root, "terraform.tfstate"))) return { items: [], findings: [] };
  const limit = AbortSignal.timeout(limitMs);
  try {
    const items = await readState(context, limit);
    return { items, findings: [finding("ok", `The state has ${counted(items.length, "OpenStack object")}.`)] };
  } catch (error) {
    const reason = limit.aborted ? `${context.engine} gave none within ${limitMs / 1000} s.` : (error as Error).message;
    return { items: [], findings: [finding("warning", `The state was not checked.\n${reason}`)] };
  }
}
