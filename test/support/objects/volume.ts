import { setTimeout as sleep } from "node:timers/promises";
import type { Http, Json } from "../http.ts";
import type { Exceptions } from "./object-type.ts";

/** Deletes in these services are answered before they are done. */
export async function deleteAndWait(http: Http, path: string): Promise<void> {
  await http.delete(path);
  while (await http.find(path)) await sleep(100);
}

const WITH_TAG = { "openstack-api-version": "compute 2.70" };

const attachmentPath = ({ instance_id, volume_id }: Json) =>
  `servers/${instance_id}/os-volume_attachments/${volume_id}`;

export const volume: Exceptions = {
  openstack_compute_volume_attach_v2: {
    fetch: async (http, state) => (await http.find(attachmentPath(state), WITH_TAG))?.volumeAttachment,
    remove: (http, state) => deleteAndWait(http, attachmentPath(state)),
  },
};
