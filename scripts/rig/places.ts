// Where plain HTTP lists a REST type's objects. Only the collection's data comes from the product.
import type { ChildCollection, Collection } from "../../src/cloud/rest/collection.ts";
import { resources } from "../../src/services/index.ts";
import type { Service } from "./client.ts";

export interface Place {
  /** The resource's type, without "openstack_" and its version. */
  type: string;
  collection: Collection | ChildCollection;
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

const CATALOG_TYPES: Record<string, Service> = { volume: "volumev3", share: "sharev2", workflow: "workflowv2" };

function placeOf(type: string, collection: Place["collection"]): Place {
  const { service, listPath, listQuery, pagedByOffset, listEnvelope, idKey = "id" } = collection;
  const path = "path" in collection ? collection.path : [...collection.parent.path, "$parent", ...collection.subpath];
  return {
    type: shortType(type),
    collection,
    service: (CATALOG_TYPES[service] ?? service) as Service,
    path: path.join("/"),
    listPath: (listPath ?? path).join("/"),
    query: { ...(listQuery as Place["query"]), ...(pagedByOffset && { limit: "100" }) },
    key: listEnvelope,
    id: idKey,
  };
}

/** The REST types of a configuration, the last declared first, which is roughly an order for deleting them. */
export function placesIn(configuration: string): Place[] {
  const types = new Set([...configuration.matchAll(/^resource "(\w+)"/gm)].map(([, type = ""]) => type));
  return [...types].reverse().flatMap((type) => {
    const collection = resources.get(type)?.collection;
    return collection ? placeOf(type, collection) : [];
  });
}

export function withQuery(path: string, query: Place["query"]): string {
  const pairs = Object.entries(query).map(([name, value]) => `${name}=${value}`);
  return pairs.length > 0 ? `${path}?${pairs.join("&")}` : path;
}
