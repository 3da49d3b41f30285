// The kinds that need more than their definitions say. `npm run kinds` adds the others.
import { kind } from "../../kit/kind.ts";
import { eachOf } from "../../kit/list-filters.ts";
import { shareNetworks, shares } from "./api.ts";
import * as resources from "./index.ts";

const filters = { by: { name: eachOf("name") } };

export const share = kind(shares, resources.share, { holdsData: true, filters });
export const shareSnapshot = kind({ name: "share snapshot" }, resources.shareSnapshot, { holdsData: true, filters });
export const shareNetwork = kind(shareNetworks, resources.shareNetwork, { releasesLate: true, filters });
