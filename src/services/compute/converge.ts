// The kinds that need more than their definitions say. `npm run kinds` adds the others.
import { kind } from "../../kit/kind.ts";
import { anyOf } from "../../kit/list-filters.ts";
import { ports } from "../network/api.ts";
import { serverGroups, servers } from "./api.ts";
import * as resources from "./index.ts";
import { keypairs } from "./key-pair-api.ts";
import { keepDeletionFlags, keepUndeclaredNics } from "./server/before-compare.ts";
import { dataVolumes, replaceable } from "./server/replacement.ts";
import { byNames } from "./server/search.ts";

export const keyPair = kind(keypairs, resources.keypair, {
  unique: true,
  namedPerUser: { user: "user_id", content: "fingerprint" },
});
export const serverGroup = kind(serverGroups, resources.serverGroup, { unique: false });
export const server = kind(servers, resources.instance, {
  concealed: ["user_data", "personality"],
  beforeCompare: {
    block_device: keepDeletionFlags,
    network: keepUndeclaredNics,
    // A rebuild would erase every server's disk at once, and keep its old user data. A roll takes its place.
    rebuild_on_image_change: () => ({ declared: false }),
  },
  filters: { by: { name: byNames } },
  dataVolumes,
  replaceable,
});
export const volumeAttachment = kind({ name: "volume attachment" }, resources.volumeAttach, {
  parents: ["instance_id", "volume_id"],
  exclusiveBy: "volume_id",
  filters: { collection: servers.name, by: { instance_id: "id" } },
});
export const interfaceAttachment = kind({ name: "interface attachment" }, resources.interfaceAttach, {
  exclusiveBy: "port_id",
  filters: { collection: ports.name, by: { instance_id: anyOf("device_id") } },
});
// Its metadata steers the scheduler.
export const hostAggregate = kind({ name: "host aggregate" }, resources.aggregate, { mark: undefined, unique: true });
