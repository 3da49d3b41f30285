import * as v from "valibot";
import { badRequest, invalidInput, notFound } from "../cinder/errors.ts";
import { gigabytes, parse, text } from "../cinder/requests.ts";
import { newOwned } from "../cinder/rows.ts";
import { required } from "../cinder/state.ts";
import { type Json, without } from "../core/json.ts";
import { textMap } from "../core/maps.ts";
import { accessActions } from "./access-rules.ts";
import { act, type Call, forbidden, listings, ownRows, page, type Routes, since } from "./call.ts";
import { findShare, pass, provision, requireStatus, visibleShare } from "./lifecycle.ts";
import { findShareNetwork } from "./share-networks.ts";
import { type Share, ZONE } from "./state.ts";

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

function view({ caller, minor }: Call, share: Share): Json {
  const hidden = [...(minor >= 9 ? ["export_locations"] : []), ...(caller.admin ? [] : ["host", "share_server_id"])];
  const export_locations = share.export_locations.map(({ path }) => path);
  const fixed = { host: "sandbox@shares#pool", has_replicas: false, replication_type: null, snapshot_support: true };
  return without({ ...fixed, ...share, export_locations }, hidden);
}

function checkVisibility({ caller }: Call, isPublic: boolean | undefined): void {
  if (isPublic && !caller.admin) throw forbidden("User is not authorized to set 'is_public' to True in the request.");
}

function create(call: Call): Json {
  const { db, caller } = call;
  const given = parse(creation, call.body, "share");
  const { size, share_proto, is_public, availability_zone = null, snapshot_id = null } = given;
  checkVisibility(call, is_public);
  if (availability_zone && availability_zone !== ZONE) throw notFound("Availability zone", availability_zone);
  const snapshot = snapshot_id ? required("Snapshot", db.snapshots, snapshot_id, caller) : undefined;
  if (snapshot && call.minor >= 24) throw badRequest("A new share may not be created from the snapshot.");
  if (snapshot && size < snapshot.size) throw invalidInput("Share size must be equal or greater than snapshot size");
  const parent = snapshot && findShare(call, snapshot.share_id);
  const wanted = given.share_type || parent?.share_type || "default";
  const type = db.types.find(({ id, name }) => wanted === id || wanted === name);
  if (!type) throw notFound("Share type", wanted);
  const share_network_id = given.share_network_id || parent?.share_network_id || null;
  if (share_network_id) findShareNetwork(call, share_network_id);
  else if (type.hasServers)
    throw badRequest("Share network must be set when the driver_handles_share_servers is true.");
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
  return { share: view(call, pass(call, share.id, "creating", outcome)) };
}

function resize(call: Call, action: "extend" | "shrink"): undefined {
  const share = findShare(call, call.id);
  const size = parse(v.object({ new_size: gigabytes }), call.body, action).new_size;
  requireStatus(share, action === "extend" ? ["available"] : ["available", "shrinking_possible_data_loss_error"]);
  if (action === "extend" ? size <= share.size : size >= share.size) {
    throw invalidInput(`New size for ${action} is on the wrong side of the current size, ${share.size}.`);
  }
  pass(call, share.id, `${action}ing`, () => ({ size }));
}

function list(call: Call): Json[] {
  const { db, query, minor } = call;
  const own = new Set(ownRows(call, db.shares.all()));
  const path = minor >= 35 && query.get("export_location_path");
  const rows = db.shares
    .all()
    .filter((share) => own.has(share) || (share.is_public && /^true$/i.test(query.get("is_public") ?? "")))
    .filter((share) => !path || share.export_locations.some((location) => location.path === path));
  return page(
    call,
    rows.map((share) => view(call, share)),
    ["name", "status", "snapshot_id", "share_network_id"],
  );
}

function writeMetadata(call: Call, kept: Share["metadata"]): Json {
  const merged = { ...kept, ...parse(metadata, call.body, "metadata") };
  return { metadata: call.db.shares.update(findShare(call, call.id).id, { metadata: merged }).metadata };
}

export const shareRoutes: Routes = {
  ...listings("shares", list),
  "POST /shares": create,
  "GET /shares/:id": (call) => ({ share: view(call, visibleShare(call)) }),
  "PUT /shares/:id"(call) {
    const share = findShare(call, call.id);
    const given = parse(changes, call.body, "share");
    checkVisibility(call, given.is_public);
    const { display_name: name = share.name, display_description: description = share.description } = given;
    const is_public = given.is_public ?? share.is_public;
    return { share: view(call, call.db.shares.update(share.id, { name, description, is_public })) };
  },
  "DELETE /shares/:id"(call) {
    const { db, id } = call;
    const { status } = findShare(call, id);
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
    return [202];
  },
  "POST /shares/:id/action"(call) {
    if (call.minor < 7) throw badRequest("There is no such action. Below 2.7, the names of actions start with os-.");
    return act(call, { ...accessActions, extend: () => resize(call, "extend"), shrink: () => resize(call, "shrink") });
  },
  "GET /shares/:id/export_locations"(call) {
    since(call, 9);
    const hidden = call.minor < 14 ? ["preferred"] : [];
    return { export_locations: visibleShare(call).export_locations.map((each) => without(each, hidden)) };
  },
  "GET /shares/:id/metadata": (call) => ({ metadata: visibleShare(call).metadata }),
  "POST /shares/:id/metadata": (call) => writeMetadata(call, findShare(call, call.id).metadata),
  "PUT /shares/:id/metadata": (call) => writeMetadata(call, {}),
  "DELETE /shares/:id/metadata/:key"(call) {
    const { [call.key]: removed, ...rest } = findShare(call, call.id).metadata;
    if (removed === undefined) throw notFound("Metadata item", call.key);
    call.db.shares.update(call.id, { metadata: rest });
    return [200];
  },
};
