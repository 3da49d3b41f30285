import type { Body, CollectionFacts, Row } from "../cloud/rest/collection.ts";
import type { Seen } from "../schema/inferred.ts";
import type { CreateOp, Draft, FinishOp, ReadOp, Rules, UpdateOp } from "../schema/operations.ts";
import type { Fields } from "../schema/spec.ts";

type Eventually<T> = T | Promise<T>;

interface Hooks<R extends Row, F extends Fields, Own extends Fields> {
  readonly rules?: Rules<F>;
  plan?(draft: Draft<F>): void;
  /** Adds to the create request. */
  createBody?(op: CreateOp<F>): Eventually<Body | undefined>;
  /** Runs once the object is ready. */
  afterCreate?(op: FinishOp<F>): Promise<void>;
  /** Adds to the update request, given the object as it is now. It runs again if another writer came first. */
  updateBody?(op: UpdateOp<F>, row: R): Eventually<Body | undefined>;
  /** Makes its own requests, after the shared one. */
  update?(op: UpdateOp<F>): Promise<void>;
  read(row: R, op: ReadOp<F>): Eventually<Seen<Own>>;
}

/**
 * A few fields of a REST object with the code that they need. Hooks start in `.with` order, and the update hooks only
 * when one of the part's own fields changes. The hooks that give a body or read run side by side.
 */
export interface Part<R extends Row, Own extends Fields, Used extends Fields = Record<never, never>>
  extends Hooks<R, NoInfer<Own & Used>, NoInfer<Own>> {
  readonly fields: Own;
  /** Fields of the resource or of other parts that the hooks look at. */
  readonly uses?: Used;
}

/** The collection is passed only so that its row type is inferred. */
export function part<R extends Row, Own extends Fields, Used extends Fields = Record<never, never>>(
  _collection: CollectionFacts<R>,
  declaration: Part<NoInfer<R>, Own, Used>,
): Part<R, Own, Used> {
  return declaration;
}
