// What `converge` needs to know of a resource beyond its definition. Each service says it in its `converge.ts`.
import type { Cloud } from "../cloud/cloud.ts";
import type { Query } from "../cloud/connection.ts";
import type { Row } from "../cloud/rest/collection.ts";
import type { Resource } from "./definition.ts";
import type { KeyValues } from "./listing.ts";
import type { PrivateState } from "./private-state.ts";
import type { Fields } from "./spec.ts";
import type { Value, Values } from "./values.ts";

/** The arguments that can hold the mark that says which stack owns an object. */
export type MarkField = "tags" | "metadata" | "description";

/** One argument of an existing object, before it is compared with its declaration. */
export interface ArgumentPair {
  readonly declared: Value;
  readonly current: Value;
  /** All values of the object. */
  readonly state: Values;
  readonly privateState: PrivateState;
  /** Gives values in the form that definitions see them in. */
  present(fields: Fields, values: Values): Record<string, unknown>;
}

/** The values to compare instead. The `warning` follows the argument's name, and is shown only if that changes. */
export interface AdjustedPair {
  readonly declared?: Value;
  readonly current?: Value;
  readonly warning?: string | undefined;
}

/** Objects that the cloud creates together with their parent. */
interface DefaultChildren {
  readonly kind: Kind;
  /** What a report calls them among the parent's changes. */
  readonly label: string;
  /** The keys of those that the parent with this id and these arguments should not have. */
  unwanted(id: string, config: Values): Values[];
}

export interface GraphNode {
  readonly kind: { readonly kind: string };
  /** Only the arguments that are given. */
  readonly args: Readonly<Record<string, unknown>>;
}

/** The declared objects of a stack, and the order in which they are created. */
export interface DependencyGraph<N extends GraphNode> {
  readonly nodes: readonly N[];
  /** The objects that its arguments refer to. */
  references(node: N): N[];
  /** The object and all that it waits for, directly or not. The search does not go on past a node that `stopsAt`. */
  withDependencies(node: N, stopsAt: (node: N) => boolean): N[];
  /** Makes `later` wait for each of `earlier`, except those that already wait for it. */
  addDependencies(later: N, earlier: Iterable<N>): void;
}

/** A stack's mark, in both of its forms. */
export interface Mark {
  readonly tag: string;
  readonly metadata: Readonly<Record<string, string>>;
}

/** The queries that together select every object that has one of the values. */
export type FieldFilter = (values: readonly string[]) => Query[];

/** How the service can narrow a kind's list. Each query may select more than is asked for. */
export interface ListFilters {
  /** The name of the collection whose list is narrowed, where it is not the kind's own. */
  readonly collection?: string;
  /** Selects the objects that carry the mark. With `collection`, it selects only those whose parent does. */
  readonly marked?: ((mark: Mark) => Query) | undefined;
  /** Selects every object of the kind. */
  readonly all?: Query;
  /** For fields of the keys. "id" means that the field holds the id of a row of `collection`. */
  readonly by?: Readonly<Record<string, FieldFilter | "id">>;
}

/** An object as an import read it. */
export interface Imported {
  readonly state: Values;
  readonly privateState: Readonly<PrivateState>;
}

/** What a roll needs to know of a kind whose objects it replaces. */
export interface Replaceable {
  /** The declared values that only a new object takes and that the cloud may hide, each in one spelling. */
  inputs(config: Values): Values;
  /** Those of the inputs that the cloud shows for this object, so that no fingerprint counts for them. */
  shownInputs(object: Imported): string[];
  /** Arguments that are other ways to say what the key says. */
  readonly alternatives: Readonly<Record<string, string>>;
  /** Waits until what the deleted object held is free for its successor. */
  released(cloud: Cloud, object: Imported): Promise<void>;
}

