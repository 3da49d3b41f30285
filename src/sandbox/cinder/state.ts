import { randomUUID } from "node:crypto";
import type { Caller, Region } from "../core/service.ts";
import type { Store } from "../core/store.ts";
import type { Table } from "../core/table.ts";
import { badRequest, invalidInput, invalidVolume, notFound } from "./errors.ts";
import {
  type Content,
  type CopyRow,
  isMultiattach,
  type Labels,
  newOwned,
  type Owned,
  type SnapshotRow,
  type TypeRow,
  timestamp,
  type VolumeRow,
} from "./rows.ts";

export const ZONE = "nova";
export const DEFAULT_TYPE = "__DEFAULT__";
const DELETABLE = ["available", "error", "error_restoring", "error_extending", "error_managing"];

/** The part of Glance that Cinder uses. */
interface Images {
  find(
    id: string,
    caller: Caller,
  ): { name?: unknown; status?: unknown; min_disk?: unknown; size?: unknown } | undefined;
}

/** The keys of a create request. With no source the volume is blank. */
export interface NewVolume extends Labels {
  size?: number | null;
  volume_type?: string | null;
  availability_zone?: string | null;
  imageRef?: string | null;
  snapshot_id?: string | null;
  source_volid?: string | null;
  backup_id?: string | null;
}

/** The object, if the caller may see it. */
function visible<R extends Owned>(table: Pick<Table<R>, "get">, id: string, caller: Caller): R | undefined {
  const row = table.get(id);
  return row && (caller.admin || row.project_id === caller.projectId) ? row : undefined;
}

export function required<R extends Owned>(kind: string, table: Pick<Table<R>, "get">, id: string, caller: Caller): R {
  const row = visible(table, id, caller);
  if (!row) throw notFound(kind, id);
  return row;
}

/** Cinder's objects, and what Nova does with them. Call the methods inside a transaction or a `later` step. */
export class CinderState {
  readonly store: Store;
  readonly volumes: Table<VolumeRow, "server_id">;
  readonly snapshots: Table<SnapshotRow, "volume_id">;
  readonly backups: Table<CopyRow>;
  readonly types: Table<TypeRow, "name">;
  readonly #images: Images;

  constructor({ store }: Region, images: Images) {
    this.store = store;
    this.#images = images;
    this.volumes = store.table("volumes", {
      server_id: (row: VolumeRow) => row.attachments.map((each) => each.server_id),
    });
    this.snapshots = store.table("snapshots", { volume_id: (row: SnapshotRow) => [row.volume_id] });
    this.backups = store.table<CopyRow>("backups", {});
    this.types = store.table("volume_types", { name: (row: TypeRow) => [row.name] });
    this.types.insert({
      id: randomUUID(),
      name: DEFAULT_TYPE,
      description: "Default Volume Type",
      is_public: true,
      extra_specs: {},
    });
  }

  /** The volume, if the caller may see it. */
  find(id: string, caller: Caller): VolumeRow | undefined {
    return visible(this.volumes, id, caller);
  }

  type(nameOrId: string): TypeRow {
    const type = this.types.get(nameOrId) ?? this.types.first("name", nameOrId);
    if (!type) throw notFound("Volume type with name", nameOrId);
    return type;
  }

  /** Makes a volume that is `available` at once, as Nova sees one that it has waited for. Throws Cinder's refusals. */
  create(request: NewVolume, caller: Caller): VolumeRow {
    const source = this.#source(request, caller);
    const size = request.size ?? source?.size;
    if (!size) throw invalidInput("Volume size 'None' must be an integer and greater than 0");
    if (source && size < source.size) {
      throw invalidInput(`Volume size '${size}'GB cannot be smaller than the size of its source, ${source.size}GB.`);
    }
    const zone = request.availability_zone || ZONE;
    if (zone !== ZONE) throw badRequest(`Availability zone '${zone}' is invalid.`);
    const type = this.type(request.volume_type || source?.volume_type_id || DEFAULT_TYPE);
    if (request.volume_type && !type.is_public && !caller.admin)
      throw notFound("Volume type with name", request.volume_type);
    const image = request.imageRef
      ? this.#imageMetadata(request.imageRef, size, caller)
      : source?.volume_image_metadata;
    const metadata = { ...request.metadata, ...(request.backup_id && { src_backup_id: request.backup_id }) };
    return this.volumes.insert({
      ...newOwned(caller, { ...request, metadata }),
      status: "available",
      size,
      availability_zone: zone,
      volume_type_id: type.id,
      volume_image_metadata: image,
      snapshot_id: request.snapshot_id ?? null,
      source_volid: request.source_volid ?? null,
      bootable: image !== undefined,
      multiattach: isMultiattach(type),
      attachments: [],
    });
  }

