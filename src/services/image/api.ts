import * as v from "valibot";
import { tokenAmong } from "../../cloud/recovery/token.ts";
import type { Collection } from "../../cloud/rest/collection.ts";
import { childOf } from "../../cloud/rest/collection.ts";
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
  ownerKeys: ["owner"],
  bulk: { projectFilter: "owner" },
  status: { key: "status", failed: /^killed$/, gone: /^deleted$/ },
  recovery: {
    choosesId: true,
    token: {
      key: "tags",
      add: tokenAmong("tags").add,
      remove: (token) => ({ method: "DELETE", below: ["tags", token] }),
    },
    unique: true,
  },
};

/** The value of a list's `name` filter. Glance takes what precedes a colon for an operator. */
export function nameFilter(name: string): string {
  return name.includes(":") ? `eq:${name}` : name;
}

/** The projects that an image is shared with. A member is shown only itself. */
export const imageMembers = childOf(images, "image_id", {
  name: "image member",
  service: "image",
  path: ["members"],
  listEnvelope: "members",
  shape: row({}),
  idKey: "member_id",
  recovery: { key: ["member_id"], unique: true },
});
