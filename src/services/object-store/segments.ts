// Swift takes at most 5 GiB in one request. Larger data goes up in segments, and the object is a static manifest of them.
// The segments lie in the object's own container, so that its access lists cover them. A note in the object's metadata
// names them, and keeps the MD5 of the whole, since a manifest's ETag is that of its segments' ETags.
import { createHash, randomBytes } from "node:crypto";
import type { Readable } from "node:stream";
import type { Cloud } from "../../cloud/cloud.ts";
import { CloudError, unlessGone } from "../../cloud/errors.ts";
import { at, type SwiftHeaders, write } from "./api.ts";

const GIB = 2 ** 30;
const LARGEST_OBJECT = 5 * GIB;
const MOST_SEGMENTS = 1000;
const LIMIT_VARIABLE = "STACKWRIGHT_SWIFT_MAX_BYTES";
const FOLDER = ".stackwright-segments/";
export const NOTE_KEY = "stackwright-segments";
const NOTE = `x-object-meta-${NOTE_KEY}`;

export const isSegment = (name: string): boolean => name.startsWith(FOLDER);

/** An object's place. */
export interface Home {
  readonly container_name: string;
  readonly name: string;
}

export interface Segment {
  readonly length: number;
  readonly md5: string;
  open(): Readable;
}

/** The size of the segments for data of this length. `undefined` if it goes in one request. */
export function segmentSize({ connection: { env } }: Cloud, length: number): number | undefined {
  const limit = Number(env[LIMIT_VARIABLE] || LARGEST_OBJECT);
  if (!Number.isSafeInteger(limit) || limit < 1) throw new CloudError(`${LIMIT_VARIABLE} must be a number of bytes.`);
  if (length <= limit) return undefined;
  if (length > limit * MOST_SEGMENTS) {
    throw new CloudError(`The data has ${length} bytes. The most is ${MOST_SEGMENTS} segments of ${limit} bytes.`);
  }
  return Math.max(Math.min(limit, GIB), Math.ceil(length / MOST_SEGMENTS));
}

function noteOn(object: SwiftHeaders | undefined): { md5: string; upload: string; count: number } | undefined {
  // A copy has the note too, but holds its data itself.
  const note = object?.["x-static-large-object"] && object[NOTE];
  const [, md5, upload, count] = /^([0-9a-f]{32}) ([0-9a-f]{16}) (\d{1,4})$/.exec(note ?? "") ?? [];
  return md5 && upload ? { md5, upload, count: Number(count) } : undefined;
}

/** The MD5 of an object's data, if we uploaded it in segments. */
export const md5OfWhole = (object: SwiftHeaders): string | undefined => noteOn(object)?.md5;

/** The object's name is part of theirs, so a manifest that was copied to another name never claims them. */
function namesOf({ name }: Home, upload: string, count: number): string[] {
  const folder = `${FOLDER}${createHash("md5").update(name).digest("hex")}-${upload}`;
  return Array.from({ length: count }, (_, index) => `${folder}/${String(index).padStart(4, "0")}`);
}

/** The segments that we uploaded for this object. Those of any other manifest are not ours to touch. */
export function segmentsOf(home: Home, object: SwiftHeaders | undefined): string[] {
  const note = noteOn(object);
  return note ? namesOf(home, note.upload, note.count) : [];
}

export async function deleteSegments(cloud: Cloud, home: Home, names: readonly string[]): Promise<void> {
  for (const name of names) await unlessGone(write(cloud, "DELETE", at(home.container_name, name)));
}

/** Makes an object's segments expire with it. */
export async function expireSegments(cloud: Cloud, home: Home, object: SwiftHeaders | undefined): Promise<void> {
  const time = object?.["x-delete-at"];
  const headers = time ? { "x-delete-at": time } : { "x-remove-delete-at": "x" };
  for (const name of segmentsOf(home, object)) await write(cloud, "POST", at(home.container_name, name), headers);
}

export interface SegmentedUpload {
  readonly names: readonly string[];
  /** For the manifest's request. */
  readonly headers: SwiftHeaders;
  readonly manifest: string;
  sendSegments(): Promise<void>;
}

export function segmentedUpload(cloud: Cloud, home: Home, md5: string, segments: readonly Segment[]): SegmentedUpload {
  const upload = randomBytes(8).toString("hex");
  const names = namesOf(home, upload, segments.length);
  const entries = segments.map((segment, index) => ({
    path: `/${home.container_name}/${names[index]}`,
    etag: segment.md5,
    size_bytes: segment.length,
  }));
  return {
    names,
    headers: { [NOTE]: `${md5} ${upload} ${segments.length}` },
    manifest: JSON.stringify(entries),
    async sendSegments() {
      for (const [index, segment] of segments.entries()) {
        await write(
          cloud,
          "PUT",
          at(home.container_name, names[index] ?? ""),
          { etag: segment.md5 },
          { upload: segment },
        );
      }
    },
  };
}
