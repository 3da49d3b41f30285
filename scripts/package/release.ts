// The files of a release, named as the provider registries and the engines' packed mirrors expect them.
import { createHash } from "node:crypto";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { type Zippable, zipSync } from "fflate";
import { VERSION } from "../../src/engine-cli/package.ts";
import { mapValues } from "../../src/schema/values.ts";
import { ROOT } from "../build-on-demand.ts";
import { writeAtomically } from "../write-atomically.ts";

const NAME = "terraform-provider-openstack";
const PREFIX = `${NAME}_${VERSION}_`;
const MANIFEST = { version: 1, metadata: { protocol_versions: ["6.0"] } };

/** The engines use Go's names for systems and processors. */
const GO_NAMES: Readonly<Record<string, string>> = { win32: "windows", x64: "amd64", ia32: "386" };
const PLATFORM = [process.platform, process.arch].map((name) => GO_NAMES[name] ?? name).join("_");

/** The engines take a file's mode from the zip. */
function unixFile(contents: Buffer, mode: number): Zippable[string] {
  return [contents, { os: 3, attrs: (0o100000 | mode) * 2 ** 16 }];
}

/** Covers other platforms' zips in the folder too. */
async function checksums(folder: string): Promise<string> {
  const files = (await readdir(folder)).filter((file) => file.startsWith(PREFIX) && /\.(zip|json)$/.test(file));
  const line = async (file: string): Promise<string> => {
    const contents = await readFile(join(folder, file));
    return `${createHash("sha256").update(contents).digest("hex")}  ${file}\n`;
  };
  return (await Promise.all(files.sort().map(line))).join("");
}

/** Returns the paths that it wrote. */
export async function writeRelease(
  folder: string,
  executable: Buffer,
  notices: Readonly<Record<string, string>>,
): Promise<string[]> {
  const texts = { LICENSE: await readFile(join(ROOT, "LICENSE"), "utf8"), ...notices };
  const zip = zipSync({
    [`${NAME}_v${VERSION}${process.platform === "win32" ? ".exe" : ""}`]: unixFile(executable, 0o755),
    ...mapValues(texts, (text) => unixFile(Buffer.from(text), 0o644)),
  });
  const write = async (suffix: string, contents: string | Uint8Array): Promise<string> => {
    const path = join(folder, PREFIX + suffix);
    await writeAtomically(path, contents);
    return path;
  };
  return [
    await write(`${PLATFORM}.zip`, zip),
    await write("manifest.json", `${JSON.stringify(MANIFEST, null, 2)}\n`),
    await write("SHA256SUMS", await checksums(folder)),
  ];
}
