import * as v from "valibot";
import { unlessFailed, unlessHidden } from "../../../cloud/errors.ts";
import { type RestClient, withShortTimeout } from "../../../cloud/rest/client.ts";
import { parseReply } from "../../../cloud/rest/collection.ts";
import { maybeText } from "../../../cloud/rest/shapes.ts";
import { servers } from "../api.ts";

const eventShape = v.object({ action: v.string(), request_id: v.string(), user_id: maybeText, message: maybeText });
const eventList = v.object({ instanceActions: v.array(eventShape) });
export type ServerEvent = v.InferOutput<typeof eventShape>;

/** What has been asked of the server, newest first. Only one that failed has a message. */
export async function eventsOf(cloud: RestClient, id: string): Promise<ServerEvent[]> {
  const { body } = await cloud.call(servers, [id, "os-instance-actions"]);
  return parseReply(eventList, body, "a server's events").instanceActions;
}

export function describeFailure(id: string, { action, message, request_id }: ServerEvent): string {
  return `Nova's ${action} ended with "${message}". For more, run: openstack server event show ${id} ${request_id}`;
}

/** Where Nova keeps the reason for an action that it gave up. Only an administrator can read all of it. */
export async function whereToLook(cloud: RestClient, id: string): Promise<string> {
  const [latest] = (await unlessFailed(eventsOf(withShortTimeout(cloud), id))) ?? [];
  return latest?.message ? describeFailure(id, latest) : `For the reason, run: openstack server event list ${id}`;
}

/**
 * Notes the server's events, and gives a search for a later `action` that may be ours. An event names its user, but
 * only the reply tells a request's id. So another user's event is surely not ours, and our user's may be anybody's.
 */
export async function traceOf(
  cloud: RestClient,
  id: string,
  action: string,
): Promise<() => Promise<string | undefined>> {
  const before = await unlessHidden(eventsOf(cloud, id));
  const { userId } = await cloud.connection.identity(cloud.deadline.signal);
  return async () => {
    if (!before) return "This login may not read the server's events.";
    const found = (await eventsOf(cloud, id)).find(
      (event) =>
        event.action === action &&
        (event.user_id ?? userId) === userId &&
        !before.some(({ request_id }) => request_id === event.request_id),
    );
    const command = `openstack server event show ${id} ${found?.request_id}`;
    return found && `Nova has since recorded a ${action} by this user. To see it, run: ${command}`;
  };
}
