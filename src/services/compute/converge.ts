// Every export is a kind that a stack can declare.
import { kind } from "../../kit/kind.ts";
import { serverGroups, servers } from "./api.ts";
import * as resources from "./index.ts";
import { keypairs } from "./key-pair-api.ts";
import { keepDeletionFlags, keepUndeclaredNics } from "./server/before-compare.ts";

export const keyPair = kind(keypairs, resources.keypair, {
  unique: true,
  namedPerUser: { user: "user_id", content: "fingerprint" },
});
export const serverGroup = kind(serverGroups, resources.serverGroup);
export const server = kind(servers, resources.instance, {
  concealed: ["user_data", "personality"],
  beforeCompare: { block_device: keepDeletionFlags, network: keepUndeclaredNics },
});
export const volumeAttachment = kind({ name: "volume attachment" }, resources.volumeAttach, {
  parents: ["instance_id", "volume_id"],
});
