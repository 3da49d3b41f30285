// A dynamic large object names a prefix in a header. A static one holds a manifest of its segments.
import * as v from "valibot";
import { ApiError } from "../core/errors.ts";
import { parseJson } from "../core/json.ts";
import { authorizeRead } from "./access.ts";
import { pathIn } from "./headers.ts";
import { MAX_SEGMENTS } from "./limits.ts";
import { badRequest, type Call, type Content, currentOf, type HeaderMap } from "./state.ts";
import { contentOf, md5 } from "./versions.ts";

const manifest = v.pipe(
  v.array(v.strictObject({ path: v.string(), etag: v.nullish(v.string()), size_bytes: v.nullish(v.number()) })),
  v.minLength(1),
);

interface Segment {
  name: string;
  bytes: number;
  hash: string;
}

export const isStatic = ({ headers }: Content): boolean => "x-static-large-object" in headers;
const etagOfAll = (etags: string[]): string => md5(etags.join(""));
export const bytesOf = ({ data }: Content): Buffer => Buffer.from(data, "base64");

function segmentAt(call: Call, path: string): Content | undefined {
  const [name = "", ...rest] = path.replace(/^\//, "").split("/");
  authorizeRead(call, name, rest.join("/"));
  const container = call.db.findContainer(call.account, name);
  return container && currentOf(call.db.object(container, rest.join("/")));
}

export function staticManifest(call: Call, headers: HeaderMap): Content {
  const parsed = v.safeParse(manifest, parseJson(call.bytes.toString()));
  if (!parsed.success) throw badRequest("Manifest must be a JSON list of segments.");
  if (parsed.output.length > MAX_SEGMENTS)
    throw new ApiError(413, "TooLarge", `Number of object-backed segments must be <= ${MAX_SEGMENTS}`);
  const segments = parsed.output.map(({ path, etag, size_bytes }): Segment => {
    const found = segmentAt(call, path);
    if (!found) throw badRequest(`Errors: ${path}, 404 Not Found`);
    if (etag && etag !== found.etag) throw badRequest(`Errors: ${path}, Etag Mismatch`);
    if ((size_bytes ?? found.bytes) !== found.bytes) throw badRequest(`Errors: ${path}, Size Mismatch`);
    return { name: path.replace(/^\/?/, "/"), bytes: found.bytes, hash: found.etag };
  });
  return {
    ...contentOf(Buffer.from(JSON.stringify(segments)), { ...headers, "x-static-large-object": "True" }),
    etag: etagOfAll(segments.map(({ hash }) => hash)),
    bytes: segments.reduce((sum, { bytes }) => sum + bytes, 0),
  };
}

function staticParts(call: Call, content: Content): Buffer[] {
  if (!isStatic(content)) return [bytesOf(content)];
  return (JSON.parse(bytesOf(content).toString()) as Segment[]).flatMap(({ name, hash }) => {
    const found = segmentAt(call, name);
    if (found?.etag !== hash) throw new ApiError(409, "Conflict", `The segment ${name} is gone or has changed.`);
    return staticParts(call, found);
  });
}

/** What a reader gets. The ETag of a large object is in quotes. */
export function assembled(call: Call, content: Content): { etag: string; size: number; read(): Buffer } {
  const join = (parts: Content[]): Buffer => Buffer.concat(parts.flatMap((part) => staticParts(call, part)));
  const prefix = content.headers["x-object-manifest"];
  if (!prefix) {
    const etag = isStatic(content) ? `"${content.etag}"` : content.etag;
    return { etag, size: content.bytes, read: () => join([content]) };
  }
  const [name, start] = pathIn(prefix);
  authorizeRead(call, name, "");
  const parts = call.db.contents(call.db.container(call.account, name), start);
  const size = parts.reduce((sum, { bytes }) => sum + bytes, 0);
  return { etag: `"${etagOfAll(parts.map(({ etag }) => etag))}"`, size, read: () => join(parts) };
}
