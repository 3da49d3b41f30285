import { randomUUID } from "node:crypto";
import { Quotas } from "../core/quotas.ts";
import type { Caller, Region } from "../core/service.ts";
import { stableUuid } from "../core/stable-uuid.ts";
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
import { requireVolumeQuota } from "./usage.ts";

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
  readonly quotas: Quotas;
  readonly volumes: Table<VolumeRow, "server_id">;
  readonly snapshots: Table<SnapshotRow, "volume_id">;
  readonly backups: Table<CopyRow>;
  readonly types: Table<TypeRow, "name">;
  /** The first is the default. */
  readonly zones: readonly string[];
  readonly defaultType: string;
  readonly #images: Images;

  constructor(region: Region, images: Images) {
    const { store, seed } = region;
    this.store = store;
    this.quotas = new Quotas(region, "volume");
    this.#images = images;
    this.volumes = store.table("volumes", {
      server_id: (row: VolumeRow) => row.attachments.map((each) => each.server_id),
    });
    this.snapshots = store.table("snapshots", { volume_id: (row: SnapshotRow) => [row.volume_id] });
    this.backups = store.table<CopyRow>("backups", {});
    this.types = store.table("volume_types", { name: (row: TypeRow) => [row.name] });
    this.zones = seed.availability_zones.map(({ name }) => name);
    this.defaultType = seed.volume_types[0]?.name ?? "";
    for (const { name } of seed.volume_types) {
      const description = name === "__DEFAULT__" ? "Default Volume Type" : null;
      this.types.insert({ id: stableUuid(`volume type ${name}`), name, description, is_public: true, extra_specs: {} });
    }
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
    const zone = this.#zone(request);
    const type = this.type(request.volume_type || source?.volume_type_id || this.defaultType);
    if (request.volume_type && !type.is_public && !caller.admin)
      throw notFound("Volume type with name", request.volume_type);
    const image = request.imageRef
      ? this.#imageMetadata(request.imageRef, size, caller)
      : source?.volume_image_metadata;
    const metadata = { ...request.metadata, ...(request.backup_id && { src_backup_id: request.backup_id }) };
    const volume: VolumeRow = {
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
    };
    requireVolumeQuota(this, volume);
    return this.volumes.insert(volume);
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

  /** Makes the volume `in-use`, unless another server is letting go of it, and gives the id of Cinder's attachment record. */
  attach(id: string, serverId: string, device: string): string {
    const { attachments = [], status } = this.volumes.get(id) ?? {};
    const attachment = { attachment_id: randomUUID(), server_id: serverId, device, attached_at: timestamp() };
    this.volumes.update(id, {
      status: status === "detaching" ? status : "in-use",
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
    if (status === undefined) {
      // A volume's snapshots follow it to a new type.
      const { volume_type_id } = outcome;
      if (volume_type_id) {
        for (const snapshot of this.snapshots.by("volume_id", id))
          this.snapshots.update(snapshot.id, { volume_type_id });
      }
      return this.volumes.update(id, outcome);
    }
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

  /** A clone, and a volume from a snapshot, stay in the zone of their source. */
  #zone({ availability_zone, snapshot_id, source_volid }: NewVolume): string {
    const origin = this.volumes.get(this.snapshots.get(snapshot_id ?? "")?.volume_id ?? source_volid ?? "");
    const zone = availability_zone || origin?.availability_zone || this.zones[0] || "";
    if (!this.zones.includes(zone)) throw badRequest(`Availability zone '${zone}' is invalid.`);
    if (origin && origin.availability_zone !== zone) {
      const source = snapshot_id ? "snapshot" : "source volume";
      throw invalidInput(`Volume must be in the same availability zone as the ${source}`);
    }
    return zone;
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
