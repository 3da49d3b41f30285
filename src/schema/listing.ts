// How a definition lists the objects of its type, and which arguments tell them apart.
import type { Cloud } from "../cloud/cloud.ts";
import type { Query } from "../cloud/connection.ts";
import type { Collection, Row } from "../cloud/rest/collection.ts";
import type { Name } from "./inferred.ts";
import type { Fields } from "./spec.ts";
import type { Values } from "./values.ts";

export type KeyValues = Readonly<Record<string, unknown>>;

interface Pending {
  readonly status: string;
  /** If set, `converge` settles the change only when the stack declares one of these fields. */
  readonly concerns?: readonly string[];
  settle(cloud: Cloud): Promise<unknown>;
}

/** An object that a list shows, with enough to match it and to import it. */
export interface Listed {
  /** The id that its state has. */
  readonly id: string;
  /** Where it is more than the id. */
  readonly importId?: string | undefined;
  /** What the import cannot learn from the id. */
  readonly known?: Values;
  /** The values of the keys' fields, and its name if it has one. */
  readonly values: KeyValues;
  /** The object as the list showed it. */
  readonly row?: Row | undefined;
  /** Where the row is the object itself, and not one that stands for it. */
  readonly collection?: Collection | undefined;
  /** Unset where the list holds only our own. */
  readonly projectId?: string | undefined;
  readonly shared?: boolean;
  readonly failure?: string | undefined;
  /** Set while the cloud is still working on it. */
  readonly pending?: Pending | undefined;
}

/** The rows of one collection that are wanted: those that a query selects, or the one with an id. */
export interface Narrowing {
  /** The collection's name. */
  readonly collection: string;
  readonly query?: Query | undefined;
  readonly id?: string;
}

export interface ListOp {
  readonly cloud: Cloud;
  /** The value of the keys' `parent` field. Without it, the children of every parent are listed. */
  readonly parent?: string | undefined;
  /** Only this project's objects are wanted. A list may still give others, so check `projectId`. */
  readonly projectId?: string | undefined;
  /** What a search of the type's own collection has found. A list may describe these instead of asking for all. */
  readonly rows?: readonly Row[] | undefined;
  /** A list may still give other objects. */
  readonly only?: Narrowing | undefined;
  /** Gets a sentence for each parent that cannot show its children for now. Without it, such a parent fails the list. */
  readonly onGap?: ((sentence: string) => void) | undefined;
}

/** Gives each object that the login can see, once. It only reads. */
export type List = (op: ListOp) => AsyncIterable<Listed>;

export interface KeyOptions<F extends Fields> {
  /** Fields that belong to the key even when they are unset. */
  readonly also?: readonly Name<F>[];
  /** The field whose value selects the list to look in. */
  readonly parent?: Name<F> | undefined;
  /** The service lists another project's objects only to a request in its name. They then import with `project_id`. */
  readonly actsForProject?: boolean | undefined;
  /** Gives one spelling to values that mean the same, where the fields' canonical forms cannot. */
  normal?(values: KeyValues): KeyValues;
}

/** How to find an object from its arguments alone. The request that creates it must set every field of the key. */
export interface Keys<F extends Fields> extends KeyOptions<F> {
  /** The first of these whose fields are all given is the key. With none, only its id finds it. */
  readonly by: readonly (readonly Name<F>[])[];
}

export async function collect(listed: AsyncIterable<Listed>): Promise<Listed[]> {
  const all: Listed[] = [];
  for await (const each of listed) all.push(each);
  return all;
}
