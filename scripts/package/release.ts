// The files of a release, named as the provider registries and the engines' packed mirrors expect them.
import { createHash } from "node:crypto";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { EXECUTABLE } from "../../src/engine-cli/context.ts";
import { VERSION } from "../../src/engine-cli/package.ts";
import { zipPackage } from "../../src/install/zip.ts";
import { ROOT } from "../build-on-demand.ts";
import { writeAtomically } from "../write-atomically.ts";
import { buildExecutable } from "./executable.ts";
import { BUN_NOTICE } from "./runtimes.ts";

const PREFIX = `${EXECUTABLE}_${VERSION}_`;
const MANIFEST = { version: 1, metadata: { protocol_versions: ["6.0"] } };

/** The engines know no platform for musl, so its zip has another name before the version, which registries pass over. */
const zipName = (target: string): string =>
  target.endsWith("_musl")
    ? `${EXECUTABLE}-musl_${VERSION}_${target.replace("_musl", "")}.zip`
    : `${PREFIX}${target}.zip`;

async function write(folder: string, name: string, contents: string | Uint8Array): Promise<string> {
  await writeAtomically(join(folder, name), contents);
  return join(folder, name);
}

/** Returns the zip's path. */
export async function writeZip(folder: string, target: string): Promise<string> {
  const { executable, libraryLicences } = await buildExecutable(target);
  const zip = zipPackage({
    [`${EXECUTABLE}_v${VERSION}${target.startsWith("windows") ? ".exe" : ""}`]: executable,
    LICENSE: await readFile(join(ROOT, "LICENSE")),
    "BUN-LICENSE": BUN_NOTICE,
    "THIRD-PARTY-LICENSES": libraryLicences,
  });
  return write(folder, zipName(target), zip);
}

/** Writes the manifest, and the checksums of it and of this version's zips in the folder. Returns their paths. */
export async function writeIndex(folder: string): Promise<string[]> {
  const manifest = await write(folder, `${PREFIX}manifest.json`, `${JSON.stringify(MANIFEST, null, 2)}\n`);
  const files = (await readdir(folder)).filter((file) => file.includes(`_${VERSION}_`) && /\.(zip|json)$/.test(file));
  let sums = "";
  for (const file of files.sort()) {
    const contents = await readFile(join(folder, file));
    sums += `${createHash("sha256").update(contents).digest("hex")}  ${file}\n`;
  }
  return [manifest, await write(folder, `${PREFIX}SHA256SUMS`, sums)];
}
