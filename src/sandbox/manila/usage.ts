// What a project uses of Manila's quotas, and the refusals when a request does not fit.
import { overLimit } from "../cinder/errors.ts";
import { type Amounts, ofProject, overruns, sum, type Usage } from "../core/usage.ts";
import type { ManilaState } from "./state.ts";

const SCOPES = "project/user or share type";

/** By the key of a quota: the name of Manila's exception, and its message. */
const REFUSALS: Record<string, (limit: number) => [string, string]> = {
  gigabytes: () => ["ShareSizeExceedsAvailableQuota", `Requested share exceeds allowed ${SCOPES} gigabytes quota.`],
  snapshot_gigabytes: () => [
    "SnapshotSizeExceedsAvailableQuota",
    `Requested snapshot exceeds allowed ${SCOPES} gigabytes quota.`,
  ],
  shares: (limit) => [
    "ShareLimitExceeded",
    `Maximum number of shares allowed (${limit}) either per ${SCOPES} quota is exceeded.`,
  ],
  snapshots: (limit) => [
    "SnapshotLimitExceeded",
    `Maximum number of snapshots allowed (${limit}) either per ${SCOPES} quota is exceeded.`,
  ],
  share_networks: (limit) => [
    "ShareNetworksLimitExceeded",
    `Maximum number of share-networks allowed (${limit}) exceeded.`,
  ],
};

export const shareUse = (size: number): Amounts => ({ shares: 1, gigabytes: size });
export const snapshotUse = (size: number): Amounts => ({ snapshots: 1, snapshot_gigabytes: size });

export function usageOf(db: ManilaState, project: string): Usage {
  const shares = ofProject(db.shares, project);
  const extending = shares.filter(({ status }) => status === "extending");
  return {
    inUse: sum([
      ...shares.map(({ size }) => shareUse(size)),
      ...ofProject(db.snapshots, project).map(({ size }) => snapshotUse(size)),
      { share_networks: ofProject(db.shareNetworks, project).length },
    ]),
    reserved: sum(extending.map(({ growth }) => ({ gigabytes: growth ?? 0 }))),
  };
}

export function requireRoom(db: ManilaState, project: string, wanted: Amounts): void {
  const [over] = overruns(db.quotas, project, wanted, () => usageOf(db, project));
  const words = over && REFUSALS[over.key]?.(over.limit);
  if (words) throw overLimit(...words);
}

export function requireAllowedSize({ quotas }: ManilaState, project: string, size: number): void {
  if (!quotas.isExceeded(project, "per_share_gigabytes", size)) return;
  const limit = quotas.limit(project, "per_share_gigabytes");
  throw overLimit(
    "ShareSizeExceedsLimit",
    `Requested share size ${size} is larger than maximum allowed limit ${limit}.`,
  );
}
