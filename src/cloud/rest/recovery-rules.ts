import type { ApiRequest } from "../connection.ts";

type Body = Record<string, unknown>;

/** A request to a path below an object. One that is not `repeatable` is sent again only while the token shows. */
type Removal = Pick<ApiRequest, "method" | "body" | "headers" | "repeatable"> & { readonly below: readonly string[] };

/**
 * With neither `restore` nor `remove`, the token is never removed. Use that only for a field that no provider shows.
 */
export interface TokenField {
  /** The key of the request that carries it. */
  readonly key: string;
  /** The keys to merge into the request. */
  add(sent: Body, token: string): Body;
  /** The update that takes it out again. It is merged into any other update of the new object. */
  restore?(sent: Body): Body;
  /** Keys that this update must send again with their present values. */
  readonly resends?: readonly string[];
  /** The request that takes it out, where an update cannot. */
  remove?(token: string): Removal;
}

/** How to tell which object a create made when its reply is lost. */
export interface Recovery {
  /** Where a request can carry a token that the service stores with the object. */
  readonly token?: TokenField | undefined;
  /** The client may choose the id. */
  readonly choosesId?: boolean;
  /** Keys of the request that name a parent. Nobody else can have added a child to a parent that this run made. */
  readonly parents?: readonly string[];
  /** The keys that tell a parent's children apart. One that is not sent must be empty. By default the name. */
  readonly key?: readonly string[];
  /** Normalizes a request or a row, where the service stores a key in another form than it was sent. */
  normal?(object: Body): Body;
  /** The service refuses a second object like this one, so a repeated request cannot double it. */
  readonly unique?: boolean;
  /** A parent may have children from the start, such as a server's NICs, so they are listed before the create. */
  readonly listsFirst?: boolean;
  /** Rows that no create made, such as a zone's own records. */
  ignores?(row: Body): boolean;
  /** Keys of the request that its lists are filtered by, where a whole list is too long or leaves some objects out. */
  readonly narrowBy?: readonly string[];
  /** Spells the value of such a filter, where the service does not take it as it is. */
  filterText?(value: string): string;
  /** Its lists are also filtered by the new object's project. */
  readonly narrowByProject?: boolean;
  /** The object belongs to its parent's project, whoever makes it. */
  readonly inheritsProject?: boolean;
  /** A server error by which the service itself says that it created nothing. */
  readonly failed?: RegExp;
}
