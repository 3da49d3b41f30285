import type { Json } from "../core/json.ts";
import type { BaseCall, RouteTable } from "../core/router.ts";
import { notFound } from "./errors.ts";
import type { Metadata } from "./rows.ts";

interface MetadataAccess<C> {
  read(call: C): Metadata;
  /** Replaces `read` for a write, where more callers may read an object than change it. */
  readForUpdate?(call: C): Metadata;
  parse(call: C): Metadata;
  save(call: C, metadata: Metadata): void;
}

/** The metadata calls of Cinder and Manila. POST merges keys in, and PUT replaces them all. */
export function metadataRoutes<C extends BaseCall>(collectionPath: string, access: MetadataAccess<C>): RouteTable<C> {
  const { read, readForUpdate = read, parse, save } = access;
  const path = `${collectionPath}/:id/metadata`;
  const write = (call: C, metadata: Metadata): Json => {
    readForUpdate(call);
    save(call, metadata);
    return { metadata };
  };
  return {
    [`GET ${path}`]: (call) => ({ metadata: read(call) }),
    [`POST ${path}`]: (call) => write(call, { ...readForUpdate(call), ...parse(call) }),
    [`PUT ${path}`]: (call) => write(call, parse(call)),
    [`DELETE ${path}/:item`](call) {
      const { [call.item]: removed, ...kept } = readForUpdate(call);
      if (removed === undefined) throw notFound("Metadata item", call.item);
      save(call, kept);
      return 200;
    },
  };
}
