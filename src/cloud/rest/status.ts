import type { Cloud } from "../cloud.ts";
import { CloudError } from "../errors.ts";
import type { Collection, Row } from "./collection.ts";

/** Octavia's `status` is only an alias on some objects, and absent on the rest. */
function statusOf(row: Row): string {
  return String(row.provisioning_status ?? row.status ?? "unknown");
}

const isErrorStatus = (status: string): boolean => /^error|_error$|^killed$/i.test(status);

const PENDING =
  /^(PENDING_.*|(RE)?BUILD|(REVERT_)?RESIZE|creating|downloading|restoring-backup|attaching|detaching|extending|retyping|deleting)$/;

/** The status of an object that is in the middle of a change; `undefined` for one at rest. */
export function pendingStatus(row: Row): string | undefined {
  const status = statusOf(row);
  const task = row["OS-EXT-STS:task_state"];
  return PENDING.test(status) ? status : typeof task === "string" ? task : undefined;
}

/** What to tell the user about an object in an error status; `undefined` for a healthy one. */
export function failureOf<R extends Row>(collection: Collection<R>, row: R): string | undefined {
  const status = statusOf(row);
  if (!isErrorStatus(status)) return undefined;
  const fault = collection.fault?.(row);
  return `The ${collection.name} ${row.id} is in status ${status}${fault ? `: ${fault}` : "."}`;
}

/** Waits for one of some statuses, or for a condition. An error status fails at once; any other is taken as passing. */
export async function waitFor<R extends Row>(
  cloud: Cloud,
  collection: Collection<R>,
  id: string,
  goal: readonly string[] | ((row: R) => boolean),
): Promise<R> {
  const reached = typeof goal === "function" ? goal : (row: R): boolean => goal.includes(statusOf(row));
  const wish = typeof goal === "function" ? "settle" : `become ${goal.join(" or ")}`;
  let status: string | undefined;
  const judge = (row: R | undefined): R | undefined => {
    if (!row) throw new CloudError(`The ${collection.name} ${id} disappeared while it was expected to ${wish}.`);
    if (reached(row)) return row;
    status = statusOf(row);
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
  cloud: Cloud,
  collection: Collection<R>,
  id: string,
  isBusy: (status: string) => boolean,
): Promise<R | undefined> {
  let row: R | undefined;
  const describe = (): string => `the ${collection.name} ${id} to settle; its status is ${row && statusOf(row)}`;
  await cloud.deadline.until(describe, async () => {
    row = await cloud.fetch(collection, id);
    return !row || !isBusy(statusOf(row)) || undefined;
  });
  return row;
}

/** Waits until a deleted object is gone. It may keep any status meanwhile, except one that says the delete failed. */
export async function waitUntilGone<R extends Row>(cloud: Cloud, collection: Collection<R>, id: string): Promise<void> {
  let status: string | undefined;
  const describe = (): string => `the ${collection.name} ${id} to be deleted; its status is ${status}`;
  await cloud.watch(collection, id, describe, (row) => {
    if (!row) return true;
    status = statusOf(row);
    if (status === "error_deleting") throw new CloudError(failureOf(collection, row));
    return /^(soft_)?deleted$/i.test(status) || undefined;
  });
}
