import * as v from "valibot";
import { badRequest, invalidInput, notFound } from "../cinder/errors.ts";
import { metadataRoutes } from "../cinder/metadata.ts";
import { gigabytes, ownRows, parse, text } from "../cinder/requests.ts";
import { newOwned } from "../cinder/rows.ts";
import { required } from "../cinder/state.ts";
import { textMap } from "../core/checks.ts";
import { restRoutes } from "../core/collection.ts";
import { ApiError } from "../core/errors.ts";
import { type Json, without } from "../core/json.ts";
import type { Selection } from "../core/listing.ts";
import { accessActions } from "./access-rules.ts";
import { act, type Call, forbidden, MANILA, type Routes, select, shortList, since } from "./call.ts";
import { findShare, provision, requireStatus, transition, visibleShare } from "./lifecycle.ts";
import { findShareNetwork } from "./share-networks.ts";
import type { Share } from "./state.ts";
import { requireAllowedSize, requireRoom, shareUse } from "./usage.ts";

const metadata = textMap(v.pipe(v.string(), v.nonEmpty(), v.maxLength(255)), v.pipe(v.string(), v.maxLength(1023)));
const creation = v.object({
  ...v.entriesFromList(
    ["name", "description", "share_type", "snapshot_id", "share_network_id", "availability_zone"],
    text,
  ),
  size: gigabytes,
  share_proto: v.pipe(v.string(), v.toUpperCase(), v.picklist(["NFS", "CIFS"])),
  is_public: v.optional(v.boolean(), false),
  metadata: v.nullish(metadata),
});
const changes = v.object({ display_name: text, display_description: text, is_public: v.optional(v.boolean()) });

function view({ caller, version }: Call, share: Share): Json {
  const hidden = [...(version >= 9 ? ["export_locations"] : []), ...(caller.admin ? [] : ["host", "share_server_id"])];
  const export_locations = share.export_locations.map(({ path }) => path);
  const fixed = { host: "sandbox@shares#pool", has_replicas: false, replication_type: null, snapshot_support: true };
  return without({ ...fixed, ...share, export_locations }, [...hidden, "growth"]);
}

function checkVisibility({ caller }: Call, isPublic: boolean | undefined): void {
  if (isPublic && !caller.admin) throw forbidden("User is not authorized to set 'is_public' to True in the request.");
}

function create(call: Call): Share {
  const { db, caller } = call;
  const given = parse(creation, call.body, "share");
  const { size, share_proto, is_public, availability_zone = null, snapshot_id = null } = given;
  checkVisibility(call, is_public);
  if (availability_zone && !db.zones.some(({ name }) => name === availability_zone)) {
    throw notFound("Availability zone", availability_zone);
  }
  const snapshot = snapshot_id ? required("Snapshot", db.snapshots, snapshot_id, caller) : undefined;
  if (snapshot && call.version >= 24) throw badRequest("A new share may not be created from the snapshot.");
  if (snapshot && size < snapshot.size) throw invalidInput("Share size must be equal or greater than snapshot size");
  const parent = snapshot && findShare(call, snapshot.share_id);
  const wanted = given.share_type || parent?.share_type || db.types[0]?.id || "default";
  const type = db.types.find(({ id, name }) => wanted === id || wanted === name);
  if (!type) throw notFound("Share type", wanted);
  const share_network_id = given.share_network_id || parent?.share_network_id || null;
  if (share_network_id) findShareNetwork(call, share_network_id);
  else if (type.hasServers)
    throw badRequest("Share network must be set when the driver_handles_share_servers is true.");
  requireAllowedSize(db, caller.projectId, size);
  requireRoom(db, caller.projectId, shareUse(size));
  const share = db.shares.insert({
    ...newOwned(caller, given),
    ...{ size, share_proto, is_public, availability_zone, snapshot_id, share_network_id },
    share_type: type.id,
    share_type_name: type.name,
    share_server_id: null,
    export_locations: [],
  });
  const outcome = (): Partial<Share> =>
    share_network_id && !type.hasServers ? { status: "error" } : provision(call, share);
  return transition(call, share.id, "creating", outcome);
}

