import { type Lookup, type Rule, restRule } from "../adopt-relations.ts";
import { shareAccess } from "./access.ts";
import { shareNetworks, shares } from "./api.ts";
import { shareLookup, shareNetworkLookup } from "./lookups.ts";
import { share } from "./share.ts";
import { shareNetwork } from "./share-network.ts";

const file = "shares";

export const shareRules: Rule[] = [
  restRule(shareNetwork, { file }),
  restRule(share, { file, cloudDefaults: { availability_zone: ["nova"] } }),
  restRule(shareAccess, {
    name: "share access",
    file,
    describe: ({ access_to }) => ({
      label: access_to,
      skip: /^\*+$/.test(access_to) && "another user has locked it from view",
    }),
  }),
];

export const shareLookups: Lookup[] = [
  { collection: shares, dataSource: shareLookup },
  { collection: shareNetworks, dataSource: shareNetworkLookup },
];
