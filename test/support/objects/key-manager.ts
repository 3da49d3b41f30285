import type { Json } from "../http.ts";
import type { ObjectType } from "./object-type.ts";

function barbican(kind: string): ObjectType {
  const identified = (row: Json): Json => ({ ...row, id: row[`${kind}_ref`].split("/").at(-1) });
  return {
    fetch: (http, { id }) => http.find(`${kind}s/${id}`),
    remove: (http, { id }) => http.delete(`${kind}s/${id}`),
    list: async (http) => (await http.get(`${kind}s?limit=100`))[`${kind}s`].map(identified),
  };
}

export const keyManager: Record<string, ObjectType> = {
  openstack_keymanager_secret_v1: barbican("secret"),
  openstack_keymanager_container_v1: barbican("container"),
  openstack_keymanager_order_v1: barbican("order"),
};
