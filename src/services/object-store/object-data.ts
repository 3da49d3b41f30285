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
import { type Home, md5OfWhole, type Segment, type SegmentedUpload, segmentedUpload, segmentSize } from "./segments.ts";
import { pathInHeader } from "./text.ts";

/** Bytes that can be read more than once, and in part. */
interface Bytes {
  readonly length: number;
  /** `end` is exclusive. */
  open(start?: number, end?: number): Readable;
}
type Origin = Home & Record<"content" | "source" | "copy_from" | "object_manifest" | "etag", string | undefined>;

export interface Data {
  headers: SwiftHeaders;
  upload?: Call["upload"];
  /** For data that is too large for one request. `upload` is then its manifest. */
  segmented?: SegmentedUpload;
  /** Whether an object with these headers holds this data. */
  isIn(object: SwiftHeaders): boolean;
}

export const bareEtag = (etag = ""): string => etag.replaceAll('"', "").toLowerCase();

/** The MD5 of an object's data, as far as the cloud tells it. */
export const etagOf = (object: SwiftHeaders): string | undefined => md5OfWhole(object) ?? object.etag;

/** Splits `container/name`. */
export function splitPath(path: string): [container: string, name: string] | undefined {
  const [, container, name] = /^\/?([^/]+)\/(.+)$/s.exec(path) ?? [];
  return container && name ? [container, name] : undefined;
}

function unreadable(error: Error): never {
  throw new CloudError(`Cannot read source: ${error.message}.`);
}

async function fileUpload(cloud: Cloud, source: string): Promise<Bytes> {
  const path = userPath(source, { env: cloud.connection.env, cwd: process.cwd() });
  const facts = await stat(path).catch(unreadable);
  if (!facts.isFile()) throw new CloudError(`Cannot read source: ${JSON.stringify(source)} is not a file.`);
  const { signal } = cloud.deadline;
  const open = (start?: number, end = Infinity): Readable => createReadStream(path, { signal, start, end: end - 1 });
  return { open, length: facts.size };
}

function textUpload(content = ""): Bytes {
  const bytes = Buffer.from(content);
  return { open: (start, end) => Readable.from([bytes.subarray(start, end)]), length: bytes.length };
}

/** Reads the data once, for the MD5 of the whole and of each segment. */
async function checksums(data: Bytes, size: number | undefined): Promise<{ etag: string; segments: Segment[] }> {
  const whole = createHash("md5");
  const segments: Segment[] = [];
  if (!size) for await (const chunk of data.open()) whole.update(chunk);
  for (let start = 0; size && start < data.length; start += size) {
    const end = Math.min(start + size, data.length);
    const part = createHash("md5");
    for await (const chunk of data.open(start, end)) for (const hash of [whole, part]) hash.update(chunk);
    segments.push({ length: end - start, md5: part.digest("hex"), open: () => data.open(start, end) });
  }
  return { etag: whole.digest("hex"), segments };
}

async function copyOf(cloud: Cloud, path: string, etag: string | undefined): Promise<Data> {
  const parts = splitPath(path);
  const original = parts && (await head(cloud, at(...parts)));
  if (!original) throw new CloudError(`There is no object ${JSON.stringify(path)} to copy.`);
  // The copy of a segmented object is a plain one, which has another ETag.
  const segmented = original["x-object-manifest"] || original["x-static-large-object"];
  return {
    headers: { "x-copy-from": pathInHeader(path), etag },
    isIn: (object) => bareEtag(object.etag) === bareEtag((segmented && etag) || etagOf(original)),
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
  const { etag, segments } = await checksums(upload, segmentSize(cloud, upload.length)).catch(unreadable);
  if (want.etag && bareEtag(want.etag) !== etag) {
    throw new CloudError(`etag is ${JSON.stringify(want.etag)}, but the MD5 of the data is "${etag}".`);
  }
  const isIn = (object: SwiftHeaders): boolean => bareEtag(etagOf(object)) === etag;
  if (segments.length === 0) return { headers: { etag }, upload, isIn };
  const segmented = segmentedUpload(cloud, want, etag, segments);
  return { headers: segmented.headers, upload: textUpload(segmented.manifest), segmented, isIn };
}
