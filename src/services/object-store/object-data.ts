// The bytes of an object: where they come from, and how to tell that the cloud has them.
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { Readable } from "node:stream";
import type { Cloud } from "../../cloud/cloud.ts";
import { CloudError } from "../../cloud/errors.ts";
import type { Call } from "../../cloud/rest/client.ts";
import { userPath } from "../../cloud/settings/files.ts";
import { at, head, type SwiftHeaders } from "./api.ts";
import { pathInHeader } from "./text.ts";

type Upload = NonNullable<Call["upload"]>;
type Origin = Record<"content" | "source" | "copy_from" | "object_manifest" | "etag", string | undefined>;

export interface Data {
  headers: SwiftHeaders;
  upload?: Upload;
  /** Whether an object with these headers holds this data. */
  isIn(object: SwiftHeaders): boolean;
}

export const bareEtag = (etag = ""): string => etag.replaceAll('"', "").toLowerCase();

/** Splits `container/name`. */
export function splitPath(path: string): [container: string, name: string] | undefined {
  const [, container, name] = /^\/?([^/]+)\/(.+)$/s.exec(path) ?? [];
  return container && name ? [container, name] : undefined;
}

function unreadable(error: Error): never {
  throw new CloudError(`Cannot read source: ${error.message}.`);
}

async function fileUpload(cloud: Cloud, source: string): Promise<Upload> {
  const path = userPath(source, { env: cloud.connection.env, cwd: process.cwd() });
  const facts = await stat(path).catch(unreadable);
  if (!facts.isFile()) throw new CloudError(`Cannot read source: ${JSON.stringify(source)} is not a file.`);
  return { open: () => createReadStream(path, { signal: cloud.deadline.signal }), length: facts.size };
}

function textUpload(content = ""): Upload {
  const bytes = Buffer.from(content);
  return { open: () => Readable.from([bytes]), length: bytes.length };
}

async function md5Of({ open }: Upload): Promise<string> {
  const hash = createHash("md5");
  for await (const chunk of open()) hash.update(chunk);
  return hash.digest("hex");
}

async function copyOf(cloud: Cloud, path: string, etag: string | undefined): Promise<Data> {
  const parts = splitPath(path);
  const original = parts && (await head(cloud, at(...parts)));
  if (!original) throw new CloudError(`There is no object ${JSON.stringify(path)} to copy.`);
  // The copy of a segmented object is a plain one, which has another ETag.
  const segmented = original["x-object-manifest"] || original["x-static-large-object"];
  return {
    headers: { "x-copy-from": pathInHeader(path), etag },
    isIn: (object) => bareEtag(object.etag) === bareEtag((segmented && etag) || original.etag),
  };
}

/** A file is read twice, so that Swift can refuse data that changed or was damaged on the way. */
export async function dataOf(cloud: Cloud, want: Origin): Promise<Data> {
  if (want.copy_from) return copyOf(cloud, want.copy_from, want.etag);
  if (want.object_manifest) {
    const manifest = pathInHeader(want.object_manifest);
    return { headers: { "x-object-manifest": manifest }, isIn: (object) => object["x-object-manifest"] === manifest };
  }
  const upload = want.source ? await fileUpload(cloud, want.source) : textUpload(want.content);
  const etag = await md5Of(upload).catch(unreadable);
  if (want.etag && bareEtag(want.etag) !== etag) {
    throw new CloudError(`etag is ${JSON.stringify(want.etag)}, but the MD5 of the data is "${etag}".`);
  }
  return { headers: { etag }, upload, isIn: (object) => bareEtag(object.etag) === etag };
}