function reserveExtension({ db }: Call, share: Share, size: number): void {
  const growth = size - share.size;
  requireAllowedSize(db, share.project_id, size);
  try {
    requireRoom(db, share.project_id, { gigabytes: growth });
  } catch (error) {
    // Only here does Manila answer 403, and without the name of its exception.
    throw error instanceof ApiError ? forbidden(error.message.replace(/^\w+: /, "")) : error;
  }
  db.shares.update(share.id, { growth });
}

function resize(call: Call, action: "extend" | "shrink"): number {
  const share = findShare(call, call.id);
  const size = parse(v.object({ new_size: gigabytes }), call.body, action).new_size;
  requireStatus(share, action === "extend" ? ["available"] : ["available", "shrinking_possible_data_loss_error"]);
  if (action === "extend" ? size <= share.size : size >= share.size) {
    throw invalidInput(`New size for ${action} is on the wrong side of the current size, ${share.size}.`);
  }
  if (action === "extend") reserveExtension(call, share, size);
  transition(call, share.id, `${action}ing`, () => ({ size, growth: null }));
  return 202;
}

function list(call: Call): Selection<Share> {
  const { db, query, version } = call;
  const own = new Set(ownRows(call, db.shares.all()));
  const path = version >= 35 && query.get("export_location_path");
  const rows = db.shares
    .all()
    .filter((share) => own.has(share) || (share.is_public && /^true$/i.test(query.get("is_public") ?? "")))
    .filter((share) => !path || share.export_locations.some((location) => location.path === path));
  return select(call, rows, ["name", "status", "snapshot_id", "share_network_id"]);
}

const collection = restRoutes(MANILA, {
  path: "/shares",
  singular: "share",
  find: (call, purpose) => (purpose === "show" ? visibleShare(call) : findShare(call, call.id)),
  view,
  present: shortList("id", "name"),
  list,
  create,
  update: {
    parse: ({ body }) => parse(changes, body, "share"),
    apply(call, share, given) {
      checkVisibility(call, given.is_public);
      const { display_name: name = share.name, display_description: description = share.description } = given;
      return call.db.shares.update(share.id, { name, description, is_public: given.is_public ?? share.is_public });
    },
  },
  remove({ db }, { id, status }) {
    if (!["available", "error", "inactive"].includes(status)) {
      throw forbidden("Invalid share: Share status must be one of ('available', 'error', 'inactive').");
    }
    const { length } = db.snapshots.by("share_id", id);
    if (length > 0) throw forbidden(`Invalid share: Share still has ${length} dependent snapshots.`);
    db.shares.update(id, { status: "deleting" });
    db.store.later(() => {
      if (db.shares.get(id)?.status !== "deleting") return;
      for (const rule of db.rules.by("share_id", id)) db.rules.delete(rule.id);
      db.shares.delete(id);
    });
  },
});

export const shareRoutes: Routes = {
  ...collection,
  "POST /shares/:id/action"(call) {
    if (call.version < 7) throw badRequest("There is no such action. Below 2.7, the names of actions start with os-.");
    return act(call, { ...accessActions, extend: () => resize(call, "extend"), shrink: () => resize(call, "shrink") });
  },
  "GET /shares/:id/export_locations"(call) {
    since(call, 9);
    const hidden = call.version < 14 ? ["preferred"] : [];
    return { export_locations: visibleShare(call).export_locations.map((each) => without(each, hidden)) };
  },
  ...metadataRoutes<Call>("/shares", {
    read: (call) => visibleShare(call).metadata,
    readForUpdate: (call) => findShare(call, call.id).metadata,
    parse: ({ body }) => parse(metadata, body, "metadata"),
    save: ({ db, id }, metadata) => db.shares.update(id, { metadata }),
  }),
};
