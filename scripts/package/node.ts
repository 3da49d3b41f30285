// Whether a Node gives an executable that runs on other machines, and may be redistributed.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

export class UnfitNode extends Error {}

/** The text in Node's executable that postject flips, to make it run the embedded program. */
export const FUSE = "NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2";

type BuildSettings = Readonly<Record<string, unknown>>;

/** What a Node loads from the machine, by the settings that it was built with. */
function sharedParts(settings: BuildSettings): string[] {
  const libraries = Object.keys(settings)
    .filter((name) => name.startsWith("node_shared") && String(settings[name]) === "true")
    .map((name) => name.slice("node_shared_".length) || "libnode");
  return String(settings.icu_gyp_path).includes("icu-system") ? [...libraries, "icu"] : libraries;
}

export function checkEmbeddable(node: string): void {
  const asked = spawnSync(node, ["--print", "JSON.stringify([process.execPath, process.config.variables])"], {
    encoding: "utf8",
  });
  if (asked.status !== 0 || !asked.stdout.startsWith("[")) throw new UnfitNode(`${node} does not run as Node.`);
  const [path, settings]: [string, BuildSettings] = JSON.parse(asked.stdout);
  const shared = sharedParts(settings);
  if (shared.length > 0) {
    throw new UnfitNode(`${node} needs shared libraries that other machines may lack: ${shared.join(", ")}.`);
  }
  if (!readFileSync(path).includes(`${FUSE}:0`)) throw new UnfitNode(`${node} cannot make single executables.`);
}

/** Where Node's licence is in the Windows archive, the Unix archive and NodeSource's packages. */
const LICENCE_PLACES = ["LICENSE", "../LICENSE", "../share/doc/nodejs/LICENSE"];

export function nodeLicence(node: string): string {
  const texts = LICENCE_PLACES.map((place) => join(dirname(node), place))
    .filter((path) => existsSync(path))
    .map((path) => readFileSync(path, "utf8"));
  const licence = texts.find((text) => text.startsWith("Node.js is licensed"));
  if (!licence) throw new UnfitNode(`${node} has no LICENSE beside it, and that must ship with the executable.`);
  return licence;
}
