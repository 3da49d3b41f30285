import type { Cloud } from "../../../cloud/cloud.ts";
import type { ApiRequest } from "../../../cloud/connection.ts";
import { exactlyOnce } from "../../../cloud/recovery/exactly-once.ts";
import type { Body } from "../../../cloud/rest/collection.ts";
import { waitFor } from "../../../cloud/rest/status.ts";
import { isServerBusy, type Server, servers } from "../api.ts";

const PASSING = ["BUILD", "REBUILD", "RESIZE", "REVERT_RESIZE", "MIGRATING", "REBOOT", "HARD_REBOOT", "PASSWORD"];

export function isBusy(server: Server): boolean {
  return Boolean(server["OS-EXT-STS:task_state"]) || PASSING.includes(server.status);
}

/** The server once Nova has finished what it is doing to it. ERROR fails with Nova's fault. */
export function atRest(cloud: Cloud, id: string): Promise<Server> {
  return waitFor(cloud, servers, id, (server) => !isBusy(server) && server.status !== "ERROR");
}

/** Starts an action once the server is free for it. `tookEffect` settles whether one whose reply was lost has run. */
export function serverAction(cloud: Cloud, id: string, body: Body, tookEffect: () => Promise<boolean>): Promise<void> {
  const send = (): Promise<unknown> => cloud.call(servers, [id, "action"], { method: "POST", body });
  return exactlyOnce(cloud, { send, tookEffect, passing: isServerBusy });
}

/** Calls `isDone` once the server has no task, since a running task may be somebody else's. */
export function endsUp(cloud: Cloud, id: string, isDone: (server: Server) => boolean): () => Promise<boolean> {
  return async () => {
    await cloud.fetch(servers, id);
    return isDone(await waitFor(cloud, servers, id, (server) => !isBusy(server)));
  };
}

/**
 * Runs an action to its end, and once more if Nova gave it up. The caller holds the server's lock, and checks that the
 * action had its effect.
 */
export async function act(
  cloud: Cloud,
  id: string,
  action: Body,
  isDone: (server: Server) => boolean,
): Promise<Server> {
  const run = async (): Promise<Server> => {
    await serverAction(cloud, id, action, endsUp(cloud, id, isDone));
    return atRest(cloud, id);
  };
  const server = await run();
  return isDone(server) ? server : run();
}

/** A repeatable write below a server, sent once the server is free for it. */
export async function writeBelow(
  cloud: Cloud,
  id: string,
  method: ApiRequest["method"],
  path: readonly string[],
  body?: Body,
): Promise<void> {
  await cloud.deadline.retry(isServerBusy, () =>
    cloud.call(servers, [id, ...path], { method, body, repeatable: true }),
  );
}
