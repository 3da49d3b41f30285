// What one provider did in one scenario, unmasked, so that the comparison can be reworked without playing again.
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Sample } from "../compat/replay.ts";
import type { Json } from "../support/http.ts";
import type { Instance } from "../support/workspace.ts";

export type Side = "peer" | "ours";

export interface Planned {
  errors: string[];
  /** By address, with each attribute that the plan changes as [before, after]. */
  changes: Record<string, { action: string; attributes: Record<string, [Json, Json]> }>;
}

export interface Observed {
  hcl: string;
  mustFail: boolean;
  /** "refused" is a failure before any write. */
  outcome: "applied" | "refused" | "failed";
  errors: string[];
  actions: Record<string, string>;
  instances: Instance[];
  /** By address, as plain HTTP shows them. */
  objects: Record<string, Json>;
  /** What each provider plans on the state that this step left. */
  plans: Partial<Record<Side, Planned>>;
  samples: Sample[];
}

export interface Recording {
  title: string;
  side: Side;
  /** The run's unique name. */
  name: string;
  stepCount: number;
  /** They end with the first step that failed though it should not. */
  steps: Observed[];
}

const pathOf = (folder: string, title: string, side: Side): string =>
  join(folder, `${title.replace(/\W+/g, "-")}.${side}.json`);

export function save(folder: string, recording: Recording): void {
  writeFileSync(pathOf(folder, recording.title, recording.side), JSON.stringify(recording, null, 1));
}

export function load(folder: string, title: string, side: Side): Recording | undefined {
  const path = pathOf(folder, title, side);
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : undefined;
}

export function loadAll(folder: string, side: Side): Recording[] {
  const files = readdirSync(folder).filter((file) => file.endsWith(`.${side}.json`));
  return files.sort().map((file) => JSON.parse(readFileSync(join(folder, file), "utf8")));
}

export const wentWrong = ({ mustFail, outcome }: Observed): boolean => !mustFail && outcome !== "applied";
