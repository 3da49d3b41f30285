import { adminRules, gigabytes, type Lookup, type Rule, ruleFor } from "../adopt-relations.ts";
import { shareAccess } from "./access.ts";
import { shareNetworks, shares } from "./api.ts";
import * as manila from "./index.ts";
import { shareLookup, shareNetworkLookup } from "./lookups.ts";
import { share } from "./share.ts";
import { shareNetwork } from "./share-network.ts";

const file = "shares";

export const shareRules: Rule[] = [
  ruleFor(manila.securityService, { file }),
  ruleFor(shareNetwork, { file }),
  ruleFor(share, { file, bytes: gigabytes, cloudDefaults: { availability_zone: ["nova"] } }),
  ruleFor(shareAccess, {
    name: "share access",
    file,
    describe: ({ access_to }) => ({
      label: access_to,
      skip: /^\*+$/.test(access_to) && "another user has locked it from view",
    }),
  }),
  ruleFor(manila.shareSnapshot, { file, bytes: gigabytes, describe: (row) => ({ parent: row.share_id }) }),
];

export const shareAdminRules = adminRules("share_types", manila.shareType, manila.shareTypeAccess);

export const shareLookups: Lookup[] = [
  { collection: shares, dataSource: shareLookup },
  { collection: shareNetworks, dataSource: shareNetworkLookup },
];
