// A service can accept a write and then give it up in the background, as Nova does when a guest will not let go of a
// disk. Nothing says so: the object just comes to rest as it was.
// 1. Send the write, and poll.
// 2. If the object shows no sign of work for a while and the write has no effect, send it again.
// 3. After the last try, fail with what the service can tell.
import { ApiError, CloudError, unlessFailed } from "../errors.ts";
import type { RestClient } from "./client.ts";
import type { Collection, Row } from "./collection.ts";
import { failureOf, isGoing, isGone, pendingStatus, statusOf } from "./status.ts";

/** A replica may show the object as it was before the write for this long. */
const IDLE_MS = 10_000;
/** How long a write may take where the service shows no sign of working on it. */
const UNKNOWN_MS = 100_000;

export type Progress = "done" | "working" | "idle" | "unknown";

/** Gives whether the write took effect, or `undefined` while that is open. */
type Judge = (progress: Progress) => boolean | undefined;

interface BackgroundWrite {
  send(): Promise<unknown>;
  /** Polls until `judge` gives a verdict. */
  wait(judge: Judge): Promise<boolean>;
  /** What to tell the user once every try was given up. */
  failure(): Promise<string>;
  readonly tries?: number;
}

export async function untilCarriedOut(cloud: RestClient, write: BackgroundWrite): Promise<void> {
  const { tries = 2 } = write;
  for (let sent = 1; sent <= tries; sent++) {
    await write.send();
    let idleSince: number | undefined;
    const judge: Judge = (progress) => {
      if (progress === "done") return true;
      idleSince = progress === "working" ? undefined : (idleSince ?? performance.now());
      const limitMs = cloud.connection.scaled(progress === "idle" ? IDLE_MS : UNKNOWN_MS);
      return idleSince !== undefined && performance.now() - idleSince > limitMs ? false : undefined;
    };
    if (await write.wait(judge)) return;
  }
  throw new CloudError(await write.failure());
}

interface DeleteOptions {
  /** The delete, where it is more than a plain one. */
  send?(): Promise<unknown>;
  /** The service's own account of what went wrong, as a sentence. */
  reason?(): Promise<string | undefined>;
}

/** Deletes an object, and waits until it is gone. */
export function deleteAndWait<R extends Row>(
  cloud: RestClient,
  collection: Collection<R>,
  id: string,
  { send = () => cloud.delete(collection, id), reason }: DeleteOptions = {},
): Promise<void> {
  let last: R | undefined;
  const status = (): string | undefined => last && statusOf(collection, last);
  const progressOf = (row: R | undefined): Progress => {
    if (!row || isGone(collection, row)) return "done";
    last = row;
    if (collection.status?.deleteFailed?.test(statusOf(collection, row))) {
      throw new CloudError(`The delete failed. ${failureOf(collection, row)}`);
    }
    // Without a pending status there is no telling a slow delete from a dropped one.
    const isWorking = !collection.status?.pending || pendingStatus(collection, row) || /delet/i.test(status() ?? "");
    return isWorking ? "working" : "idle";
  };
  const goal = (): string => `the ${collection.name} ${id} to be deleted; its status is ${status()}`;
  // Some services refuse to delete what is being deleted.
  const unlessUnderWay = async (error: unknown): Promise<void> => {
    if (!(error instanceof ApiError && [400, 403, 409].includes(error.status))) throw error;
    const row = await cloud.fetch(collection, id).catch(() => Promise.reject(error));
    if (!isGoing(collection, row)) throw error;
  };
  return untilCarriedOut(cloud, {
    send: () => send().catch(unlessUnderWay),
    wait: (judge) => cloud.watch(collection, id, goal, (row) => judge(progressOf(row))),
    async failure() {
      const state = (last && failureOf(collection, last)) ?? `The ${collection.name} ${id} is in status ${status()}.`;
      const told = reason && (await unlessFailed(reason()));
      return ["The delete was accepted twice, and given up each time.", state, told].filter(Boolean).join(" ");
    },
  });
}
