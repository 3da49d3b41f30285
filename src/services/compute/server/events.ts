import * as v from "valibot";
import { unlessFailed } from "../../../cloud/errors.ts";
import { type RestClient, withShortTimeout } from "../../../cloud/rest/client.ts";
import { maybeText } from "../../../cloud/rest/shapes.ts";
import { servers } from "../api.ts";

const actionList = v.object({
  instanceActions: v.array(v.object({ action: v.string(), request_id: v.string(), message: maybeText })),
});

/** Where Nova keeps the reason for an action that it gave up. Only an administrator can read all of it. */
export async function whereToLook(cloud: RestClient, id: string): Promise<string> {
  const reply = await unlessFailed(withShortTimeout(cloud).call(servers, [id, "os-instance-actions"]));
  const [latest] = v.is(actionList, reply?.body) ? reply.body.instanceActions : [];
  if (!latest?.message) return `For the reason, run: openstack server event list ${id}`;
  const { action, message, request_id } = latest;
  return `Nova's ${action} ended with "${message}". For more, run: openstack server event show ${id} ${request_id}`;
}
