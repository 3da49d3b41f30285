import type { Cloud } from "../cloud/cloud.ts";
import type { Feature } from "./feature.ts";
import type { Known, Name, Pending, Seen, State } from "./inferred.ts";
import type { PrivateState } from "./private-state.ts";
import type { Fields } from "./spec.ts";

export interface Op {
  readonly cloud: Cloud;
  readonly privateState: PrivateState;
  warn(message: string): void;
}

export interface FindOp<F extends Fields> extends Op {
  readonly want: State<F>;
}

export interface ActionOp<F extends Fields> extends FindOp<F> {
  /** Shows the user a line at once. */
  progress(message: string): void;
}

export interface CreateOp<F extends Fields> extends FindOp<F> {
  /** Puts values into the state that no later read can tell, such as a generated key, or that are now in force. */
  record(values: Partial<Seen<F>>): void;
}

export interface FinishOp<F extends Fields> extends CreateOp<F> {
  readonly id: string;
}

export interface ReadOp<F extends Fields> extends Op {
  readonly id: string;
  /** The last state; after a write, what was asked for. */
  readonly known: Known<F>;
  /** This is an import's read, or a data source's. It takes all tags, metadata and the like, whoever set them. */
  readonly importing: boolean;
}

export interface UpdateOp<F extends Fields> extends FinishOp<F> {
  readonly prior: State<F>;
  /** Whether the meaning of any of these fields changes. */
  changed(...names: Name<F>[]): boolean;
}

export interface DeleteOp<F extends Fields> extends Op {
  readonly id: string;
  /** After a failed create, what the cloud would have chosen may be unset. */
  readonly prior: State<F>;
}

/** A plan that is being made, for logic that the fields' flags cannot express. It never reaches the cloud. */
export interface Draft<F extends Fields> {
  readonly config: Pending<F>;
  /** `undefined` when the object is to be created. */
  readonly prior: (State<F> & { readonly id: string }) | undefined;
  readonly privateState: Readonly<PrivateState>;
  readonly env: NodeJS.ProcessEnv;
  /** An engine deletes what the object referred to before it updates the object. */
  readonly deletesFirst: boolean;
  /** Whether the plan so far, which has all that this object refers to, creates or replaces one of these types. */
  planCreates(...types: string[]): boolean;
  planned<K extends Name<F>>(name: K): Pending<F>[K];
  changed(...names: Name<F>[]): boolean;
  /** Whether the field changes in the cloud, and not only in the state. */
  sends(name: Name<F>): boolean;
  /** Plans no change for these fields. */
  keep(...names: Name<F>[]): void;
  /** The cloud matches this field's planned value already, so the update only records it. The plan says so. */
  recordOnly(name: Name<F>): void;
  /** Plans this value, which may be `UNKNOWN`. */
  set<K extends Name<F>>(name: K, value: Pending<F>[K]): void;
  /** Plans this value as if the configuration had it, so blocks that the state has keep their spelling. */
  propose<K extends Name<F>>(name: K, value: Pending<F>[K]): void;
  /** Replaces the object on account of this field, whose planned value must differ from the prior one. */
  replace(name: Name<F>): void;
  /** Says that this field, which is unknown, would replace the object if it turned out to differ. */
  postpone(name: Name<F>): void;
  /** Refuses the plan if the cloud lacks the feature. `what` follows the field's name in the message. */
  needs(name: Name<F>, feature: Feature, what: string): void;
  warn(name: Name<F>, message: string): void;
  refuse(name: Name<F>, message: string): void;
}

/**
 * Rules over several arguments, by the argument to blame. Each gives the end of a sentence that starts with that
 * argument's name. A rule that touches a value which is still unknown is skipped until the value is known.
 */
export type Rules<F extends Fields> = { readonly [K in keyof F]?: (want: State<F>) => string | false | undefined };

/** Something that a new object needs, and that must be in the cloud or in the same plan. */
export interface Prerequisite {
  /** The argument to blame. */
  readonly argument: string;
  /** Its name or id. */
  readonly value: string;
  /** The resource types that create it or share it. */
  readonly madeBy: readonly string[];
  /** Throws `NoMatchError` unless there is exactly one. */
  find(cloud: Cloud): Promise<unknown>;
}

export interface Operations<F extends Fields> {
  plan?(draft: Draft<F>): void;
  /** Ends with the request that makes the object, so that nothing can fail between that and saving the id. */
  create(op: CreateOp<F>): Promise<string>;
  /** The rest of a create: waits and further requests. */
  finish?(op: FinishOp<F>): Promise<void>;
  /** `undefined` if the object is gone. */
  read(op: ReadOp<F>): Promise<Seen<F> | undefined>;
  update?(op: UpdateOp<F>): Promise<void>;
  /** Succeeds if the object is already gone. */
  delete(op: DeleteOp<F>): Promise<void>;
}
