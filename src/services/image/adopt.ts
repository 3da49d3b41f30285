import type { Lookup } from "../adopt-relations.ts";
import { type Rule, ruleFor } from "../adopt-relations.ts";
import { images } from "./api.ts";
import { image, imageAccess, imageAccessAccept } from "./index.ts";
import { imageLookup } from "./lookups.ts";

export const imageLookups: Lookup[] = [
  {
    collection: images,
    dataSource: imageLookup,
    // An image is looked up by name, and operators publish new images under old names.
    ignoreChanges: "A newer image of the same name must not replace the disk.",
  },
];

const file = "images";

export const imageRules: Rule[] = [
  ruleFor(image, {
    file,
    bytes: ({ size }) => size,
    omit: ["image_id"],
    note: "An image's data is not written. Add local_file_path or image_source_url before you replace an image.",
  }),
  ruleFor(imageAccess, {
    file,
    omit: ["status"],
    describe: (_row, _relations, { image_id }) => ({ parent: image_id }),
  }),
  ruleFor(imageAccessAccept, {
    file,
    omit: ["member_id"],
    isEmpty: ({ status }) => status === "pending",
  }),
];
