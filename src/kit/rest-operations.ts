import { deleteAndWait } from "../cloud/rest/background.ts";
import type { RestClient } from "../cloud/rest/client.ts";
import type { Body, Collection, Row } from "../cloud/rest/collection.ts";
import { type ChildCollection, under } from "../cloud/rest/collection.ts";
import { failureOf, isGone, waitFor } from "../cloud/rest/status.ts";
import type { Discoverable, ResourceDeclaration } from "../schema/definition.ts";
import type { Known, Seen } from "../schema/inferred.ts";
import type { CreateOp, DeleteOp, Operations, ReadOp, UpdateOp } from "../schema/operations.ts";
import type { Fields } from "../schema/spec.ts";
import { removeOnceFree } from "./blockers.ts";
import type { Part } from "./part.ts";
import { plainBody, plainChanges, plainValues } from "./plain.ts";

export interface RestDeclaration<R extends Row, F extends Fields>
  extends ResourceDeclaration<F>,
    Partial<Pick<Discoverable<NoInfer<F>>, "identity" | "list">> {
  /** The collection for the object with these values, where that is not the `usual` one. */
  collectionFor?(usual: Collection<R>, values: Body): Collection<R>;
  /** For a child collection: the state's id is `<parent id>/<own id>`. */
  readonly idHasParent?: boolean;
  /** The statuses that end the wait after a create. */
  readonly ready?: readonly string[];
  /** The service's own account of why it gave up a delete, as a sentence. */
  reasonFor?(cloud: RestClient, id: string): Promise<string | undefined>;
  /** Describes what keeps the object from being deleted. */
  blockers?(op: DeleteOp<NoInfer<F>>): Promise<string[]>;
}

export type AnyPart = Part<Row, Fields, Fields>;

/** A REST resource without its types. */
export interface Assembly extends RestDeclaration<Row, Fields> {
  readonly collection: Collection | ChildCollection;
  readonly parts: readonly AnyPart[];
}

export interface RestOperations<F extends Fields> extends Required<Operations<F>> {
  /** The collection that holds the object with these values. */
  collectionOf(values: Known<F>): Collection;
}

export function collectionOf({ collection, collectionFor }: Assembly, values: Body): Collection {
  const usual = "path" in collection ? collection : under(collection, String(values[collection.parentField] ?? ""));
  return collectionFor?.(usual, values) ?? usual;
}

async function merge(body: Body, parts: readonly AnyPart[], add: (part: AnyPart) => unknown): Promise<Body> {
  const merged = { ...body };
  // The parts look things up side by side. Of several failures, the first part's is reported.
  const additions = parts.map(async (part) => add(part));
  await Promise.allSettled(additions);
  for (const addition of additions) {
    for (const [key, value] of Object.entries((await addition) ?? {})) if (value !== undefined) merged[key] = value;
  }
  return merged;
}

/** What the plain fields and each part put into the create request. */
export function createBody<F extends Fields>({ fields, parts }: Assembly, op: CreateOp<F>): Promise<Body> {
  return merge(plainBody(fields, op.want), parts, (part) => part.createBody?.(op as CreateOp<Fields>));
}

/** The values of the plain fields and of each part in one row. */
export async function readRow(
  { fields, parts }: Pick<Assembly, "fields" | "parts">,
  row: Row,
  op: ReadOp<Fields>,
): Promise<Seen<Fields>> {
  const seen = await Promise.all(parts.map((part) => part.read(row, op)));
  return Object.assign(plainValues(fields, row), ...seen);
}

async function update({ fields, parts }: Assembly, collection: Collection, op: UpdateOp<Fields>): Promise<void> {
  const { cloud, id } = op;
  const touched = parts.filter((part) => op.changed(...Object.keys(part.fields)));
  const plain = plainChanges(fields, op.want, op.changed);
  const unlessEmpty = (body: Body): Body | undefined => (Object.keys(body).length > 0 ? body : undefined);
  const write = async (): Promise<void> => {
    if (touched.some((part) => part.updateBody)) {
      await cloud.modify(collection, id, async (row) =>
        unlessEmpty(await merge(plain, touched, (part) => part.updateBody?.(op, row))),
      );
    } else if (unlessEmpty(plain)) {
      await cloud.update(collection, id, plain);
    }
  };
  // Where names are unique, this run may be about to free the new one.
  const mayCollide = collection.recovery?.unique && collection.synchronous && "name" in plain;
  await (mayCollide ? cloud.retryConflict(write) : write());
  for (const part of touched) await part.update?.(op);
}

async function remove(assembly: Assembly, collection: Collection, op: DeleteOp<Fields>): Promise<void> {
  const { cloud, id } = op;
  const send = (): Promise<void> =>
    removeOnceFree(
      cloud,
      collection.name,
      () => cloud.delete(collection, id),
      () => assembly.blockers?.(op),
    );
  if (collection.synchronous) return send();
  await deleteAndWait(cloud, collection, id, { send, reason: async () => assembly.reasonFor?.(cloud, id) });
}

export function restOperations(assembly: Assembly): RestOperations<Fields> {
  const { parts, ready } = assembly;
  const collectionWith = (values: Known<Fields>): Collection => collectionOf(assembly, values);
  return {
    collectionOf: collectionWith,
    plan(draft) {
      for (const part of parts) part.plan?.(draft);
    },
    async create(op) {
      return (await op.cloud.create(collectionWith(op.want), await createBody(assembly, op))).id;
    },
    async finish(op) {
      const { cloud, id } = op;
      const collection = collectionWith(op.want);
      // Not any sooner: Nova can lose an update to a server that it has not scheduled yet.
      if (await cloud.waitWhileBuilding(collection, id)) await cloud.creates.removeTokenEarly();
      if (ready) await waitFor(cloud, collection, id, ready);
      for (const part of parts) await part.afterCreate?.(op);
    },
    async read(op) {
      const collection = collectionWith(op.known);
      const row = await op.cloud.get(collection, op.id);
      if (!row || isGone(collection, row)) return undefined;
      const failure = failureOf(collection, row);
      if (failure) op.warn(failure);
      return readRow(assembly, row, op);
    },
    update: (op) => update(assembly, collectionWith(op.prior), op),
    delete: (op) => remove(assembly, collectionWith(op.prior), op),
  };
}
