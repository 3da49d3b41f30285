import { PROVIDER } from "../engine-cli/context.ts";
import { LOCK_FILE } from "../engine-cli/lock-file.ts";
import { attribute, block, comment, reference, verbatim, writeHcl } from "../hcl/index.ts";
import type { Changes } from "./changes.ts";
import { type GeneratedFile, placeGenerated, removeGenerated } from "./generated-file.ts";
import { LAUNCHER_HASH } from "./launcher.ts";
import { GUARD } from "./layout.ts";

const FILE: GeneratedFile = {
  name: GUARD,
  heading: "Written by `stackwright install`, and removed by `stackwright uninstall`.",
};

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
  comment(FILE.heading),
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

export const placeGuard = (changes: Changes, root: string): boolean => placeGenerated(changes, root, FILE, TEXT);

export const removeGuard = (changes: Changes, root: string): boolean => removeGenerated(changes, root, FILE);
