import type { Cloud } from "../../cloud/cloud.ts";
import type { ApiReply } from "../../cloud/connection.ts";
import { ApiError, CloudError } from "../../cloud/errors.ts";
import type { Body } from "../../cloud/rest/collection.ts";
import { waitWhile } from "../../cloud/rest/status.ts";
import { type Share, shareMessages, shares } from "./api.ts";

/** Statuses that Manila does not leave by itself. */
const FINAL = /^(available|inactive|unmanaged|awaiting_transfer|deferred_deleting)$|error/;

/** The share once Manila has stopped working on it, or `undefined` if it is gone by then. */
export function restingShare(cloud: Cloud, id: string): Promise<Share | undefined> {
  return waitWhile(cloud, shares, id, (status) => !FINAL.test(status));
}

export function actOnShare(
  cloud: Cloud,
  id: string,
  body: Body,
  microversion = shares.microversion,
): Promise<ApiReply> {
  return cloud.call(shares, [id, "action"], { method: "POST", body, microversion });
}

/** A failed object does not say why. Manila keeps that in a message, which is added to the failure of `work`. */
export async function explained<T>(cloud: Cloud, id: string, work: () => Promise<T>, what = "share"): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof CloudError) || error instanceof ApiError) throw error;
    const messages = await cloud.list(shareMessages, { resource_id: id }).catch(() => []);
    const [latest] = messages
      .filter((message) => message.resource_id === id)
      .sort((a, b) => b.created_at.localeCompare(a.created_at));
    if (latest)
      error.message += `\nManila's latest message about the ${what} (${latest.created_at}): ${latest.user_message}`;
    throw error;
  }
}
