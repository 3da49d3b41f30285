// Finding a server, and moving it between statuses.

import { ApiError } from "../core/errors.ts";
import { now } from "../core/time.ts";
import { type Call, owned } from "./call.ts";
import { refusal } from "./errors.ts";
import type { NovaState, Server } from "./state.ts";

const VM_STATES: Record<string, string> = {
  BUILD: "building",
  SHUTOFF: "stopped",
  RESCUE: "rescued",
  VERIFY_RESIZE: "resized",
  REVERT_RESIZE: "resized",
  ...Object.fromEntries(
    ["REBOOT", "HARD_REBOOT", "REBUILD", "RESIZE", "PASSWORD", "MIGRATING"].map((s) => [s, "active"]),
  ),
};

export function vmState({ status }: Server): string {
  return VM_STATES[status] ?? status.toLowerCase();
}

export function findServer(call: Call): Server {
  const server = call.db.servers.get(call.id);
  if (server && owned(call, server)) return server;
  throw refusal(404, `Instance ${call.id} could not be found.`);
}

/** The server, if it is in one of the space-separated vm states and, unless `evenIfBusy`, has no task. */
export function serverReadyTo(call: Call, action: string, states: string, evenIfBusy = false): Server {
  const server = findServer(call);
  const refuse = (reason: string): ApiError =>
    refusal(409, `Cannot '${action}' instance ${server.id} while it is in ${reason}`);
  if (!states.split(" ").includes(vmState(server))) throw refuse(`vm_state ${vmState(server)}`);
  if (server.task_state && !evenIfBusy) throw refuse(`task_state ${server.task_state}`);
  if (!server.launched_at) throw refuse("launched_at None");
  return server;
}

export function change(db: NovaState, id: string, values: Partial<Server>): Server {
  return db.servers.update(id, { ...values, updated: now() });
}

function outcome(server: Server, finish: (server: Server) => Partial<Server>): Partial<Server> {
  try {
    return finish(server);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return { status: "ERROR", fault: { code: 500, message: error.message, created: now() } };
  }
}

/** Starts a task. A refusal in `finish` becomes the server's fault; a newer task or a patched status overrides it. */
export function begin(
  db: NovaState,
  id: string,
  during: Partial<Server> & { task_state: string },
  finish: (server: Server) => Partial<Server>,
): void {
  const { status } = change(db, id, during);
  db.store.later(() => {
    const server = db.servers.get(id);
    if (server?.task_state !== during.task_state) return;
    change(db, id, { ...(server.status === status && outcome(server, finish)), task_state: null });
  });
}
