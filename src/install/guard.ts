import { existsSync } from "node:fs";
import { join } from "node:path";
import { PROVIDER } from "../engine-cli/site.ts";
import { readText } from "../engine-cli/text-files.ts";
import type { Changes } from "./changes.ts";
import { LAUNCHER_HASH } from "./launcher.ts";
import { GUARD } from "./layout.ts";
import { LOCK_FILE } from "./lock-file.ts";

const HEADING = "# Written by `stackwright install`, and removed by `stackwright uninstall`.";

/**
 * An engine that does not see the mirror locks upstream at `init -upgrade`, without a word. A variable's validation
 * then stops the plan, and costs no provider, `init` or object in the state. The paths are relative to the root, so the
 * guard is idle where another root calls this folder as a module.
 */
const TEXT = `${HEADING}
variable "stackwright_guard" {
  description = "Do not set it. It stops a plan if init has replaced Stackwright with the upstream provider."
  type        = string
  default     = "${LAUNCHER_HASH}"

  validation {
    condition = !fileexists("${GUARD}") || alltrue([
      for entry in regexall("/${PROVIDER}\\"[^}]*", try(file("${LOCK_FILE}"), "")) :
      length(split(var.stackwright_guard, entry)) > 1
    ])
    error_message = "This folder uses Stackwright, but its lock file now names the upstream provider, as after init -upgrade under -chdir. In this folder, run \\"stackwright install\\" to keep Stackwright or \\"stackwright uninstall\\" to leave it."
  }
}
`;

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
