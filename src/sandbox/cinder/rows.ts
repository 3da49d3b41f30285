import { randomUUID } from "node:crypto";
import type { Caller } from "../core/service.ts";
import type { Amounts } from "../core/usage.ts";

export type Metadata = Readonly<Record<string, string>>;

export interface Owned {
  readonly id: string;
  readonly project_id: string;
  readonly user_id: string;
  readonly name: string | null;
  readonly description: string | null;
  readonly status: string;
  readonly metadata: Metadata;
  readonly created_at: string;
}

interface Attachment {
  readonly attachment_id: string;
  readonly server_id: string;
  readonly device: string;
  readonly attached_at: string;
}

/** The fields that clones, snapshots and backups inherit from a volume. */
export interface Content {
  readonly size: number;
  readonly volume_type_id: string;
  readonly volume_image_metadata: Metadata | undefined;
}

export interface VolumeRow extends Owned, Content {
  readonly availability_zone: string;
  readonly snapshot_id: string | null;
  readonly source_volid: string | null;
  readonly bootable: boolean;
  readonly multiattach: boolean;
  readonly attachments: readonly Attachment[];
  /** The quota that an extension or a retype holds while it runs. */
  readonly reserved?: Amounts | null;
}

/** A snapshot or a backup. */
export interface CopyRow extends Owned, Content {
  readonly volume_id: string;
}

export interface SnapshotRow extends CopyRow {
  readonly updated_at: string | null;
}

export interface TypeRow {
  readonly id: string;
  readonly name: string;
  readonly description: string | null;
  readonly is_public: boolean;
  readonly extra_specs: Metadata;
}

export interface Labels {
  name?: string | null;
  description?: string | null;
  metadata?: Metadata | null;
}

export const timestamp = (): string => new Date().toISOString().replace("Z", "000");

export function newOwned(caller: Caller, { name = null, description = null, metadata }: Labels): Owned {
  const owner = { project_id: caller.projectId, user_id: caller.userId };
  return {
    id: randomUUID(),
    ...owner,
    name,
    description,
    status: "creating",
    metadata: metadata ?? {},
    created_at: timestamp(),
  };
}

export const isMultiattach = (type: TypeRow): boolean => type.extra_specs.multiattach === "<is> True";
