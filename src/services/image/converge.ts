// The kinds that need more than their definitions say. `npm run kinds` adds the others.
import { kind } from "../../kit/kind.ts";
import { eachOf } from "../../kit/list-filters.ts";
import { images, nameFilter } from "./api.ts";
import * as resources from "./index.ts";

export const image = kind(images, resources.image, {
  holdsData: true,
  concealed: ["image_source_url"],
  filters: { marked: ({ tag }) => ({ tag }), by: { name: eachOf("name", nameFilter) } },
});
