import type { Query } from "../connection.ts";
import type { Body } from "../rest/collection.ts";
import type { TokenField } from "./token.ts";

/** How to tell which object a create made when its reply is lost. */
export interface Recovery {
  /** Where a request can carry a token that the service stores with the object. */
  readonly token?: TokenField | undefined;
  /** The client may choose the id. */
  readonly choosesId?: boolean;
  /** Keys of the request that name a parent. Nobody else can have added a child to a parent that this run made. */
  readonly parents?: readonly string[];
  /** The parent that the collection's path names. */
  readonly parentId?: string | undefined;
  /** The keys that tell a parent's children apart. One that is not sent must be empty. By default the name. */
  readonly key?: readonly string[];
  /** Gives a request and its row one spelling, where the service respells a key. */
  normal?(object: Body): Body;
  /** The service refuses a second object like this one, so a repeated request cannot double it. */
  readonly unique?: boolean;
  /** A parent may have children from the start, such as a server's NICs, so they are listed before the create. */
  readonly listsFirst?: boolean;
  /** Rows that no create made, such as a zone's own records. */
  ignores?(row: Body): boolean;
  /** What a list needs to show every object. */
  readonly query?: Query;
  /** Keys of the request that its lists are filtered by, where a whole list is too long or leaves some objects out. */
  readonly narrowBy?: readonly string[];
  /** The object belongs to its parent's project, whoever makes it. */
  readonly inheritsProject?: boolean;
  /** A server error that is the service's own word that it made nothing. */
  readonly failed?: RegExp;
}
