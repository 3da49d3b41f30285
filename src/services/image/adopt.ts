import type { Lookup } from "../adopt-relations.ts";
import { images } from "./api.ts";
import { imageLookup } from "./lookups.ts";

export const imageLookups: Lookup[] = [
  {
    collection: images,
    dataSource: imageLookup,
    // An image is looked up by name, and operators publish new images under old names.
    ignoreChanges: "A newer image of the same name must not replace the disk.",
  },
];
