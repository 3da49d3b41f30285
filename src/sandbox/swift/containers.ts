import { isOn } from "../core/checks.ts";
import { ApiError } from "../core/errors.ts";
import { cleanAcl, visibleHeaders } from "./access.ts";
import { checkNameLength, listedTime, merged, reply, timeHeaders } from "./headers.ts";
import { POLICY } from "./limits.ts";
import { type Listed, listing } from "./listing.ts";
import {
  badRequest,
  byName,
  type Call,
  type Container,
  type HeaderMap,
  hasExpired,
  type SwiftState,
  type Version,
} from "./state.ts";
import { isMarker, versionId } from "./versions.ts";

const ACLS = ["x-container-read", "x-container-write"];
const SETTINGS = [...ACLS, "x-container-sync-to", "x-container-sync-key"];
const LOCATIONS = ["x-versions-location", "x-history-location"];

export function usageOf(db: SwiftState, container: Container): { count: number; bytes: number } {
  const contents = db.contents(container);
  return {
    count: contents.length,
    bytes: contents.reduce((sum, { data }) => sum + Buffer.byteLength(data, "base64"), 0),
  };
}

/** The two older kinds of versioning share one setting, so either header replaces or ends both. */
function locationChanges(sent: HeaderMap): HeaderMap {
  const named = LOCATIONS.filter((name) => sent[name]);
  if (named.length > 1) throw badRequest("Only one of x-versions-location or x-history-location may be specified");
  if (named.some((name) => sent[name]?.includes("/")))
    throw new ApiError(412, "PreconditionFailed", "Container name cannot contain slashes");
  const isTouched = LOCATIONS.some((name) => name in sent || name.replace("x-", "x-remove-") in sent);
  return isTouched ? Object.fromEntries(LOCATIONS.map((name) => [name, sent[name] ?? ""])) : {};
}

function settingsAfter(had: HeaderMap, sent: HeaderMap): HeaderMap {
  const changes = { ...sent, ...locationChanges(sent) };
  for (const name of ACLS) if (sent[name]) changes[name] = cleanAcl(name, sent[name]);
  const headers = merged("container", had, changes, [...SETTINGS, ...LOCATIONS]);
  const asked = sent["x-versions-enabled"];
  if (isOn(asked) || (asked !== undefined && had["x-versions-enabled"]))
    headers["x-versions-enabled"] = isOn(asked) ? "True" : "False";
  if (isOn(asked) && [...LOCATIONS, "x-container-sync-to"].some((name) => had[name]))
    throw badRequest("Cannot enable object versioning on a container that uses legacy versioning or container sync.");
  const target = sent["x-container-sync-to"];
  if (target && !/^https?:\/\/[^/]+\/./.test(target)) throw badRequest(`Invalid X-Container-Sync-To '${target}'`);
  return headers;
}

function entryOf(name: string, { bytes, etag, headers, created_at }: Version): Listed {
  const slo = headers["x-static-large-object"] && { slo_etag: `"${etag}"` };
  return {
    name,
    bytes,
    hash: etag,
    content_type: headers["content-type"],
    last_modified: listedTime(created_at),
    ...slo,
  };
}

/** By name, and then newest first. */
function versionsIn(db: SwiftState, container: Container): Listed[] {
  return db.objects
    .by("container", container.id)
    .toSorted(byName)
    .flatMap(({ name, versions, isLive }) =>
      versions.toReversed().flatMap((version, at) => {
        const is_latest = at === 0 && (isLive || isMarker(version));
        return hasExpired(version) ? [] : { ...entryOf(name, version), version_id: versionId(version), is_latest };
      }),
    );
}

export function getContainer(call: Call): Response {
  const { db, query } = call;
  const row = db.container(call.account, call.container);
  const { count, bytes } = usageOf(db, row);
  const headers = {
    ...visibleHeaders(call, row.headers),
    ...timeHeaders(row.created_at),
    "x-container-object-count": String(count),
    "x-container-bytes-used": String(bytes),
    "x-storage-policy": POLICY,
  };
  const entries = query.has("versions")
    ? versionsIn(db, row)
    : db.contents(row).map((each) => entryOf(each.name, each));
  return listing(call, headers, entries);
}

export function putContainer({ db, account, container: name, headers: sent }: Call): Response {
  checkNameLength("container", name);
  const policy = sent["x-storage-policy"];
  if (policy && policy.toLowerCase() !== POLICY.toLowerCase()) throw badRequest(`Invalid X-Storage-Policy '${policy}'`);
  const had = db.findContainer(account, name);
  const headers = settingsAfter(had?.headers ?? {}, sent);
  db.containers.insert({
    id: `${account}/${name}`,
    account,
    name,
    created_at: new Date().toISOString(),
    ...had,
    headers,
  });
  return reply(had ? 202 : 201);
}

export function postContainer({ db, account, container, headers }: Call): Response {
  const row = db.container(account, container);
  db.containers.update(row.id, { headers: settingsAfter(row.headers, headers) });
  return reply(204);
}

export function deleteContainer({ db, account, container }: Call): Response {
  const row = db.container(account, container);
  if (versionsIn(db, row).length > 0)
    throw new ApiError(409, "Conflict", "There was a conflict when trying to complete your request.");
  for (const expired of db.objects.by("container", row.id)) db.objects.delete(expired.id);
  db.containers.delete(row.id);
  return reply(204);
}
