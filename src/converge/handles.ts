import type { Args, Handle, Name } from "../schema/inferred.ts";
import type { Kind } from "../schema/kind.ts";
import { checkKind } from "../schema/kind.ts";
import type { AnyField, Fields } from "../schema/spec.ts";

type ValueOf<F extends Fields, N extends keyof F> = NonNullable<F[N]["types"]["value"]>;
type ElementOf<T> = T extends readonly (infer E)[] ? E : never;

/** In a template string, a reference would be sent to the cloud as "[object Object]". */
function refuseAsText({ kind }: Handle<string>, field = "id"): never {
  throw new TypeError(`The ${field} of the ${kind} is not known yet: pass it as a whole argument.`);
}

/** Stands for one attribute of a declared object, wherever a value of its type may go. */
export class Attribute<T> {
  declare readonly valueType: T;
  readonly owner: Handle<string>;
  readonly field: string;
  readonly index: number | undefined;

  constructor(owner: Handle<string>, field: string, index?: number) {
    this.owner = owner;
    this.field = field;
    this.index = index;
  }

  toString(): never {
    return refuseAsText(this.owner, this.field);
  }
}

/** Stands for a declared object, wherever the id of one of its kind may go. */
export class ObjectHandle<K extends string = string, F extends Fields = Fields> implements Handle<K> {
  readonly kind: K;
  /** The label of its entry in a report. */
  readonly label: string;
  /** Its id as plain text, for a field that takes ids of several kinds, such as a block device's `uuid`. */
  readonly id: Attribute<string> = new Attribute(this, "id");

  constructor(kind: K, label: string) {
    this.kind = kind;
    this.label = label;
  }

  /**
   * Refers to one attribute of the object.
   *
   * @example
   * stack.add(floatingIp, { pool: "public", port_id: balancer.attr("vip_port_id") });
   */
  attr<N extends Name<F>>(name: N): Attribute<ValueOf<F, N>>;
  /**
   * Refers to one element of an attribute that is a list.
   *
   * @example
   * stack.add(member, { pool_id: backends, address: nic.attr("all_fixed_ips", 0), protocol_port: 6443 });
   */
  attr<N extends Name<F>>(name: N, index: number): Attribute<ElementOf<ValueOf<F, N>>>;
  attr(name: string, index?: number): Attribute<unknown> {
    return new Attribute(this, name, index);
  }

  toString(): never {
    return refuseAsText(this);
  }
}

export class Named<K extends string = string> implements Handle<K> {
  readonly kind: K;
  readonly target: Kind;
  readonly name: string;

  constructor(target: Kind<K>, name: string) {
    this.kind = target.kind;
    this.target = target;
    this.name = name;
  }

  toString(): never {
    return refuseAsText(this);
  }
}

/**
 * Refers to an existing object of the project, or one that is shared with it, by its name alone. A run refuses a name
 * that no object has, or that more than one has.
 *
 * @example
 * stack.add(port, { name: "api-1", network_id: named(network, "cluster") });
 */
export function named<K extends string>(kind: Kind<K, { readonly name: AnyField }>, name: string): Handle<K> {
  checkKind(kind, "named");
  if (!kind.resource.fields.name) {
    throw new TypeError(`named cannot find a kind that has no name: ${kind.kind}. Declare it with stack.add.`);
  }
  return new Named(kind, name);
}

/** An attribute may hold any value that the cloud shows, so the choices of an argument are checked in the run. */
type Widened<T> = T extends string
  ? string
  : T extends number
    ? number
    : T extends boolean
      ? boolean
      : { [N in keyof T]: Widened<T[N]> };

type Input<T> =
  T extends Handle<string>
    ? T
    : T extends string | number | boolean
      ? T | Attribute<Widened<T>>
      : T extends readonly (infer E)[]
        ? readonly Input<E>[] | Attribute<readonly Widened<E>[]>
        : { [N in keyof T]: Input<T[N]> };

/** The provider's arguments, with handles and attributes in place of values that the cloud picks. */
export type Arguments<F extends Fields> = { [N in keyof Args<F>]: Input<Args<F>[N]> };
