// The list and the keys of a REST resource, derived from its collection.
import pLimit from "p-limit";
import type { Cloud } from "../cloud/cloud.ts";
import { ApiError } from "../cloud/errors.ts";
import { type ChildCollection, type Collection, ownerOf, type Row, under } from "../cloud/rest/collection.ts";
import { failureOf, isGone, pendingStatus, waitFor } from "../cloud/rest/status.ts";
import type { KeyOptions, KeyValues, Listed, ListOp } from "../schema/listing.ts";
import type { Fields } from "../schema/spec.ts";
import { plainValues } from "./plain.ts";

const LISTS_AT_ONCE = 8;

export interface RestListOptions<R extends Row, F extends Fields> extends KeyOptions<F> {
  /** Every row, where the collection's own list is slower or does not serve. */
  rows?(op: ListOp): Promise<R[]>;
  /** The values of key fields that are no plain key of the row. */
  values?(row: R): KeyValues;
  /** Whether other projects may use it, where the collection's `sharedKeys` cannot tell. */
  shared?(row: R): boolean;
  /** What an import would leave out. */
  known?(row: R): Listed["known"];
  /** For a change that does not end by itself. */
  pending?(row: R): Listed["pending"];
}

/** The collection's rows as they were when the account first asked, without those of deleted objects. */
export function listedOnce<R extends Row>(op: ListOp, collection: Collection<R>): Promise<R[]> {
  const { cloud, projectId } = op;
  const only = op.only?.collection === collection.name ? op.only : undefined;
  const project_id = collection.bulk?.projectFilter === "project_id" ? projectId : undefined;
  const query = { ...collection.listQuery, ...only?.query, project_id };
  const load = async (): Promise<R[]> => {
    if (only?.id === undefined) return cloud.list(collection, query);
    const row = await cloud.get(collection, only.id);
    return row ? [row] : [];
  };
  return cloud.once(
    JSON.stringify(["list", collection.service, collection.path, collection.actsFor, query, only?.id]),
    async () => (await load()).filter((row) => !isGone(collection, row)),
  );
}

/** The project whose objects are wanted, by default the login's. */
export async function wantedProject({ cloud, projectId }: ListOp): Promise<string | undefined> {
  return projectId ?? (await cloud.connection.identity(cloud.deadline.signal)).projectId;
}

/** The wanted project, unless it is the login's. */
async function otherProject({ cloud, projectId }: ListOp): Promise<string | undefined> {
  return projectId && projectId !== (await wantedProject({ cloud })) ? projectId : undefined;
}

/** The ids of the parents whose children are wanted. */
async function parentIds(op: ListOp, parents: Collection): Promise<string[]> {
  if (op.parent !== undefined) return [op.parent];
  const isWanted = (row: Row): boolean => !op.projectId || (ownerOf(parents, row) ?? op.projectId) === op.projectId;
  return (await listedOnce(op, parents)).filter(isWanted).map(({ id }) => id);
}

/** Each wanted parent's id with its children. A parent that is deleted meanwhile has none, unless it was asked for. */
export async function rowsByParent<R extends Row>(
  op: ListOp,
  parents: Collection,
  childrenOf: (parentId: string) => Collection<R>,
): Promise<[string, R[]][]> {
  const rowsOf = async (id: string): Promise<[string, R[]]> => {
    const children = childrenOf(id);
    const rows = listedOnce(op, children).catch((error: unknown): R[] => {
      if (!(error instanceof ApiError)) throw error;
      const refusal = error.notFound ? "gone" : children.parentRefusal?.(error);
      if (refusal === "has none" || (refusal === "gone" && op.parent === undefined)) return [];
      if (refusal !== "not now" || !op.onGap) throw error;
      op.onGap(
        `The ${parents.name} ${id} cannot list its ${children.listEnvelope}, so they are left out: ${error.detail}`,
      );
      return [];
    });
    return [id, await rows];
  };
  const limit = pLimit(LISTS_AT_ONCE);
  return Promise.all((await parentIds(op, parents)).map((id) => limit(rowsOf, id)));
}

function childRows<R extends Row>(op: ListOp, children: ChildCollection<R>): Promise<[string, R[]][]> {
  return rowsByParent(op, children.parent, (id) => under(children, id));
}

export function listedRow<R extends Row>(collection: Collection<R>, row: R, values: KeyValues): Listed {
  const status = pendingStatus(collection, row);
  const isAtRest = (now: R): boolean => !pendingStatus(collection, now) && !failureOf(collection, now);
  const settle = (cloud: Cloud): Promise<R> => waitFor(cloud, collection, row.id, isAtRest);
  return {
    id: row.id,
    values,
    row,
    projectId: ownerOf(collection, row),
    shared: collection.sharedKeys?.some((key) => row[key] === true) ?? false,
    failure: failureOf(collection, row),
    pending: status ? { status, settle } : undefined,
  };
}

export interface RestListing extends RestListOptions<Row, Fields> {
  readonly collection: Collection | ChildCollection;
  /** The fields whose values a listed object gives. */
  readonly fields: Fields;
  /** The state's id and the import id of the object with this id and these values. */
  idsOf(id: string, values: KeyValues): Pick<Listed, "id" | "importId">;
}

export async function* listRest(listing: RestListing, op: ListOp): AsyncIterable<Listed> {
  const { fields } = listing;
  const actsFor = listing.actsForProject ? await otherProject(op) : undefined;
  const usual = listing.collection;
  const collection =
    "path" in usual ? { ...usual, actsFor } : { ...usual, actsFor, parent: { ...usual.parent, actsFor } };
  const project = actsFor ? { project_id: actsFor } : {};
  const describe = (rowCollection: Collection, row: Row, place: KeyValues): Listed => {
    const found = listedRow(rowCollection, row, { ...plainValues(fields, row), ...place, ...listing.values?.(row) });
    return {
      ...found,
      ...listing.idsOf(row.id, { ...found.values, ...project }),
      collection: rowCollection,
      known: listing.known?.(row) ?? {},
      shared: listing.shared?.(row) ?? found.shared ?? false,
      pending: listing.pending?.(row) ?? found.pending,
    };
  };
  if ("path" in collection) {
    const found = op.rows?.filter((row) => !isGone(collection, row));
    for (const row of found ?? (await (listing.rows?.(op) ?? listedOnce(op, collection))))
      yield describe(collection, row, {});
    return;
  }
  // A project may keep children in a parent that another has shared with it.
  const scope = listing.actsForProject ? { ...op, projectId: undefined } : op;
  for (const [id, rows] of await childRows(scope, collection)) {
    for (const row of rows) yield describe(under(collection, id), row, { [collection.parentField]: id });
  }
}

/** Each parent's id with each of its children's, for children that only link the parent to another object. */
export async function linkedIds(op: ListOp, links: ChildCollection): Promise<[parent: string, other: string][]> {
  return (await childRows(op, links)).flatMap(([parent, rows]) => rows.map(({ id }): [string, string] => [parent, id]));
}
