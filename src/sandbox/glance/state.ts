import type { Json } from "../core/json.ts";
import type { BaseCall } from "../core/router.ts";
import type { Caller, Region } from "../core/service.ts";
import type { Store } from "../core/store.ts";
import type { Table } from "../core/table.ts";
import { now } from "../core/time.ts";
import { refusal } from "./errors.ts";

/** Any further key is a property. */
export interface Image extends Json {
  id: string;
  name: string | null;
  status: string;
  visibility: string;
  owner: string;
  protected: boolean;
  os_hidden: boolean;
  disk_format: string | null;
  container_format: string | null;
  min_disk: number;
  min_ram: number;
  size: number | null;
  virtual_size: number | null;
  tags: string[];
}

export function blankImage(id: string, owner: string): Image {
  return {
    id,
    owner,
    name: null,
    status: "queued",
    visibility: "shared",
    protected: false,
    os_hidden: false,
    disk_format: null,
    container_format: null,
    min_disk: 0,
    min_ram: 0,
    size: null,
    virtual_size: null,
    checksum: null,
    os_hash_algo: null,
    os_hash_value: null,
    tags: [],
    created_at: now(),
    updated_at: now(),
    self: `/v2/images/${id}`,
    file: `/v2/images/${id}/file`,
    schema: "/v2/schemas/image",
  };
}

export class GlanceState {
  readonly store: Store;
  readonly images: Table<Image>;
  /** The id of a deleted image can never be used again. */
  readonly deletedIds: Map<string, true>;
  /** The latest import of each image. */
  readonly tasks: Map<string, Json>;

  constructor({ store }: Region) {
    this.store = store;
    this.deletedIds = store.map("deleted_images");
    this.tasks = store.map("image_tasks");
    this.images = store.table<Image>("images", {});
  }

  /** The image, in any status, if the caller may see it. */
  find(id: string, caller: Caller): Image | undefined {
    const image = this.images.get(id);
    const open = image?.visibility === "public" || image?.visibility === "community";
    return open || caller.admin || image?.owner === caller.projectId ? image : undefined;
  }

  require(id: string, caller: Caller): Image {
    const image = this.find(id, caller);
    if (!image) throw refusal(404, `No image found with ID ${id}`);
    return image;
  }

  /** The image, for a caller who wants to change it. */
  owned(id: string, caller: Caller): Image {
    const image = this.require(id, caller);
    if (caller.admin || image.owner === caller.projectId) return image;
    throw refusal(403, "You are not authorized to complete modify_image action.");
  }

  /** Does nothing to an image that was deleted meanwhile. */
  change(id: string, values: Partial<Image>): void {
    if (this.images.get(id)) this.images.update(id, { ...values, updated_at: now() });
  }
}

export type Call = BaseCall & { db: GlanceState };
