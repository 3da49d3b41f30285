// The file that pins a folder to one release. It gives every provider block of the root a value that upstream
// refuses, so upstream cannot run there, even under -target. A saved plan holds a copy of it.
import { dirname } from "node:path";
import { type Configuration, PIN_FILE } from "../engine-cli/configuration-files.ts";
import { PROVIDER } from "../engine-cli/context.ts";
import { attribute, block, comment, verbatim, writeHcl } from "../hcl/index.ts";
import type { Changes } from "./changes.ts";
import { type GeneratedFile, placeGenerated, readGenerated, removeGenerated } from "./generated-file.ts";

const FILE: GeneratedFile = {
  name: PIN_FILE,
  heading: "Written by `stackwright install`, and removed by `stackwright uninstall`. Commit it.",
};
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
    comment(FILE.heading),
    ...(rootNames.length > 0 ? [] : [block("terraform", [], [required])]),
    ...names.map((name) => block("provider", [name], pin)),
    ...[...distinct.values()].map(({ type, name }) => block("provider", [type], [attribute("alias", name), ...pin])),
  ]);
}

export const isPinCurrent = (root: string, configuration: Configuration, release: string): boolean =>
  readGenerated(root, FILE) === textOf(configuration, release);

export const placePin = (changes: Changes, root: string, configuration: Configuration, release: string): boolean =>
  placeGenerated(changes, root, FILE, textOf(configuration, release));

export const removePin = (changes: Changes, root: string): boolean => removeGenerated(changes, root, FILE);
