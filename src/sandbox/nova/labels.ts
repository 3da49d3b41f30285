// A server's metadata and tags.

import { type Call, type Routes, requireVersion, unwrap } from "./call.ts";
import * as check from "./checks.ts";
import { refusal } from "./errors.ts";
import { change, findServer, serverReadyTo } from "./lifecycle.ts";
import type { Server } from "./state.ts";
import { requireMetadataQuota } from "./usage.ts";

type Metadata = Server["metadata"];

const STATES = "active paused suspended stopped";

function setMetadata(call: Call, metadata: Metadata): Metadata {
  const { id } = serverReadyTo(call, "update metadata", STATES, true);
  return change(call.db, id, { metadata }).metadata;
}

/** Unlike a deletion, it must leave the server within its quota. */
function writeMetadata(call: Call, metadata: Metadata): Metadata {
  const written = setMetadata(call, metadata);
  requireMetadataQuota(call, written);
  return written;
}

function metadataHolding(call: Call): Metadata {
  const { metadata } = findServer(call);
  if (!Object.hasOwn(metadata, call.item)) throw refusal(404, "Metadata item was not found");
  return metadata;
}

function tagsOf(call: Call): string[] {
  requireVersion(call, 26);
  return findServer(call).tags;
}

function tagsHolding(call: Call): string[] {
  if (!tagsOf(call).includes(call.item)) throw refusal(404, `Server ${call.id} has no tag '${call.item}'`);
  return tagsOf(call);
}

function setTags(call: Call, tags: string[]): string[] {
  requireVersion(call, 26);
  return change(call.db, serverReadyTo(call, "update tag", STATES, true).id, { tags }).tags;
}

export const labels: Routes = {
  "GET /servers/:id/metadata": (call) => ({ metadata: findServer(call).metadata }),
  "PUT /servers/:id/metadata": (call) => ({ metadata: writeMetadata(call, unwrap(call, "metadata", check.metadata)) }),
  "POST /servers/:id/metadata": (call) => ({
    metadata: writeMetadata(call, { ...findServer(call).metadata, ...unwrap(call, "metadata", check.metadata) }),
  }),
  "GET /servers/:id/metadata/:item": (call) => ({ meta: { [call.item]: metadataHolding(call)[call.item] } }),
  "PUT /servers/:id/metadata/:item"(call) {
    const meta = unwrap(call, "meta", check.metadata);
    if (Object.keys(meta).join("\n") !== call.item) throw refusal(400, "Request body and URI mismatch");
    writeMetadata(call, { ...findServer(call).metadata, ...meta });
    return { meta };
  },
  "DELETE /servers/:id/metadata/:item"(call) {
    const { [call.item]: _, ...rest } = metadataHolding(call);
    setMetadata(call, rest);
    return 204;
  },
  "GET /servers/:id/tags": (call) => ({ tags: tagsOf(call) }),
  "PUT /servers/:id/tags": (call) => ({ tags: setTags(call, unwrap(call, "tags", check.tags)) }),
  "DELETE /servers/:id/tags"(call) {
    setTags(call, []);
    return 204;
  },
  "GET /servers/:id/tags/:item"(call) {
    tagsHolding(call);
    return 204;
  },
  "PUT /servers/:id/tags/:item"(call) {
    const held = tagsOf(call);
    if (held.includes(call.item)) return 204;
    setTags(call, check.tags([...held, call.item], "tags", call.version));
    return 201;
  },
  "DELETE /servers/:id/tags/:item"(call) {
    setTags(
      call,
      tagsHolding(call).filter((tag) => tag !== call.item),
    );
    return 204;
  },
};
