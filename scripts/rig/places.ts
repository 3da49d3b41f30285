// Where plain HTTP lists a REST type's objects. Only the collection's data comes from the product.
import { resources } from "../../src/services/index.ts";
import type { Service } from "./client.ts";

export interface Place {
  service: Service;
  /** An object's id follows it. In a child's path, `$parent` stands for its parent's id. */
  path: string;
  /** The path that lists complete rows. */
  listPath: string;
  /** What a list needs to show every object. */
  query: Record<string, string>;
  /** The key of the list in the reply. */
  key: string;
  /** The row's key for its id, or for a reference that ends in it. */
  id: string;
}

/** A type's name without "openstack_" and its version. */
export const shortType = (type: string): string => type.replace(/^openstack_|_v\d$/g, "");

export function placeOf(type: string): Place {
  const collection = [...resources.values()].find((each) => shortType(each.type) === type)?.collection;
  if (!collection) throw new Error(`${type} is no plain REST type.`);
  const { service, listPath, listQuery, pagedByOffset, listEnvelope, idKey = "id" } = collection;
  const path = "path" in collection ? collection.path : [...collection.parent.path, "$parent", ...collection.subpath];
  return {
    service: (service === "volume" ? "volumev3" : service) as Service,
    path: path.join("/"),
    listPath: (listPath ?? path).join("/"),
    query: { ...(listQuery as Place["query"]), ...(pagedByOffset && { limit: "100" }) },
    key: listEnvelope,
    id: idKey,
  };
}

export function withQuery(path: string, query: Place["query"]): string {
  const pairs = Object.entries(query).map(([name, value]) => `${name}=${value}`);
  return pairs.length > 0 ? `${path}?${pairs.join("&")}` : path;
}
