import { type RestClient, withShortTimeout } from "../../cloud/rest/client.ts";
import { messages } from "./api.ts";

/** A volume or a snapshot does not say why something failed. Cinder keeps that in a message. */
export async function latestMessage(cloud: RestClient, id: string): Promise<string | undefined> {
  const [latest] = (await withShortTimeout(cloud).list(messages, { resource_uuid: id }))
    .filter((message) => message.resource_uuid === id)
    .sort((one, other) => other.created_at.localeCompare(one.created_at));
  return latest && `Cinder's latest message about it (${latest.created_at}): ${latest.user_message}`;
}
