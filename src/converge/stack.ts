import type { Handle } from "../schema/inferred.ts";
import type { Fields } from "../schema/spec.ts";
import { checkStackOptions } from "./check-options.ts";
import { type Declared, declare } from "./declaration.ts";
import type { Arguments, ObjectHandle } from "./handles.ts";
import type { Kind } from "./kinds.ts";
import type { READING } from "./lifecycles.ts";
import { UNNAMED } from "./marks.ts";
import type { ObjectOptions, RunOptions, StackOptions } from "./options.ts";
import type { Report } from "./report.ts";
import { run } from "./run.ts";

/**
 * Objects that should exist. It keeps no state: each run finds them by their natural keys, and changes only
 * those that carry its mark. What goes wrong with an object is in the report; a run rejects only if its options are
 * wrong or it cannot log in.
 */
export class Stack {
  readonly #options: StackOptions;
  readonly #declared = new Map<Handle<string>, Declared>();

  constructor(options: StackOptions = {}) {
    checkStackOptions(options);
    this.#options = options;
  }

  /** Declares an object that is only looked up, so that its key is all that it needs. */
  add<K extends string, F extends Fields>(
    kind: Kind<K, F>,
    args: Partial<Arguments<NoInfer<F>>>,
    options: ObjectOptions<NoInfer<K>> & { readonly lifecycle: (typeof READING)[number] },
  ): ObjectHandle<K, F>;
  /** Declares an object. */
  add<K extends string, F extends Fields>(
    kind: Kind<K, F>,
    args: Arguments<NoInfer<F>>,
    options?: ObjectOptions<NoInfer<K>>,
  ): ObjectHandle<K, F>;
  add(kind: Kind, args: object, options: ObjectOptions<"port"> = {}): ObjectHandle {
    const declared = declare(kind, args, options, this.#declared, this.#options.name ?? UNNAMED);
    this.#declared.set(declared.handle, declared);
    return declared.handle;
  }

  /** What `apply` would do. It cannot write. */
  plan(options: RunOptions = {}): Promise<Report> {
    return this.#run("plan", options);
  }

  /** Plans the whole stack and then, unless a declaration was refused, creates and updates. */
  apply(options: RunOptions = {}): Promise<Report> {
    return this.#run("apply", options);
  }

  /** What `destroy` would do. It cannot write. */
  planDestroy(options: RunOptions = {}): Promise<Report> {
    return this.#run("plan-destroy", options);
  }

  /** Deletes the declared objects that carry the stack's mark, dependants first. */
  destroy(options: RunOptions = {}): Promise<Report> {
    return this.#run("destroy", options);
  }

  #run(operation: Report["operation"], options: RunOptions): Promise<Report> {
    return run(operation, [...this.#declared.values()], this.#options, options);
  }
}
