// Which release runs in a folder.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { PIN_FILE, readConfiguration } from "../engine-cli/configuration-files.ts";
import type { EngineContext } from "../engine-cli/context.ts";
import { VERSION } from "../engine-cli/package.ts";
import { PROGRAM_FOLDER } from "../install/layout.ts";
import { isPinCurrent } from "../install/pin.ts";
import { providerCommand } from "../install/program.ts";
import { readRecord } from "../install/record.ts";
import { releaseOf } from "../install/release.ts";
import { type Finding, finding } from "./findings.ts";

function inspect({ root, engine, env }: EngineContext): Finding[] {
  const record = readRecord(root);
  const pinned = record?.release;
  if (record && !pinned) return [finding("warning", "The folder is pinned to no release.\nRun: stackwright install")];
  if (!pinned) return [finding("note", `This is Stackwright ${VERSION}. The folder is pinned to no release.`)];
  const copy = providerCommand(join(root, PROGRAM_FOLDER));
  const running = copy.some(existsSync) ? (releaseOf(copy, env) ?? "a build that tells no release") : "not installed";
  const remedy = `With the command of release ${pinned}, run: stackwright install`;
  const findings = [
    running === pinned
      ? finding("ok", `Stackwright ${pinned} is pinned here, and installed.`)
      : finding("problem", `Stackwright ${pinned} is pinned here, and the provider is ${running}.\n${remedy}`),
  ];
  if (VERSION !== pinned) findings.push(finding("warning", `This command is Stackwright ${VERSION}, not ${pinned}.`));
  if (!isPinCurrent(root, readConfiguration(root, engine, env), pinned))
    findings.push(finding("problem", `${PIN_FILE} is missing, or misses a provider block.\nRun: stackwright install`));
  return findings;
}

export function inspectRelease(context: EngineContext): Finding[] {
  try {
    return inspect(context);
  } catch (error) {
    return [finding("problem", `Cannot tell the folder's release. ${(error as Error).message}`)];
  }
}
