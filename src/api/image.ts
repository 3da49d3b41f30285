import * as v from "valibot";
import type { Collection } from "../cloud/collection.ts";
import { maybeNumber, maybeText, row, texts } from "./shapes.ts";

const imageShape = row({
  name: maybeText,
  status: v.string(),
  tags: v.nullish(texts, []),
  size: maybeNumber,
  checksum: maybeText,
  created_at: maybeText,
});
export type Image = v.InferOutput<typeof imageShape>;

/** An image's properties are further keys of its row. An update is a JSON patch, so `cloud.update` does not serve. */
export const images: Collection<Image, "image"> = {
  name: "image",
  service: "image",
  path: ["images"],
  listEnvelope: "images",
  shape: imageShape,
};

/** The value of a list's `name` filter. Glance takes what precedes a colon for an operator. */
export function nameFilter(name: string): string {
  return name.includes(":") ? `eq:${name}` : name;
}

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
