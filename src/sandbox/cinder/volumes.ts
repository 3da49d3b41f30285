import * as v from "valibot";
import { restRoutes } from "../core/collection.ts";
import { notModelled } from "../core/errors.ts";
import { dig, isObject, type Json, without } from "../core/json.ts";
import type { RouteTable } from "../core/router.ts";
import { invalidInput, invalidVolume } from "./errors.ts";
import { metadataRoutes } from "./metadata.ts";
import { type Call, CINDER, gigabytes, labels, metadata, ownRows, parse, select, text } from "./requests.ts";
import { isMultiattach, type VolumeRow } from "./rows.ts";
import { type CinderState, required } from "./state.ts";
import { reserveExtension, reserveRetype } from "./usage.ts";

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

function view({ db, caller }: Call, volume: VolumeRow): Json {
  const { id } = volume;
  return {
    ...without(volume, ["project_id", "volume_type_id", "reserved"]),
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

function create({ db, body, caller, version }: Call): VolumeRow {
  const request = parse(creation, body, "volume");
  if (request.consistencygroup_id) throw notModelled("A consistency group");
  const { id } = db.create({ ...request, backup_id: version >= 47 ? request.backup_id : null }, caller);
  return db.transition(id, request.imageRef ? ["creating", "downloading"] : ["creating"], { status: "available" });
}

function extend(db: CinderState, volume: VolumeRow, { body, version }: Call): void {
  const { id, size, status } = volume;
  const { new_size } = parse(v.strictObject({ new_size: gigabytes }), body, "os-extend");
  if (new_size <= size) {
    throw invalidInput(
      `New size for extend must be greater than current size. (current: ${size}, extended: ${new_size}).`,
    );
  }
  if (status !== "available" && !(status === "in-use" && version >= 42)) {
    throw invalidVolume(`Volume ${id} status must be '{'status': 'available'}' to extend, currently ${status}.`);
  }
  reserveExtension(db, volume, new_size);
  db.transition(id, ["extending"], { status, size: new_size, reserved: null });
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
  reserveRetype(db, volume, type);
  // A retype that would need a forbidden migration is accepted, and then silently does nothing.
  const moves = type.extra_specs.volume_backend_name !== db.type(volume.volume_type_id).extra_specs.volume_backend_name;
  const dropped = moves && migration_policy !== "on-demand";
  db.transition(id, ["retyping"], {
    status,
    reserved: null,
    ...(!dropped && { volume_type_id: type.id, multiattach }),
  });
}

function act(db: CinderState, volume: VolumeRow, call: Call): void {
  if (dig(call.body, "os-extend")) extend(db, volume, call);
  else if (dig(call.body, "os-retype")) retype(db, volume, call);
  else throw notModelled(`The volume action ${isObject(call.body) ? Object.keys(call.body) : "without a name"}`);
}

const find = ({ db, id, caller }: Call): VolumeRow => required("Volume", db.volumes, id, caller);

export const volumeRoutes: RouteTable<Call> = {
  ...restRoutes(CINDER, {
    path: "/volumes",
    singular: "volume",
    find(call, purpose) {
      if (purpose === "delete" && call.query.size > 0) throw notModelled("A forced or cascading delete");
      return find(call);
    },
    view,
    list: (call) => select(call, ownRows(call, call.db.volumes.all()), FILTERS),
    create,
    update: {
      parse: ({ body }) => parse(v.strictObject({ ...labels, metadata: v.optional(metadata) }), body, "volume"),
      apply: ({ db }, { id }, changes) => db.volumes.update(id, changes),
    },
    remove({ db }, { id }) {
      if (db.delete(id)) return;
      throw invalidVolume(
        "Volume status must be available or error or error_restoring or error_extending or error_managing and must not be migrating, attached, belong to a group, have snapshots, awaiting a transfer, or be disassociated from snapshots after volume transfer.",
      );
    },
  }),
  ...metadataRoutes<Call>("/volumes", {
    read: (call) => find(call).metadata,
    parse: ({ body }) => parse(metadata, body, "metadata"),
    save: ({ db, id }, metadata) => db.volumes.update(id, { metadata }),
  }),
  "POST /volumes/:id/action"(call) {
    act(call.db, find(call), call);
    return 202;
  },
};
