// The little that adoption must know of a type beyond its definition.

import type { Collection, Row } from "../cloud/rest/collection.ts";
import type { PrivateState } from "../schema/private-state.ts";
import type { Value, Values } from "../schema/values.ts";
import type { Link } from "./link.ts";
import type { Project } from "./project.ts";

export type Argument = Value | Link | undefined | readonly Argument[] | Arguments;
export interface Arguments {
  readonly [name: string]: Argument;
}

export interface Candidate<R extends Row = Row> {
  readonly row: R;
  /** The row's id by default. */
  readonly importId?: string;
  /** What to call it if it has no name. It follows its parent's name. */
  readonly label?: string;
  /** The id of the object that it is a part of, and is selected with. */
  readonly parent?: string | null;
  /** Why it is not adopted. */
  readonly skip?: string | false;
}

export interface Kind<R extends Row = Row> {
  readonly type: string;
  /** The `ref` of the fields that point to it. With underscores, it is the short name that `--type` takes. */
  readonly name: string;
  /** The file that it goes in. */
  readonly topic: string;
  /** Arguments that a person would not write. */
  readonly omit?: readonly string[];
  /** What the cloud picks for an argument that is left out. */
  readonly cloudDefaults?: Readonly<Record<string, readonly Value[]>>;
  find(project: Project): Candidate<R>[] | Promise<Candidate<R>[]>;
  /** Arguments that are written as given here, whatever the state has. `undefined` leaves one out. */
  overrideArguments?(row: R, state: Values, project: Project): Arguments;
  /** What must exist first, though no argument names it. */
  after?(row: R, state: Values, project: Project): Link[];
}

export interface Adopted {
  readonly kind: Kind;
  readonly row: Row;
  readonly importId: string;
  readonly label: string;
  readonly state: Values;
  readonly privateState: Readonly<PrivateState>;
}

/** A kind whose objects are the rows of one collection. */
export function listed<R extends Row>(
  type: string,
  collection: Collection<R>,
  facts: Omit<Kind<R>, "type" | "name" | "find"> & {
    describe?(row: R, project: Project): Omit<Candidate<R>, "row">;
  },
): Kind<R> {
  return {
    ...facts,
    type,
    name: collection.name,
    find: (project) => project.all(collection).map((row) => ({ row, ...facts.describe?.(row, project) })),
  };
}

export const shortName = ({ name }: Kind): string => name.toLowerCase().replaceAll(" ", "_");
