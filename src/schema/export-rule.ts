// What a service tells `adopt` about its types, beyond their definitions. `Context` is how the listed objects relate.

import type { RestClient } from "../cloud/rest/client.ts";
import type { Collection, CollectionFacts, Row } from "../cloud/rest/collection.ts";
import type { DataSourceDefinition, ResourceDefinition } from "./definition.ts";
import type { KeyValues, Listed } from "./listing.ts";
import type { PrivateState } from "./private-state.ts";
import type { Value, Values } from "./values.ts";

/** An attribute of another object. `literal` is written if that object is neither adopted nor found by a data source. */
export class Link {
  /** The name of the object's collection, as in a field's `ref`. */
  readonly kind: string;
  readonly id: string;
  readonly attribute: string;
  readonly literal: string;

  constructor(kind: string, id: string, attribute = "id", literal = id) {
    this.kind = kind;
    this.id = id;
    this.attribute = attribute;
    this.literal = literal;
  }
}

/** The kind of a link to whichever adopted object has the id. */
export const ANY_KIND = "*";

export type Argument = Value | Link | undefined | readonly Argument[] | Arguments;
export interface Arguments {
  readonly [name: string]: Argument;
}

/** The rows of the current project's objects, as the definitions listed them. */
export interface Inventory {
  readonly userId: string;
  readonly projectId: string;
  get<R extends Row>(collection: CollectionFacts<R>, id: unknown): R | undefined;
  all<R extends Row>(collection: CollectionFacts<R>): R[];
}

export interface Description {
  /** What to call the object if it has no name. It is appended to its parent's label. */
  readonly label?: string | undefined;
  /** The id of the object that it is a part of. A filter that selects the parent selects it too. */
  readonly parent?: unknown;
  /** Why it is not adopted. By default, an object is skipped if its definition says that a service manages it. */
  readonly skip?: string | false | undefined;
  /** Replaces the listed row, where that row's name and tags are another object's. */
  readonly row?: Row;
}

/** How the objects of one resource type are written. */
export interface ExportRule<Context, R extends Row = Row> {
  /** The file that its objects go in, without `.tf`. */
  readonly file: string;
  /** Arguments that a person would not write. */
  readonly omit?: readonly string[];
  /** For each argument, the values that the cloud picks when it is left out. They are not written. */
  readonly cloudDefaults?: Readonly<Record<string, readonly Value[]>>;
  /**
   * When its objects are taken, if not always. `--type` takes any of them.
   * - `admin`: with `--admin`, from the whole cloud.
   * - `admin, by project`: likewise, where each project's are listed by themselves.
   * - `on request`: there may be too many to list unasked.
   */
  readonly scope?: "admin" | "admin, by project" | "on request";
  /** Why its objects are only counted, unless `--type` names it. */
  readonly unlessAsked?: string;
  /** Its objects are the projects, for the rules whose scope is by project. */
  readonly isProject?: boolean;
  /** The service names what it makes for such an object after that object's id. */
  readonly namesItsParts?: boolean;
  readonly definition: ResourceDefinition;
  /** The `ref` of the fields that point to it. With underscores, it is the short name that `--type` takes. */
  readonly name: string;
  /** A sentence for the report, if any object of the type is adopted. */
  readonly note?: string;
  /** Gives the objects of a type whose definition has no list. */
  find?(context: Context): Listed[];
  /** Whether to drop a listed object without a word in the report. */
  ignores?(row: R, context: Context, keyValues: KeyValues): boolean;
  describe?(row: R, context: Context, keyValues: KeyValues): Description;
  /** The ids of the objects that the service has made for this one, and looks after. */
  owns?(row: R, cloud: RestClient): readonly string[] | Promise<readonly string[]>;
  /** The space that it takes up. */
  bytes?(row: R): unknown;
  /** Whether the imported object holds nothing worth a resource, for a type of which one always exists. */
  isEmpty?(state: Values): boolean;
  /** Secret arguments that the schema calls optional, and that this object cannot do without. */
  requiredSecrets?(state: Values): readonly string[];
  /** Whether to import an object that is not adopted, because later types need what `afterImport` learns from it. */
  alwaysImports?(row: R): boolean;
  afterImport?(state: Values, privateState: Readonly<PrivateState>, context: Context): void;
  /** Arguments that are written as given here, whatever the state has. `undefined` leaves one out. */
  overrideArguments?(row: R, state: Values, context: Context): Arguments;
  /** What must exist first, though no argument names it. */
  dependsOn?(row: R, state: Values, context: Context): Link[];
}

export type Filter = Readonly<Record<string, string | Link>>;

/** How a link to an object that is not adopted is written. Without such a rule, it is written as plain text. */
export interface LookupRule<Context> {
  readonly collection: Collection;
  /** It is tried with the object's name, then with `filter`, and then with the object's id if it takes one. */
  readonly dataSource: DataSourceDefinition;
  /** Puts every argument that links to such an object in `ignore_changes`, with this comment. */
  readonly ignoreChanges?: string;
  /** An attribute of another object that holds the same id. It is used instead if that object is adopted. */
  alias?(id: string, context: Context): Link | undefined;
  /** What to call the data source if the object has no name. */
  label?(id: string, context: Context): string | null | undefined;
  filter?(id: string, context: Context): Filter | undefined;
}
