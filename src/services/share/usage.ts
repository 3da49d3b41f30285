// Manila's quotas.
import * as v from "valibot";
import type { Cloud } from "../../cloud/cloud.ts";
import { anyObject, parseReply } from "../../cloud/rest/collection.ts";
import { apiVersion } from "../../kit/features.ts";
import { allowancesIn, amountOf, one } from "../../kit/usage.ts";
import type { QuotaSource, Usage, UsageOp, Use } from "../../schema/usage.ts";
import { textOf } from "../../schema/values.ts";
import { shares } from "./api.ts";

const quotaReply = v.object({ quota_set: anyObject });

/** 2.25 is the first to tell the usage, and 2.62 the first to show the limit of one share. */
export async function shareQuotaVersion(cloud: Cloud): Promise<string> {
  return (await apiVersion("share", "2.62").absence(cloud)) ? "2.25" : "2.62";
}

const source: QuotaSource = {
  service: "share",
  async read(cloud, project) {
    const path = ["quota-sets", project, "detail"];
    const microversion = await shareQuotaVersion(cloud);
    const { body } = await cloud.request({ service: "share", method: "GET", path, microversion });
    return allowancesIn(parseReply(quotaReply, body, "the share quota").quota_set);
  },
};

const gigabytes = { source, key: "gigabytes", unit: "GiB of shares" };
const oneShare = { source, key: "per_share_gigabytes", unit: "GiB in one share", isPerObject: true };
const snapshotGigabytes = { source, key: "snapshot_gigabytes", unit: "GiB of share snapshots" };

export const shareUsage: Usage[] = [
  one({ source, key: "shares", unit: "shares" }),
  {
    dependsOn: ["size"],
    count: ({ values }) => [gigabytes, oneShare].map((quota) => amountOf(quota, values.size, "its size")),
  },
];

async function snapshotSize({ cloud, values: { size, share_id } }: UsageOp): Promise<Use[]> {
  const share = size === undefined && textOf(share_id) ? await cloud.fetch(shares, String(share_id)) : undefined;
  return [amountOf(snapshotGigabytes, size ?? share?.size, "its size")];
}

export const snapshotUsage: Usage[] = [
  one({ source, key: "snapshots", unit: "share snapshots" }),
  { count: snapshotSize },
];

export const shareNetworkUsage: Usage[] = [one({ source, key: "share_networks", unit: "share networks" })];
