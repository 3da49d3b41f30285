import type { Handle } from "../schema/inferred.ts";
import type { Kind } from "../schema/kind.ts";
import type { Fields } from "../schema/spec.ts";
import { checkStackOptions } from "./check-options.ts";
import { type AnyObjectOptions, type DeclaredObject, declare } from "./declaration.ts";
import type { Arguments, ObjectHandle } from "./handles.ts";
import type { READING } from "./lifecycles.ts";
import { UNNAMED } from "./marks.ts";
import type { ObjectOptions, RunOptions, StackOptions } from "./options.ts";
import type { Report } from "./report.ts";
import { run } from "./run.ts";

/**
 * Objects that should exist. It keeps no state: each run finds them by their natural keys, and changes only
 * those that carry its mark. What goes wrong with an object is in the report; a run rejects only if its options are
 * wrong or it cannot log in.
 *
 * @example
 * const stack = new Stack({ name: "cluster", provider: { cloud: "production" } });
 * stack.add(network, { name: "cluster" });
 * const report = await stack.apply();
 */
export class Stack {
  readonly #options: StackOptions;
  readonly #declared = new Map<Handle<string>, DeclaredObject>();

  constructor(options: StackOptions = {}) {
    checkStackOptions(options);
    this.#options = options;
  }

  /**
   * Declares an object that is only looked up. It needs only the arguments that find it.
   *
   * @example
   * const nodes = stack.add(subnet, { name: "nodes" }, { lifecycle: "exists-and-validates" });
   */
  add<K extends string, F extends Fields>(
    kind: Kind<K, F>,
    args: Partial<Arguments<NoInfer<F>>>,
    options: ObjectOptions<NoInfer<K>> & { readonly lifecycle: (typeof READING)[number] },
  ): ObjectHandle<K, F>;
  /**
   * Declares an object, and returns a handle by which other objects can refer to it.
   *
   * @example
   * const net = stack.add(network, { name: "cluster" });
   * stack.add(subnet, { name: "nodes", network_id: net, cidr: "10.9.0.0/24" });
   */
  add<K extends string, F extends Fields>(
    kind: Kind<K, F>,
    args: Arguments<NoInfer<F>>,
    options?: ObjectOptions<NoInfer<K>>,
  ): ObjectHandle<K, F>;
  add(kind: Kind, args: object, options: AnyObjectOptions = {}): ObjectHandle {
    const declared = declare(kind, args, options, this.#declared, this.#options.name ?? UNNAMED);
    this.#declared.set(declared.handle, declared);
    return declared.handle;
  }

  /**
   * Reports what `apply` would do, and writes nothing.
   *
   * @example
   * const plan = await stack.plan();
   * for (const { action, label } of plan.objects) console.log(action, label);
   */
  plan(options: RunOptions = {}): Promise<Report> {
    return this.#run("plan", options);
  }

  /**
   * Plans the whole stack and then, unless a declaration was refused, creates, updates, rolls and prunes.
   *
   * @example
   * const report = await stack.apply({ signal: AbortSignal.timeout(600_000) });
   * if (!report.ok) console.error(report.objects.flatMap(({ error }) => error ?? []));
   */
  apply(options: RunOptions = {}): Promise<Report> {
    return this.#run("apply", options);
  }

  /**
   * Reports what `destroy` would do, and writes nothing.
   *
   * @example
   * const plan = await stack.planDestroy();
   * const deleted = plan.objects.filter(({ action }) => action === "delete");
   */
  planDestroy(options: RunOptions = {}): Promise<Report> {
    return this.#run("plan-destroy", options);
  }

  /**
   * Deletes the objects that carry the stack's mark, dependants first. A stack with no name deletes only declared ones.
   *
   * @example
   * await stack.destroy({ onEvent: ({ type, object }) => console.log(type, object.label) });
   */
  destroy(options: RunOptions = {}): Promise<Report> {
    return this.#run("destroy", options);
  }

  #run(operation: Report["operation"], options: RunOptions): Promise<Report> {
    return run(operation, [...this.#declared.values()], this.#options, options);
  }
}
