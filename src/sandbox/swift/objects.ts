import { getMimeType } from "hono/utils/mime";
import { isOn } from "../core/checks.ts";
import { ApiError, notModelled } from "../core/errors.ts";
import { authorizeRead, visibleHeaders } from "./access.ts";
import { checkNameLength, merged, pathIn, reply, timeHeaders } from "./headers.ts";
import { assembled, bytesOf, isStatic, staticManifest } from "./large-objects.ts";
import { LIMITS } from "./limits.ts";
import {
  badRequest,
  type Call,
  type Container,
  type Content,
  currentOf,
  type HeaderMap,
  hasExpired,
  notFound,
  type StoredObject,
  type Version,
} from "./state.ts";
import { contentOf, isMarker, md5, removeObject, removeVersion, versionId, writeObject } from "./versions.ts";

const KEPT = [
  "content-type",
  "content-disposition",
  "content-encoding",
  "content-language",
  "cache-control",
  "expires",
  "x-robots-tag",
  "x-delete-at",
  "x-object-manifest",
];

function locate({ db, account, container: name, object }: Call): { container: Container; row: StoredObject } {
  const container = db.container(account, name);
  return { container, row: db.object(container, object) };
}

function versionOf(row: StoredObject, id: string | null): Version {
  const version = id ? row.versions.find((each) => versionId(each) === id) : currentOf(row);
  if (!version || hasExpired(version)) throw notFound();
  return version;
}

const idHeader = (version: Version | undefined): HeaderMap =>
  version?.isVersioned ? { "x-object-version-id": versionId(version) } : {};

function expiry({ "x-delete-after": after, "x-delete-at": at }: HeaderMap): HeaderMap {
  const given = after ?? at;
  if (given === undefined) return {};
  const header = after ? "X-Delete-After" : "X-Delete-At";
  if (!/^-?\d+$/.test(given)) throw badRequest(`Non-integer ${header}`);
  const now = Math.floor(Date.now() / 1000);
  const time = Number(given) + (after ? now : 0);
  if (time <= now) throw badRequest(`${header} in past`);
  return { "x-delete-at": String(Math.min(time, 9_999_999_999)) };
}

function headersAfter(had: HeaderMap, sent: HeaderMap): HeaderMap {
  const manifest = sent["x-object-manifest"];
  if (manifest && !/^[^/?&]+\/[^/?&][^?&]*$/.test(manifest))
    throw badRequest("X-Object-Manifest must be in the format container/prefix");
  return merged("object", had, { ...sent, ...expiry(sent) }, KEPT);
}

/** The copy of a large object is a plain one. */
function copyOf(call: Call, source: string): Content {
  const [container, object] = pathIn(source);
  if (!object) throw new ApiError(412, "PreconditionFailed", "X-Copy-From header must be of the form container/object");
  if (call.bytes.length > 0) throw badRequest("Copy requests require a zero byte body");
  authorizeRead(call, container, object);
  const original = versionOf(locate({ ...call, container, object }).row, call.query.get("version-id"));
  const { size, read } = assembled(call, original);
  if (size > LIMITS.max_file_size) throw new ApiError(413, "TooLarge", "Your request is too large.");
  const { "x-object-manifest": _, "x-static-large-object": __, ...headers } = original.headers;
  const inherited = isOn(call.headers["x-fresh-metadata"])
    ? { "content-type": headers["content-type"] ?? "" }
    : headers;
  return contentOf(read(), headersAfter(inherited, call.headers));
}

function uploaded(call: Call): Content {
  const source = call.headers["x-copy-from"];
  if (source) return copyOf(call, source);
  const headers = headersAfter({}, call.headers);
  return call.query.get("multipart-manifest") === "put"
    ? staticManifest(call, headers)
    : contentOf(call.bytes, headers);
}

export function putObject(call: Call): Response {
  const { db, object, headers: sent } = call;
  if (sent["x-symlink-target"] || sent["x-copy-from-account"])
    throw notModelled("A symlink or a copy between accounts");
  checkNameLength("object", object);
  const { container, row } = locate(call);
  if (sent["if-none-match"] === "*" && currentOf(row))
    throw new ApiError(412, "PreconditionFailed", "A precondition for this request was not met.");
  const content = uploaded(call);
  if (sent.etag && sent.etag.replaceAll('"', "").toLowerCase() !== content.etag)
    throw new ApiError(422, "UnprocessableEntity", "Unable to process the contained instructions");
  const guessed = getMimeType(object)?.split(";")[0] ?? "application/octet-stream";
  const type = (!isOn(sent["x-detect-content-type"]) && content.headers["content-type"]) || guessed;
  const version = writeObject(db, container, object, {
    ...content,
    headers: { ...content.headers, "content-type": type },
  });
  const etag = isStatic(version) ? `"${version.etag}"` : version.etag;
  return reply(201, { etag, ...timeHeaders(version.created_at), ...idHeader(version) });
}

export function getObject(call: Call): Response {
  const { query, method } = call;
  const version = versionOf(locate(call).row, query.get("version-id"));
  if (isMarker(version) && version.isVersioned) throw notFound();
  const own = query.get("multipart-manifest") === "get" ? bytesOf(version) : undefined;
  const { etag, size, read } = own ? { etag: md5(own), size: own.length, read: () => own } : assembled(call, version);
  const headers = {
    ...visibleHeaders(call, version.headers),
    ...(own && isStatic(version) && { "content-type": "application/json; charset=utf-8" }),
    ...timeHeaders(version.created_at),
    ...idHeader(version),
    etag,
    "content-length": String(size),
  };
  return new Response(method === "HEAD" ? null : new Uint8Array(read()), { headers });
}

/** Of the headers that are not sent again, only the content type and the mark of a static large object stay. */
export function postObject(call: Call): Response {
  const { row } = locate(call);
  const version = versionOf(row, call.query.get("version-id"));
  const { "content-type": type = "", "x-static-large-object": slo = "" } = version.headers;
  const sent = { ...call.headers, "content-type": call.headers["content-type"] || type };
  const headers = headersAfter({ "x-static-large-object": slo }, sent);
  call.db.objects.update(row.id, {
    versions: row.versions.map((each) => (each === version ? { ...each, headers } : each)),
  });
  return reply(202);
}

export function deleteObject(call: Call): Response {
  const { db, query } = call;
  if (query.has("multipart-manifest")) throw notModelled("Deleting a manifest with its segments");
  const { container, row } = locate(call);
  const id = query.get("version-id");
  if (!id || !container.headers["x-versions-enabled"]) {
    if (id && id !== "null") throw badRequest("version-aware operations require that the container is versioned");
    return reply(204, idHeader(removeObject(db, container, row.name)));
  }
  removeVersion(db, row, versionOf(row, id));
  return reply(204);
}
