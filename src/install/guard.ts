import { existsSync } from "node:fs";
import { join } from "node:path";
import { PROVIDER } from "../engine-cli/context.ts";
import { LOCK_FILE } from "../engine-cli/lock-file.ts";
import { readText } from "../engine-cli/text-files.ts";
import { attribute, block, comment, reference, verbatim, writeHcl } from "../hcl/index.ts";
import type { Changes } from "./changes.ts";
import { LAUNCHER_HASH } from "./launcher.ts";
import { GUARD } from "./layout.ts";

const HEADING = "Written by `stackwright install`, and removed by `stackwright uninstall`.";

/**
 * An engine that does not see the mirror silently locks upstream at `init -upgrade`. A variable's validation then
 * stops the plan, and needs no provider, `init` or object in the state. The paths are relative to the root, so the
 * guard does nothing where another root calls this folder as a module.
 */
const CONDITION = `!fileexists("${GUARD}") || alltrue([
  for entry in regexall("/${PROVIDER}\\"[^}]*", try(file("${LOCK_FILE}"), "")) :
  length(split(var.stackwright_guard, entry)) > 1
])`;

const DESCRIPTION = "Do not set it. It stops a plan if init has replaced Stackwright with the upstream provider.";
const MESSAGE =
  "This folder uses Stackwright, but its lock file now names the upstream provider, as after init -upgrade under -chdir. " +
  'In this folder, run "stackwright install" to keep Stackwright or "stackwright uninstall" to leave it.';

const TEXT = writeHcl([
  comment(HEADING),
  block(
    "variable",
    ["stackwright_guard"],
    [
      attribute("description", DESCRIPTION),
      attribute("type", reference("string")),
      attribute("default", LAUNCHER_HASH),
      block("validation", [], [attribute("condition", verbatim(CONDITION)), attribute("error_message", MESSAGE)]),
    ],
  ),
]);

/** Git may have changed its line endings. */
function readGuard(root: string): string | undefined {
  const path = join(root, GUARD);
  return existsSync(path) ? readText(path).replaceAll("\r\n", "\n") : undefined;
}

export function placeGuard(changes: Changes, root: string): boolean {
  const present = readGuard(root);
  if (present?.includes(HEADING) === false) throw new Error(`${GUARD} is not Stackwright's file. Rename it.`);
  return present !== TEXT && changes.write(join(root, GUARD), TEXT);
}

export function removeGuard(changes: Changes, root: string): boolean {
  return readGuard(root)?.includes(HEADING) === true && changes.remove(join(root, GUARD));
}
