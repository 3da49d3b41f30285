import { createHash, randomUUID } from "node:crypto";
import { type FileHandle, mkdir, open, readdir, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pipeline, type Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import type { Cloud } from "../../../cloud/cloud.ts";
import { CloudError, errorCode, InterruptedError } from "../../../cloud/errors.ts";
import { withoutCredentials } from "../../../cloud/http/urls.ts";
import { images } from "../api.ts";

interface Source {
  url: string;
  username: string | undefined;
  password: string | undefined;
  decompress: boolean;
  folder: string;
}

const digest = (...facts: unknown[]): string =>
  createHash("sha256").update(JSON.stringify(facts)).digest("hex").slice(0, 32);

async function openIfThere(path: string): Promise<FileHandle | undefined> {
  try {
    return await open(path);
  } catch (error) {
    if (errorCode(error) === "ENOENT") return undefined;
    throw error;
  }
}

/**
 * The file is renamed to `entry` only when complete. It stays open, so it is readable even if another run deletes it.
 */
async function save(data: Readable, folder: string, key: string, entry: string | undefined): Promise<FileHandle> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  for (const name of await readdir(folder)) if (name.startsWith(key)) await rm(join(folder, name), { force: true });
  const partial = join(folder, `${key}-${randomUUID()}.part`);
  const file = await open(partial, "wx+", 0o600);
  try {
    await writeFile(file, data);
    if (entry) await rename(partial, entry).catch(() => {});
    return file;
  } catch (error) {
    await file.close();
    throw error;
  } finally {
    await rm(partial, { force: true });
  }
}

async function fetchOrReuse(cloud: Cloud, source: Source, key: string): Promise<FileHandle> {
  const { url, username = "", password = "", folder } = source;
  const { signal } = cloud.deadline;
  const login = Buffer.from(`${username}:${password}`).toString("base64");
  const sent = username || password ? { authorization: `Basic ${login}` } : undefined;
  const { status, headers, body } = await cloud.connection.download(url, { signal, headers: sent });
  try {
    if (status !== 200) throw new Error(`the server answered ${status}`);
    // Only a strong ETag promises the same bytes.
    const version = headers.etag?.startsWith("W/") ? undefined : headers.etag;
    const entry =
      version && join(folder, `${key}-${digest(version, headers["last-modified"], headers["content-length"])}.img`);
    const cached = entry && (await openIfThere(entry));
    if (cached) return cached;
    const encoded = headers["content-encoding"] === "gzip" && !source.decompress;
    return await save(encoded ? pipeline(body, createGunzip(), () => {}) : body, folder, key, entry);
  } catch (error) {
    if (signal?.aborted) throw new InterruptedError();
    throw new CloudError(`Cannot download ${withoutCredentials(new URL(url))}: ${Object(error).message}.`);
  } finally {
    body.destroy();
  }
}

/** A file with what the URL serves now. The server is always asked, and a cached copy spares only the body. */
export function download(cloud: Cloud, source: Source): Promise<FileHandle> {
  const key = digest(source.url, source.username, source.decompress);
  return cloud.lock(images, key, () => fetchOrReuse(cloud, source, key));
}
