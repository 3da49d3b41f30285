// How an object is named from outside its state: the text that an import takes.

import type { Known } from "./inferred.ts";
import type { Fields } from "./spec.ts";

/** Stands in for an identity or a list that a type cannot have. The reason is a sentence for users. */
export interface Absent {
  readonly none: string;
}

export interface Login {
  readonly userId: string;
  readonly projectId: string | undefined;
}

export interface Identity<F extends Fields> {
  /** For the docs and for errors, such as `<router id>-route-<destination>-<next hop>`. */
  readonly format: string;
  /** The state's id and what else the text tells, where it is more than that id. `undefined` refuses it. */
  parse?(text: string): { id: string; known?: Partial<Known<F>> } | undefined;
  /** The import id of the object that has this id in its collection, where the two differ. */
  of?(id: string, want: Known<F>): string;
  /**
   * The import id in the identity of the object with this state, where that is not the state's id. It must be the same
   * however the object was made or imported, and for every login. So it names an owner that the state leaves to the login.
   */
  ofState?(state: Readonly<Record<string, unknown>> & { readonly id: string }, login: Login): string;
}

/** The identity of an object whose import id is its own id. */
export const BY_ID = { format: "<id>" };

export const isAbsent = (part: object): part is Absent => "none" in part;