  /** Claims a volume for an attachment that is under way, or throws Cinder's 400. End it with `attach` or `detach`. */
  reserve(id: string): void {
    const volume = this.volumes.get(id);
    if (!volume) throw notFound("Volume", id);
    if (volume.multiattach && ["in-use", "reserved"].includes(volume.status)) return;
    if (volume.status !== "available") {
      throw invalidVolume(
        `Volume ${id} status must be available or downloading to reserve, but the current status is ${volume.status}.`,
      );
    }
    this.volumes.update(id, { status: "reserved" });
  }

  /** Makes the volume `in-use` at once, reserved or not, and gives the id of Cinder's attachment record. */
  attach(id: string, serverId: string, device: string): string {
    if (this.volumes.get(id)?.status !== "reserved") this.reserve(id);
    const { attachments = [] } = this.volumes.get(id) ?? {};
    const attachment = { attachment_id: randomUUID(), server_id: serverId, device, attached_at: timestamp() };
    this.volumes.update(id, {
      status: "in-use",
      attachments: [...attachments, attachment],
    });
    return attachment.attachment_id;
  }

  /** Marks the volume `detaching`, or throws Cinder's 400. End it with `detach`. */
  beginDetach(id: string): void {
    if (this.volumes.get(id)?.status !== "in-use") {
      throw invalidVolume(
        "Unable to detach volume. Volume status must be 'in-use' and attach_status must be 'attached' to detach.",
      );
    }
    this.volumes.update(id, { status: "detaching" });
  }

  /** Ends a server's attachment or reservation at once. A volume that is gone is ignored. */
  detach(id: string, serverId: string): void {
    const volume = this.volumes.get(id);
    if (!volume) return;
    const attachments = volume.attachments.filter((each) => each.server_id !== serverId);
    this.volumes.update(id, { status: attachments.length > 0 ? "in-use" : "available", attachments });
  }

  /** Starts to delete a volume. Gives `false`, and leaves it, where its status, attachments or snapshots forbid that. */
  delete(id: string): boolean {
    const volume = this.volumes.get(id);
    if (!volume || !DELETABLE.includes(volume.status)) return false;
    if (volume.attachments.length > 0 || this.snapshots.first("volume_id", id)) return false;
    this.volumes.update(id, { status: "deleting" });
    this.store.later(() => this.volumes.delete(id));
    return true;
  }

  /** Takes a volume through transitional statuses, then sets `outcome`. A status set from elsewhere meanwhile ends that. */
  transition(id: string, [status, ...rest]: readonly string[], outcome: Partial<VolumeRow>): VolumeRow {
    if (status === undefined) return this.volumes.update(id, outcome);
    this.store.later(() => {
      if (this.volumes.get(id)?.status === status) this.transition(id, rest, outcome);
    });
    return this.volumes.update(id, { status });
  }

  #source({ snapshot_id, source_volid, backup_id }: NewVolume, caller: Caller): Content | undefined {
    const source =
      (snapshot_id && required("Snapshot", this.snapshots, snapshot_id, caller)) ||
      (source_volid && required("Volume", this.volumes, source_volid, caller)) ||
      (backup_id && required("Backup", this.backups, backup_id, caller));
    if (!source) return undefined;
    if (!["available", "in-use"].includes(source.status)) {
      throw invalidInput(`The source's status must be 'available', but it is '${source.status}'.`);
    }
    return source;
  }

  #imageMetadata(id: string, size: number, caller: Caller): Record<string, string> {
    const image = this.#images.find(id, caller);
    if (!image) throw badRequest("Invalid image identifier or unable to access requested image.");
    if (image.status !== "active") throw invalidInput(`Image ${id} is not active.`);
    const minDisk = Number(image.min_disk ?? 0);
    if (size < minDisk)
      throw invalidInput(`Volume size ${size}GB cannot be smaller than the image minDisk size ${minDisk}GB.`);
    return {
      image_id: id,
      image_name: String(image.name ?? ""),
      min_disk: String(minDisk),
      size: String(image.size ?? 0),
    };
  }
}
