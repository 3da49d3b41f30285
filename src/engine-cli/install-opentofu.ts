import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { copyFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { PLATFORM, programFile } from "./platform.ts";

export const OPENTOFU_VERSION = "1.11.5";

const OFFICIAL_RELEASES = "https://github.com/opentofu/opentofu/releases/download";
const TOFU = programFile("tofu");

const run = promisify(execFile);

/** Installs OpenTofu from conda-forge under `folder`, and returns the program's path. */
export async function installFromConda(conda: string, folder: string): Promise<string> {
  const prefix = join(folder, "prefix");
  const source = ["--override-channels", "--channel", "conda-forge", `opentofu=${OPENTOFU_VERSION}`];
  await run(conda, ["create", "--yes", "--quiet", "--prefix", prefix, ...source]);
  const program = join(folder, TOFU);
  await copyFile(join(prefix, "bin", TOFU), program); // the original may be a link into conda's own cache
  return program;
}

async function download(url: string): Promise<Buffer> {
  const { EnvHttpProxyAgent, fetch } = await import("undici");
  const dispatcher = new EnvHttpProxyAgent();
  try {
    const response = await fetch(url, { dispatcher }).catch((error: Error) => {
      throw new Error(`${url} is out of reach (${error.cause ?? error.message}).`);
    });
    if (!response.ok) throw new Error(`${url} answered HTTP ${response.status}.`);
    return Buffer.from(await response.arrayBuffer());
  } finally {
    await dispatcher.destroy();
  }
}

/** Unpacks OpenTofu's release into `folder` if it matches the published checksum, and returns the program's path. */
export async function installFromRelease(folder: string, releases = OFFICIAL_RELEASES): Promise<string> {
  const release = `${releases}/v${OPENTOFU_VERSION}`;
  const name = `tofu_${OPENTOFU_VERSION}_${PLATFORM}.tar.gz`;
  const checksums = await download(`${release}/tofu_${OPENTOFU_VERSION}_SHA256SUMS`);
  const archive = await download(`${release}/${name}`);
  const checksum = createHash("sha256").update(archive).digest("hex");
  if (!checksums.toString().split("\n").includes(`${checksum}  ${name}`)) {
    throw new Error(`${name} does not match its published SHA-256 checksum.`);
  }
  await writeFile(join(folder, name), archive);
  await run("tar", ["-xzf", name, TOFU], { cwd: folder });
  return join(folder, TOFU);
}
