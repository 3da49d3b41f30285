// What `converge` needs to know of a resource beyond its definition. Each service says it in its `converge.ts`.
import type { Resource } from "./definition.ts";
import type { PrivateState } from "./private-state.ts";
import type { Fields } from "./spec.ts";
import type { Value, Values } from "./values.ts";

/** The arguments that can hold the mark that says which stack owns an object. */
export type MarkField = "tags" | "metadata" | "description";

/** One argument of an existing object, before it is compared with its declaration. */
export interface ArgumentPair {
  readonly declared: Value;
  readonly current: Value;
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

export interface KindOptions<N extends string> {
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
