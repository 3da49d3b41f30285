import type { TestCloud } from "../cloud.ts";
import type { Http, Json } from "../http.ts";
import type { Exceptions } from "./object-type.ts";

export const SIGNING_KEY = "signing-key";

export const pathOf = (...names: string[]): string => names.map(encodeURIComponent).join("/");

/** A reply's headers, as the text that Swift was sent. */
export async function headersOf(http: Http, path: string): Promise<Json> {
  const { status, headers } = await http.request("HEAD", path);
  if (status === 404) return undefined;
  if (status >= 300) throw new Error(`HEAD ${path} answered ${status}`);
  return JSON.parse(Buffer.from(JSON.stringify(headers), "latin1").toString());
}

export async function removeContainer(http: Http, name: string): Promise<void> {
  // Else Ceph deletes no object once the container for its old versions is gone.
  await http.request("POST", pathOf(name), undefined, { "x-remove-versions-location": "x" });
  for (const entry of (await http.find(`${pathOf(name)}?versions&format=json`)) || []) {
    await http.delete(`${pathOf(name, entry.name)}?version-id=${entry.version_id}`);
  }
  await http.delete(pathOf(name));
}

/** The metadata with which a container's URLs can be signed. Ceph checks only the account's key, so there it is set. */
export async function signingMetadata(cloud: TestCloud, name: string): Promise<Record<string, string>> {
  if (!cloud.hasCeph) return { [name]: SIGNING_KEY };
  await cloud.http("object-store").post("", undefined, { "x-account-meta-temp-url-key": SIGNING_KEY });
  return {};
}

const keyHeaders = ({ metadata }: Json): string[] =>
  Object.keys(metadata).map((key) => `x-account-meta-${key.toLowerCase()}`);

export const objectStore: Exceptions = {
  // An account always exists, so it counts as there while it has one of the resource's keys.
  openstack_objectstorage_account_v1: {
    async fetch(http, state) {
      const headers = await headersOf(http, "");
      return keyHeaders(state).some((name) => name in headers) ? headers : undefined;
    },
    remove: (http, state) => http.post("", undefined, Object.fromEntries(keyHeaders(state).map((name) => [name, ""]))),
  },
  openstack_objectstorage_container_v1: {
    fetch: (http, { id }) => headersOf(http, pathOf(id)),
    remove: (http, { id }) => removeContainer(http, id),
    list: async (http) => (await http.get("?format=json")) || [],
  },
  openstack_objectstorage_object_v1: {
    fetch: (http, state) => headersOf(http, pathOf(state.container_name, state.name)),
    remove: (http, state) => http.delete(pathOf(state.container_name, state.name)),
  },
  openstack_objectstorage_tempurl_v1: {
    async fetch(http, { url }) {
      const { status, body } = await http.anonymous(url);
      return status === 200 ? { text: body } : undefined;
    },
    remove: async () => {},
  },
};
