// A server's list of actions. Only reboots and snapshots are recorded.
import { now } from "../core/time.ts";
import type { Call, Routes } from "./call.ts";
import { findServer } from "./lifecycle.ts";

/** Call it last in a handler, since a refusal does not undo it. */
export function recordEvent({ db, id, caller, requestId }: Call, action: string): void {
  const owner = { user_id: caller.userId, project_id: caller.projectId };
  const event = { action, instance_uuid: id, request_id: requestId, ...owner, start_time: now(), isFinished: false };
  db.events.set(requestId, event);
  db.store.later(() => db.events.set(requestId, { ...event, isFinished: true }));
}

export const events: Routes = {
  "GET /servers/:id/os-instance-actions"(call) {
    const { id, task_state } = findServer(call);
    const own = [...call.db.events.values()].filter(({ instance_uuid }) => instance_uuid === id).reverse();
    return {
      instanceActions: own.map(({ isFinished, ...event }, index) => ({
        ...event,
        message: isFinished || (task_state && index === 0) ? null : "Error",
      })),
    };
  },
};
