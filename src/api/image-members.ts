import type { Collection } from "../cloud/collection.ts";
import { row } from "./shapes.ts";

/** The projects that an image is shared with. A member is shown only itself. */
export function imageMembers(imageId: string): Collection {
  return {
    name: "image member",
    service: "image",
    path: ["images", imageId, "members"],
    listEnvelope: "members",
    shape: row({}),
    idKey: "member_id",
  };
}
