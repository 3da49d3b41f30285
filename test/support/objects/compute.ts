import type { Json } from "../http.ts";
import type { Exceptions } from "./object-type.ts";

const WITH_OWNER = { "openstack-api-version": "compute 2.10" };
const keypairPath = ({ id, user_id }: Json): string =>
  `os-keypairs/${encodeURIComponent(id)}${user_id ? `?user_id=${user_id}` : ""}`;

export const compute: Exceptions = {
  openstack_compute_keypair_v2: {
    fetch: async (http, state) => (await http.find(keypairPath(state), WITH_OWNER))?.keypair,
    remove: (http, state) => http.delete(keypairPath(state), WITH_OWNER),
    list: async (http) => (await http.get("os-keypairs")).keypairs.map((entry: Json) => entry.keypair),
  },
  openstack_compute_servergroup_v2: {
    fetch: async (http, { id }) =>
      (await http.find(`os-server-groups/${id}`, { "openstack-api-version": "compute 2.64" }))?.server_group,
  },
  openstack_compute_flavor_v2: {
    fetch: async (http, { id }) =>
      (await http.find(`flavors/${id}`, { "openstack-api-version": "compute 2.61" }))?.flavor,
  },
};