export interface KindOptions<N extends string> {
  readonly filters?: ListFilters | undefined;
  /** For a kind whose list does not show the mark: a row that does. */
  markedRow?(cloud: Cloud, id: string): Promise<Row | undefined>;
  /** For a create that would take over what exists: why it must not be sent now. */
  createProblem?(cloud: Cloud, config: KeyValues): Promise<string | undefined>;
  /** Once it is no longer declared, it is deleted only if the run may delete data. */
  readonly holdsData?: boolean;
  /** The arguments that let a delete take its data along. */
  readonly toDeleteData?: Readonly<Partial<Record<N, Value>>>;
  /** The ids of the volumes with data that the cloud would delete with it. */
  dataVolumes?(object: Imported): string[];
  /** The ids of the servers that a delete would take it from, where the cloud does not refuse that. */
  heldBy?(object: Imported): string[];
  /** The ids of the objects that it uses, where its row shows them and its state does not. */
  alsoUses?(row: Row): string[];
  /** Arguments that an import leaves unset, though the object may have them. A secret one need not be listed. */
  readonly unread?: readonly N[];
  /** It always exists. A delete only ends the stack's ownership. */
  readonly permanent?: boolean;
  /** What it used stays in use for a while after its delete has finished. */
  readonly releasesLate?: boolean;
  /** Only one can have each value of this argument, so an undeclared one goes before a new one is created. */
  readonly exclusiveBy?: N;
  /** Arguments that name an object which uses this one, and not one that this one uses. */
  readonly backReferences?: readonly N[];
  readonly replaceable?: Replaceable;
  /** Where it carries its stack's mark. With neither this nor `parents`, the stack keeps a record of it. */
  readonly mark?: MarkField | undefined;
  /** It carries no mark, and belongs to the stack that owns the object in any of these arguments. */
  readonly parents?: readonly N[];
  /** The cloud allows one object for each key, so two stacks cannot each have their own. */
  readonly unique?: boolean;
  /** It is deleted once it is no longer declared, if the parent in this argument still is. */
  readonly prunedIn?: N;
  /** Its id is a name that a user chose. Its record also holds these values, to tell it from another of that name. */
  readonly namedPerUser?: { readonly user: N; readonly content: N };
  /** The attribute that holds the addresses at which it fronts a service. */
  readonly addresses?: N;
  /** Lists that the provider treats as unset when they are empty, each with the flag that asks for an empty one. */
  readonly emptiedBy?: Readonly<Partial<Record<N, N>>>;
  /** Arguments that the provider does not mark as sensitive, but in which people put tokens and keys. */
  readonly concealed?: readonly N[];
  /**
   * The argument that shows why the definition's `managedBy` names a service. With this, a stack refuses such an
   * object, unless it declares the argument itself or a dependant that `takesOver` the object.
   */
  readonly managerField?: N;
  /** The kind of the objects that a service starts to manage when this one refers to them. */
  readonly takesOver?: string;
  /** They are deleted when the parent's arguments ask for it, unless they are declared or carry a stack's mark. */
  readonly defaultChildren?: DefaultChildren;
  /** For arguments of which a declaration may state only a part: keeps the rest out of the comparison. */
  readonly beforeCompare?: Readonly<Partial<Record<N, (pair: ArgumentPair) => AdjustedPair>>>;
  /** Adds the order that the cloud needs but no reference states. It runs for every stack, with this kind or not. */
  addImplicitDependencies?<Node extends GraphNode>(graph: DependencyGraph<Node>): void;
}

/** A resource that a stack can declare. */
export interface Kind<K extends string = string, F extends Fields = Fields> extends KindOptions<string> {
  /** Its name in reports and in `ref` fields, such as "security group". */
  readonly kind: K;
  readonly resource: Resource<F>;
}

/** A program may run without a type check, so a misspelt import arrives as undefined. */
export function checkKind(kind: { readonly resource?: unknown } | undefined, call: string): void {
  if (!kind?.resource) throw new TypeError(`${call} needs a kind that "stackwright" exports, such as network.`);
}
