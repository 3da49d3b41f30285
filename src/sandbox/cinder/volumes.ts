import { Hono } from "hono";
import * as v from "valibot";
import { notModelled } from "../core/errors.ts";
import { dig, isObject, type Json, without } from "../core/json.ts";
import type { Env } from "../core/service.ts";
import { invalidInput, invalidVolume, notFound } from "./errors.ts";
import { type Call, gigabytes, labels, metadata, page, parse, route, text } from "./requests.ts";
import { isMultiattach, type VolumeRow } from "./rows.ts";
import { type CinderState, required } from "./state.ts";

const FILTERS = ["name", "status", "metadata", "bootable", "availability_zone", "size"];

const creation = v.object({
  ...labels,
  size: v.nullish(gigabytes),
  volume_type: text,
  availability_zone: text,
  imageRef: text,
  snapshot_id: text,
  source_volid: text,
  backup_id: text,
  consistencygroup_id: text,
});
const retyping = v.strictObject({
  new_type: v.string(),
  migration_policy: v.nullish(v.picklist(["on-demand", "never"])),
});

function view(db: CinderState, volume: VolumeRow, { caller }: Call): Json {
  const { id } = volume;
  return {
    ...without(volume, ["project_id", "volume_type_id"]),
    volume_type: db.type(volume.volume_type_id).name,
    metadata: { ...(volume.attachments.length > 0 && { attached_mode: "rw" }), ...volume.metadata },
    bootable: String(volume.bootable),
    encrypted: false,
    replication_status: null,
    consistencygroup_id: null,
    updated_at: volume.created_at,
    links: [],
    attachments: volume.attachments.map((each) => ({ id, volume_id: id, host_name: null, ...each })),
    "os-vol-tenant-attr:tenant_id": volume.project_id,
    ...(caller.admin && { "os-vol-host-attr:host": "sandbox@memory#memory" }),
  };
}

function create(db: CinderState, { body, caller, minor }: Call): VolumeRow {
  const request = parse(creation, body, "volume");
  if (request.consistencygroup_id) throw notModelled("A consistency group");
  const { id } = db.create({ ...request, backup_id: minor >= 47 ? request.backup_id : null }, caller);
  return db.pass(id, request.imageRef ? ["creating", "downloading"] : ["creating"], { status: "available" });
}

function extend(db: CinderState, { id, size, status }: VolumeRow, { body, minor }: Call): void {
  const { new_size } = parse(v.strictObject({ new_size: gigabytes }), body, "os-extend");
  if (new_size <= size) {
    throw invalidInput(
      `New size for extend must be greater than current size. (current: ${size}, extended: ${new_size}).`,
    );
  }
  if (status !== "available" && !(status === "in-use" && minor >= 42)) {
    throw invalidVolume(`Volume ${id} status must be '{'status': 'available'}' to extend, currently ${status}.`);
  }
  db.pass(id, ["extending"], { status, size: new_size });
}

function retype(db: CinderState, volume: VolumeRow, { body }: Call): void {
  const { id, status } = volume;
  const { new_type, migration_policy } = parse(retyping, body, "os-retype");
  const type = db.type(new_type);
  const multiattach = isMultiattach(type);
  if (multiattach !== volume.multiattach && status !== "available") {
    throw invalidInput(
      "Invalid volume_type passed, retypes affecting multiattach are only allowed on available volumes.",
    );
  }
  if (!["available", "in-use"].includes(status) || type.id === volume.volume_type_id) {
    throw invalidVolume(
      "Retype needs volume to be in available or in-use state, not be part of an active migration or a consistency group, requested type has to be different that the one from the volume, and for in-use volumes front-end qos specs cannot change.",
    );
  }
  // A retype that would need a forbidden migration is accepted, and then dropped without a sign.
  const moves = type.extra_specs.volume_backend_name !== db.type(volume.volume_type_id).extra_specs.volume_backend_name;
  const dropped = moves && migration_policy !== "on-demand";
  db.pass(id, ["retyping"], dropped ? { status } : { status, volume_type_id: type.id, multiattach });
}

function act(db: CinderState, volume: VolumeRow, call: Call): void {
  if (dig(call.body, "os-extend")) extend(db, volume, call);
  else if (dig(call.body, "os-retype")) retype(db, volume, call);
  else throw notModelled(`The volume action ${isObject(call.body) ? Object.keys(call.body) : "without a name"}`);
}

export function volumeRoutes(db: CinderState, pageSize: number): Hono<Env> {
  const { store } = db;
  const find = ({ id, caller }: Call): VolumeRow => required("Volume", db.volumes, id, caller);
  const shown = (volume: VolumeRow, call: Call): Json => ({ volume: view(db, volume, call) });
  const list = (call: Call): Json =>
    page(call, {
      plural: "volumes",
      rows: db.volumes.all(),
      filters: FILTERS,
      pageSize,
      view: (row) => view(db, row, call),
    });
  const update = (call: Call): Json => {
    const changes = parse(v.strictObject({ ...labels, metadata: v.optional(metadata) }), call.body, "volume");
    return shown(db.volumes.update(find(call).id, changes), call);
  };
  const remove = (call: Call): void => {
    if (call.query.size > 0) throw notModelled("A forced or cascading delete");
    if (db.delete(find(call).id)) return;
    throw invalidVolume(
      "Volume status must be available or error or error_restoring or error_extending or error_managing and must not be migrating, attached, belong to a group, have snapshots, awaiting a transfer, or be disassociated from snapshots after volume transfer.",
    );
  };
  const setMetadata = (call: Call, kept: object): Json => {
    const merged = { ...kept, ...parse(metadata, call.body, "metadata") };
    return { metadata: db.volumes.update(find(call).id, { metadata: merged }).metadata };
  };
  const dropMetadata = (call: Call): void => {
    const { [call.key]: dropped, ...kept } = find(call).metadata;
    if (dropped === undefined) throw notFound("Metadata item", call.key);
    db.volumes.update(call.id, { metadata: kept });
  };
  return new Hono<Env>()
    .get("/", route(store, 200, list))
    .get("/detail", route(store, 200, list))
    .post(
      "/",
      route(store, 202, (call) => shown(create(db, call), call)),
    )
    .get(
      "/:id",
      route(store, 200, (call) => shown(find(call), call)),
    )
    .put("/:id", route(store, 200, update))
    .delete("/:id", route(store, 202, remove))
    .post(
      "/:id/action",
      route(store, 202, (call) => act(db, find(call), call)),
    )
    .get(
      "/:id/metadata",
      route(store, 200, (call) => ({ metadata: find(call).metadata })),
    )
    .post(
      "/:id/metadata",
      route(store, 200, (call) => setMetadata(call, find(call).metadata)),
    )
    .put(
      "/:id/metadata",
      route(store, 200, (call) => setMetadata(call, {})),
    )
    .delete("/:id/metadata/:key", route(store, 200, dropMetadata));
}
