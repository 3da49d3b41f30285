// The file that pins a folder to one release. It gives every provider block of the root a value that upstream
// refuses, so upstream cannot run there, even under -target. A saved plan holds a copy of it.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Configuration, PIN_FILE } from "../engine-cli/configuration-files.ts";
import { PROVIDER } from "../engine-cli/context.ts";
import { readText } from "../engine-cli/text-files.ts";
import { attribute, block, comment, verbatim, writeHcl } from "../hcl/index.ts";
import type { Changes } from "./changes.ts";

const HEADING = "Written by `stackwright install`, and removed by `stackwright uninstall`. Commit it.";
/** An engine quotes the line of a value that it refuses. */
const REFUSED_BY_UPSTREAM = "This folder needs Stackwright. Run: stackwright install";

function textOf({ declarations, rootNames, sources }: Configuration, release: string): string {
  const pin = [
    // In a called module, the block would hide the caller's settings. The provider refuses the other value.
    attribute("stackwright_release", verbatim(`path.module == "." ? "${release}" : "module"`)),
    // In an override the engines ignore an argument that the provider lacks, but not a value of the wrong type.
    attribute("enable_logging", REFUSED_BY_UPSTREAM),
  ];
  const names = rootNames.length > 0 ? rootNames : ["openstack"];
  const required = block("required_providers", [], [attribute("openstack", { source: sources[0] ?? PROVIDER })]);
  const aliased = declarations.filter(({ kind, name, file }) => kind === "provider" && name && dirname(file) === ".");
  const distinct = new Map(aliased.map((each) => [`${each.type}.${each.name}`, each]));
  return writeHcl([
    comment(HEADING),
    ...(rootNames.length > 0 ? [] : [block("terraform", [], [required])]),
    ...names.map((name) => block("provider", [name], pin)),
    ...[...distinct.values()].map(({ type, name }) => block("provider", [type], [attribute("alias", name), ...pin])),
  ]);
}

/** Git may have changed its line endings. */
function readPin(root: string): string | undefined {
  const path = join(root, PIN_FILE);
  return existsSync(path) ? readText(path).replaceAll("\r\n", "\n") : undefined;
}

export const isPinCurrent = (root: string, configuration: Configuration, release: string): boolean =>
  readPin(root) === textOf(configuration, release);

export function placePin(changes: Changes, root: string, configuration: Configuration, release: string): boolean {
  if (readPin(root)?.includes(HEADING) === false) throw new Error(`${PIN_FILE} is not Stackwright's file. Rename it.`);
  if (isPinCurrent(root, configuration, release)) return false;
  return changes.write(join(root, PIN_FILE), textOf(configuration, release));
}

export function removePin(changes: Changes, root: string): boolean {
  return readPin(root)?.includes(HEADING) === true && changes.remove(join(root, PIN_FILE));
}
