// The list and the keys of a REST resource, derived from its collection.
import pLimit from "p-limit";
import type { Cloud } from "../cloud/cloud.ts";
import { unlessGone } from "../cloud/errors.ts";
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
  /** What an import would leave out. */
  known?(row: R): Listed["known"];
  /** For a change that does not end by itself. */
  pending?(row: R): Listed["pending"];
}

/** The collection's rows as they were when the account first asked, without those of deleted objects. */
export function listedOnce<R extends Row>({ cloud, projectId }: ListOp, collection: Collection<R>): Promise<R[]> {
  const query = { ...collection.listQuery, project_id: collection.bulk?.needsProject ? projectId : undefined };
  return cloud.once(JSON.stringify(["list", collection.service, collection.path, query]), async () =>
    (await cloud.list(collection, query)).filter((row) => !isGone(collection, row)),
  );
}

/** The ids of the parents whose children are wanted. */
export async function parentIds(op: ListOp, parents: Collection): Promise<string[]> {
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
    const rows = listedOnce(op, childrenOf(id));
    return [id, (await (op.parent === undefined ? unlessGone(rows) : rows)) ?? []];
  };
  const limit = pLimit(LISTS_AT_ONCE);
  return Promise.all((await parentIds(op, parents)).map((id) => limit(rowsOf, id)));
}

export function childRows<R extends Row>(op: ListOp, children: ChildCollection<R>): Promise<[string, R[]][]> {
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
  const { collection, fields } = listing;
  const describe = (rowCollection: Collection, row: Row, place: KeyValues): Listed => {
    const found = listedRow(rowCollection, row, { ...plainValues(fields, row), ...place, ...listing.values?.(row) });
    return {
      ...found,
      ...listing.idsOf(row.id, found.values),
      collection: rowCollection,
      known: listing.known?.(row) ?? {},
      pending: listing.pending?.(row) ?? found.pending,
    };
  };
  if ("path" in collection) {
    for (const row of await (listing.rows?.(op) ?? listedOnce(op, collection))) yield describe(collection, row, {});
    return;
  }
  for (const [id, rows] of await childRows(op, collection)) {
    for (const row of rows) yield describe(under(collection, id), row, { [collection.parentField]: id });
  }
}
