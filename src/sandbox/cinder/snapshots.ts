import * as v from "valibot";
import { shortText, textMap } from "../core/checks.ts";
import { restRoutes } from "../core/collection.ts";
import { ApiError } from "../core/errors.ts";
import { type Json, without } from "../core/json.ts";
import type { RouteTable } from "../core/router.ts";
import { COPY_FILTERS, deleteCopy, NOT_SHOWN, newCopy, startSnapshot } from "./copies.ts";
import { badRequest, notFound } from "./errors.ts";
import { metadataRoutes } from "./metadata.ts";
import { type Call, CINDER, metadata, ownRows, parse, select } from "./requests.ts";
import { type Metadata, type SnapshotRow, timestamp } from "./rows.ts";
import { required } from "./state.ts";
import { requireSnapshotQuota } from "./usage.ts";

const trimmed = v.nullish(v.pipe(shortText, v.trim()));
const labels = { name: trimmed, description: trimmed };
const creation = v.strictObject({
  ...labels,
  metadata: v.nullish(metadata),
  volume_id: v.string(),
  force: v.optional(v.boolean()),
});
const changes = v.pipe(v.strictObject(labels), v.minEntries(1));

const find = ({ db, id, caller }: Call): SnapshotRow => required("Snapshot", db.snapshots, id, caller);

function view({ version }: Call, snapshot: SnapshotRow): Json {
  return {
    ...without(snapshot, NOT_SHOWN),
    ...(version >= 14 && { group_snapshot_id: null }),
    ...(version >= 41 && { user_id: snapshot.user_id }),
    ...(version >= 65 && { consumes_quota: true }),
  };
}

function extendedAttributes({ project_id, status }: SnapshotRow): Json {
  return {
    "os-extended-snapshot-attributes:project_id": project_id,
    "os-extended-snapshot-attributes:progress": status === "creating" ? "0%" : "100%",
  };
}

function create({ db, caller, body, version }: Call): SnapshotRow {
  const request = parse(creation, body, "snapshot");
  // From 3.66 an attached volume needs no `force`, and `force: false` is an error.
  const { force = version >= 66 } = request;
  if (version >= 66 && !force)
    throw badRequest("Since microversion 3.66 the 'force' flag is invalid for this request.");
  const copy = newCopy(db, caller, { ...request, force });
  requireSnapshotQuota(db, copy);
  return startSnapshot(db, copy);
}

/** Unlike a create, the metadata calls take any characters in a key, and answer 413 to long text. */
function parseMetadata({ body }: Call, envelope: string): Metadata {
  const given = parse(textMap(v.pipe(v.string(), v.nonEmpty()), v.string()), body, envelope);
  if (
    Object.entries(given)
      .flat()
      .every((text) => [...text].length <= 255)
  )
    return given;
  throw new ApiError(413, "overLimit", "Invalid metadata size: a key or value is greater than 255 characters.");
}

export const snapshotRoutes: RouteTable<Call> = {
  ...restRoutes(CINDER, {
    path: "/snapshots",
    singular: "snapshot",
    find,
    view,
    present: (_, whole, operation, row) =>
      operation === "show" || operation === "detail" ? { ...whole, ...extendedAttributes(row) } : whole,
    list: (call) =>
      select(
        call,
        ownRows(call, call.db.snapshots.all()),
        call.version >= 22 ? [...COPY_FILTERS, "metadata"] : COPY_FILTERS,
      ),
    create,
    update: {
      parse: ({ body }) => parse(changes, body, "snapshot"),
      apply: ({ db }, { id }, given) => db.snapshots.update(id, { ...given, updated_at: timestamp() }),
    },
    remove: ({ db }, snapshot) => deleteCopy(db, "Snapshot", snapshot),
  }),
  ...metadataRoutes<Call>("/snapshots", {
    read: (call) => find(call).metadata,
    parse: (call) => parseMetadata(call, "metadata"),
    save: ({ db, id }, metadata) => db.snapshots.update(id, { metadata }),
  }),
  "GET /snapshots/:id/metadata/:item"(call) {
    const held = find(call).metadata;
    if (!Object.hasOwn(held, call.item)) throw notFound("Metadata item", call.item);
    return { meta: { [call.item]: held[call.item] } };
  },
  "PUT /snapshots/:id/metadata/:item"(call) {
    const meta = parseMetadata(call, "meta");
    if (!Object.hasOwn(meta, call.item)) throw badRequest("Request body and URI mismatch");
    if (Object.keys(meta).length > 1) throw badRequest("Request body contains too many items");
    call.db.snapshots.update(call.id, { metadata: { ...find(call).metadata, ...meta } });
    return { meta };
  },
};
