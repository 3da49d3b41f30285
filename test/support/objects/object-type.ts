import type { Http, Json, Service } from "../http.ts";

/** How plain HTTP reaches the object behind a resource, given the resource's attributes in the state. */
export interface ObjectType {
  /** Where it is not the service of its table. */
  service?: Service;
  /** Undefined if it does not exist. */
  fetch(http: Http, state: Json): Promise<Json>;
  remove(http: Http, state: Json): Promise<unknown>;
  /** Every object of the type, for finding those that never reached the state. */
  list?(http: Http): Promise<Json[]>;
}

/** An object at `path/<id>` inside the envelope `key`. */
export function collection(path: string, key: string): ObjectType {
  return {
    fetch: async (http, { id }) => (await http.find(`${path}/${id}`))?.[key],
    remove: (http, { id }) => http.delete(`${path}/${id}`),
    list: async (http) => (await http.get(path))[`${key}s`],
  };
}
