import type { Http, Json, Service } from "../http.ts";

/** How plain HTTP reaches the object behind a resource, given the resource's attributes in the state. */
export interface ObjectType {
  service: Service;
  /** Undefined if it does not exist. */
  fetch(http: Http, state: Json): Promise<Json>;
  remove(http: Http, state: Json): Promise<unknown>;
  /** Every object of the type, for finding those that never reached the state. */
  list?(http: Http): Promise<Json[]>;
}

export type Requests = Pick<ObjectType, "fetch" | "remove">;

/** By type, whatever its collection does not tell. A plain REST type has no entry. */
export type Exceptions = Record<string, Partial<ObjectType>>;
