// Nova's quotas.
import { unwrap } from "../../cloud/rest/collection.ts";
import { allowancesIn } from "../../kit/usage.ts";
import { NEW_PARENT, type Quota, type QuotaSource } from "../../schema/usage.ts";
import { computeQuotas } from "./admin-api.ts";
import { serverGroups } from "./api.ts";
import { listPairs } from "./key-pair-api.ts";

const source: QuotaSource = {
  service: "compute",
  read: async (cloud, project) =>
    allowancesIn(unwrap(computeQuotas, (await cloud.call(computeQuotas, [project, "detail"])).body)),
};

export const quotas = {
  instances: { source, key: "instances", unit: "servers" },
  cores: { source, key: "cores", unit: "cores" },
  ram: { source, key: "ram", unit: "MiB of RAM" },
  metadata: { source, key: "metadata_items", unit: "metadata keys on one server", isPerObject: true },
  serverGroups: { source, key: "server_groups", unit: "server groups" },
  // Nova reports 0 in use for these two.
  keyPairs: {
    source,
    key: "key_pairs",
    unit: "key pairs",
    count: async (cloud) => (await listPairs(cloud, undefined)).length,
  },
  groupMembers: {
    source,
    key: "server_group_members",
    unit: "servers in one group",
    count: async (cloud, _project, group = NEW_PARENT) =>
      group === NEW_PARENT ? 0 : (await cloud.require(serverGroups, group)).members.length,
  },
} satisfies Record<string, Quota>;
