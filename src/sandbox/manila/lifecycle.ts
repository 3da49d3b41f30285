import { randomUUID } from "node:crypto";
import { badRequest } from "../cinder/errors.ts";
import { newOwned } from "../cinder/rows.ts";
import { required } from "../cinder/state.ts";
import { ApiError } from "../core/errors.ts";
import type { Call } from "./call.ts";
import { provideServer } from "./share-servers.ts";
import type { Share } from "./state.ts";

const SERVERLESS_ADDRESSES = ["10.0.0.10", "10.0.0.20"];

export const findShare = ({ db, caller }: Call, id: string): Share => required("Share", db.shares, id, caller);

/** Anyone may read a public share. */
export function visibleShare(call: Call): Share {
  const share = call.db.shares.get(call.id);
  return share?.is_public ? share : findShare(call, call.id);
}

export function requireStatus({ id, status }: Share, allowed: readonly string[]): void {
  if (allowed.includes(status)) return;
  throw badRequest(`Invalid share: Share ${id} status must be one of ${allowed.join(", ")}, but it is ${status}.`);
}

/** Gives a share a transitional status. A status set from elsewhere meanwhile stays. */
export function transition({ db }: Call, id: string, status: string, outcome: () => Partial<Share>): Share {
  db.store.later(() => {
    if (db.shares.get(id)?.status === status) db.shares.update(id, { status: "available", ...outcome() });
  });
  return db.shares.update(id, { status });
}

/** Returns the fields that a new share gets once it is built, or the error status if that fails. */
export function provision(call: Call, share: Share): Partial<Share> {
  const { id, share_network_id } = share;
  const availability_zone = share.availability_zone || (call.db.zones[0]?.name ?? null);
  try {
    const shareNetwork = call.db.shareNetworks.get(share_network_id ?? "");
    const { addresses = SERVERLESS_ADDRESSES, share_server_id = null } = shareNetwork
      ? provideServer(call, shareNetwork)
      : {};
    const export_locations = addresses.map((address, index) => ({
      id: randomUUID(),
      path: `${address}:/shares/share_${id.replaceAll("-", "_")}`,
      preferred: index === 0,
    }));
    return { availability_zone, share_server_id, export_locations };
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    const user_message =
      "create: Could not find an existing share server or allocate one on the share network provided.";
    call.db.messages.insert({ ...newOwned(call.caller, {}), resource_id: id, user_message });
    return { status: "error", availability_zone };
  }
}
