// Magnum answers a write before its conductor has begun, and until then shows the result of the previous one.
// 1. Wait until the object is at rest, since the conductor drops what arrives before that.
// 2. Send the write, and wait until it shows, or until a failure shows that was not there before.
// 3. Wait for the object to come to rest again.
import type { Cloud } from "../../cloud/cloud.ts";
import { CloudError } from "../../cloud/errors.ts";
import { deleteAndWait, type Progress, untilCarriedOut } from "../../cloud/rest/background.ts";
import { type Collection, type Row, under } from "../../cloud/rest/collection.ts";
import { failureOf, pendingStatus, waitFor, waitWhile } from "../../cloud/rest/status.ts";
import { clusters, nodeGroups, versionForCount } from "./api.ts";

const mark = ({ status, status_reason, updated_at }: Row): string =>
  JSON.stringify([status, status_reason, updated_at]);

export async function awaitResult(cloud: Cloud, collection: Collection, id: string): Promise<void> {
  cloud.forgetSeen();
  const hasEnded = (row: Row): boolean => !pendingStatus(collection, row) && !failureOf(collection, row);
  const { status, status_reason } = await waitFor(cloud, collection, id, hasEnded);
  if (status === "ROLLBACK_COMPLETE")
    throw new CloudError(`The ${collection.name} ${id} was rolled back: ${status_reason}`);
}

interface Work {
  /** What messages call it, such as "resize". */
  readonly name: string;
  /** It must be safe to repeat while it does not show. */
  send(): Promise<unknown>;
  shows(row: Row): boolean;
}

export async function carryOut(
  cloud: Cloud,
  collection: Collection,
  id: string,
  { name, send, shows }: Work,
): Promise<void> {
  const before = await waitWhile(cloud, collection, id, (status) => status.endsWith("_IN_PROGRESS"));
  if (!before) throw new CloudError(`The ${collection.name} ${id} is gone.`);
  if (shows(before) && !failureOf(collection, before)) return;
  const progressOf = (row: Row | undefined): Progress => {
    if (!row) return "done";
    const isNews = mark(row) !== mark(before);
    if (failureOf(collection, row)) return isNews ? "done" : "unknown";
    return shows(row) ? "done" : pendingStatus(collection, row) ? "working" : "unknown";
  };
  await untilCarriedOut(cloud, {
    send,
    wait: (judge) => cloud.watch(collection, id, `the ${name} to begin`, (row) => judge(progressOf(row))),
    failure: async () =>
      `Magnum accepted the ${name} of the ${collection.name} ${id} twice, and did not begin it. It was in status ${before.status}.`,
  });
  await awaitResult(cloud, collection, id);
}

export async function resize(cloud: Cloud, clusterId: string, groupId: string, count: number): Promise<void> {
  const body = { node_count: count, nodegroup: groupId };
  const options = { method: "POST", body, microversion: versionForCount(count) ?? "1.9", repeatable: true } as const;
  await carryOut(cloud, under(nodeGroups, clusterId), groupId, {
    name: "resize",
    send: () => cloud.call(clusters, [clusterId, "actions", "resize"], options),
    shows: (group) => group.node_count === count,
  });
}

/** An earlier DELETE_FAILED is not this delete's result. */
export async function remove(cloud: Cloud, collection: Collection, id: string): Promise<void> {
  const before = await cloud.fetch(collection, id);
  if (!before) return;
  const send = async (): Promise<void> => {
    await cloud.delete(collection, id);
    if (before.status !== "DELETE_FAILED") return;
    await cloud.watch(collection, id, "the delete to begin", (row) => !row || mark(row) !== mark(before) || undefined);
  };
  await deleteAndWait(cloud, collection, id, { send });
}
