import * as v from "valibot";
import { unlessGone } from "../../cloud/cloud.ts";
import { tokenAmong } from "../../cloud/recovery/token.ts";
import type { Collection } from "../../cloud/rest/collection.ts";
import { maybeNumber, maybeText, row, texts } from "../../cloud/rest/shapes.ts";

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
  recovery: {
    choosesId: true,
    token: {
      key: "tags",
      add: tokenAmong("tags").add,
      remove: (cloud, { id, token }): Promise<unknown> =>
        unlessGone(cloud.call(images, [id, "tags", token], { method: "DELETE" })),
    },
    unique: true,
  },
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
    recovery: { parentId: imageId, key: ["member_id"], unique: true },
  };
}
