// Writes and deletes an object, and keeps its history as its container asks.

import { createHash } from "node:crypto";
import { isOn } from "../core/checks.ts";
import { ApiError } from "../core/errors.ts";
import { pathIn, timestamp } from "./headers.ts";
import {
  type Container,
  type Content,
  currentOf,
  type HeaderMap,
  notFound,
  type StoredObject,
  type SwiftState,
  type Version,
} from "./state.ts";

const MARKER_TYPE = "application/x-deleted;swift_versions_deleted=1";

export const md5 = (data: Buffer | string): string => createHash("md5").update(data).digest("hex");
export const isMarker = ({ headers }: Content): boolean => headers["content-type"] === MARKER_TYPE;
export const versionId = (version: Version): string => (version.isVersioned ? timestamp(version.created_at) : "null");

export function contentOf(bytes: Buffer, headers: HeaderMap): Content {
  return { headers, data: bytes.toString("base64"), etag: md5(bytes), bytes: bytes.length };
}

const MARKER = contentOf(Buffer.alloc(0), { "content-type": MARKER_TYPE });

/** A time serves as an id, so it must differ from the last one. */
function timeAfter(last: Version | undefined): string {
  return new Date(Math.max(Date.now(), last ? Date.parse(last.created_at) + 1 : 0)).toISOString();
}

function save(db: SwiftState, row: StoredObject): void {
  if (row.versions.length > 0) db.objects.insert(row);
  else db.objects.delete(row.id);
}

function append(db: SwiftState, container: Container, name: string, content: Content): Version {
  const row = db.object(container, name);
  const isVersioned = isOn(container.headers["x-versions-enabled"]);
  const kept = row.versions.flatMap((each) => (isVersioned || each.isVersioned ? { ...each, isVersioned: true } : []));
  const version = { ...content, created_at: timeAfter(row.versions.at(-1)), isVersioned };
  save(db, { ...row, versions: [...kept, version], isLive: !(isVersioned && isMarker(content)) });
  return version;
}

/** The container that the older kinds of versioning use. */
function archiveOf(db: SwiftState, { account, headers }: Container): Container | undefined {
  const location = headers["x-versions-location"] ?? headers["x-history-location"];
  return location ? db.findContainer(account, pathIn(location)[0]) : undefined;
}

const archivePrefix = (name: string): string => `${Buffer.byteLength(name).toString(16).padStart(3, "0")}${name}/`;

function archive(db: SwiftState, container: Container, name: string, version: Version | undefined): void {
  if (!version || !(container.headers["x-versions-location"] || container.headers["x-history-location"])) return;
  const target = archiveOf(db, container);
  if (!target) throw new ApiError(412, "PreconditionFailed", "The container for old versions does not exist.");
  append(db, target, archivePrefix(name) + timestamp(version.created_at), version);
}

export function writeObject(db: SwiftState, container: Container, name: string, content: Content): Version {
  archive(db, container, name, currentOf(db.object(container, name)));
  return append(db, container, name, content);
}

/** Returns whether there was an earlier version to put back. */
function restore(db: SwiftState, container: Container, name: string): boolean {
  const source = container.headers["x-versions-location"] ? archiveOf(db, container) : undefined;
  const last = source && db.contents(source, archivePrefix(name)).at(-1);
  if (!source || !last) return false;
  const { name: archived, ...content } = last;
  append(db, container, name, content);
  db.objects.delete(db.object(source, archived).id);
  return true;
}

/** Returns the delete marker, if it leaves one. */
export function removeObject(db: SwiftState, container: Container, name: string): Version | undefined {
  if (isOn(container.headers["x-versions-enabled"])) return append(db, container, name, MARKER);
  if (restore(db, container, name)) return undefined;
  const row = db.object(container, name);
  const current = currentOf(row);
  if (!current) throw notFound();
  if (container.headers["x-history-location"]) {
    archive(db, container, name, current);
    archive(db, container, name, { ...MARKER, created_at: timeAfter(current), isVersioned: false });
  }
  save(db, { ...row, versions: row.versions.filter(({ isVersioned }) => isVersioned), isLive: false });
  return undefined;
}

/** No earlier version takes the place of the latest. */
export function removeVersion(db: SwiftState, row: StoredObject, version: Version): void {
  const versions = row.versions.filter((each) => each !== version);
  save(db, { ...row, versions, isLive: row.isLive && row.versions.at(-1) !== version });
}
