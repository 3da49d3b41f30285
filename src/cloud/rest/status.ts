import { CloudError } from "../errors.ts";
import type { RestClient } from "./client.ts";
import type { Collection, CollectionFacts, Row } from "./collection.ts";

export function statusOf({ status }: CollectionFacts, row: Row): string {
  return String(row[status?.key ?? "status"] ?? "unknown");
}

/** Whether the row is of a deleted object that the service still shows. */
export function isGone(collection: CollectionFacts, row: Row): boolean {
  return collection.status?.gone?.test(statusOf(collection, row)) ?? false;
}

/** The status of an object that is in the middle of a change; `undefined` if no change is under way. */
export function pendingStatus(collection: CollectionFacts, row: Row): string | undefined {
  const { pending, taskKey } = collection.status ?? {};
  const status = statusOf(collection, row);
  const task = taskKey === undefined ? undefined : row[taskKey];
  return pending?.test(status) ? status : typeof task === "string" ? task : undefined;
}

/** Whether an object is gone, or its status says that it is being deleted. */
export function isGoing(collection: CollectionFacts, row: Row | undefined): boolean {
  return !row || isGone(collection, row) || /delet/i.test(pendingStatus(collection, row) ?? "");
}

/** What to tell the user about an object in an error status; `undefined` for a healthy one. */
export function failureOf<R extends Row>(collection: Collection<R>, row: R): string | undefined {
  const status = statusOf(collection, row);
  if (!collection.status?.failed.test(status)) return undefined;
  const fault = collection.fault?.(row);
  return `The ${collection.name} ${row.id} is in status ${status}${fault ? `: ${fault}` : "."}`;
}

/**
 * Waits for one of some statuses, or for a condition. An error status fails at once; any other counts as transitional.
 */
export async function waitFor<R extends Row>(
  cloud: RestClient,
  collection: Collection<R>,
  id: string,
  goal: readonly string[] | ((row: R) => boolean),
): Promise<R> {
  const reached = typeof goal === "function" ? goal : (row: R): boolean => goal.includes(statusOf(collection, row));
  const wish = typeof goal === "function" ? "settle" : `become ${goal.join(" or ")}`;
  let status: string | undefined;
  const judge = (row: R | undefined): R | undefined => {
    if (!row) throw new CloudError(`The ${collection.name} ${id} disappeared while it was expected to ${wish}.`);
    if (reached(row)) return row;
    status = statusOf(collection, row);
    const failure = failureOf(collection, row);
    if (failure) throw new CloudError(`${failure} (request ${cloud.lastRequestId ?? "without an id"})`);
    return undefined;
  };
  const seen = cloud.seen(collection, id);
  const describe = (): string => `the ${collection.name} ${id} to ${wish}; its status is ${status}`;
  return (seen && judge(seen)) ?? cloud.watch(collection, id, describe, judge);
}

/** The object once it is no longer busy, whatever its status is then; `undefined` if it is gone. */
export async function waitWhile<R extends Row>(
  cloud: RestClient,
  collection: Collection<R>,
  id: string,
  isBusy: (status: string) => boolean,
): Promise<R | undefined> {
  let row: R | undefined;
  const describe = (): string =>
    `the ${collection.name} ${id} to settle; its status is ${row && statusOf(collection, row)}`;
  await cloud.deadline.until(describe, async () => {
    row = await cloud.fetch(collection, id);
    return !row || !isBusy(statusOf(collection, row)) || undefined;
  });
  return row;
}
