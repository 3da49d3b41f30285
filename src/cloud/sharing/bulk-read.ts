// Lists that stand in for many reads. They only save time: one that fails or is slow is given up.

import type { ApiReply, Query } from "../connection.ts";
import { unlessFailed } from "../errors.ts";
import type { RestClient } from "../rest/client.ts";
import { withShortTimeout } from "../rest/client.ts";
import type { Body, Collection, Shown } from "../rest/collection.ts";
import { idOf, ownerOf } from "../rest/collection.ts";
import { nextMarker, openPage } from "../rest/paging.ts";
import type { Read } from "./reads.ts";

/**
 * Neutron hides keys in every row according to the caller's rights on the first row, so only the rows of the first
 * row's owner are known to be complete.
 */
export const isWhole = (collection: Collection, object: Body, [first = {}]: readonly Body[]): boolean =>
  ownerOf(collection, object) === ownerOf(collection, first);

/** The complete objects of a page, by id. */
export function wholeObjects(
  collection: Collection,
  objects: readonly Body[],
  requestId: string | undefined,
): Map<string, Shown> {
  const whole = objects.filter((object) => isWhole(collection, object, objects));
  return new Map(
    whole.map((object) => [collection.idKey ? idOf(collection, object) : String(object.id), { object, requestId }]),
  );
}

export interface Page {
  readonly found: ReadonlyMap<string, Shown>;
  /** Where the next page starts, if there is one. */
  readonly next: Query | undefined;
}

export function listRead({ region }: RestClient, collection: Collection, query?: Query): Read {
  const { service, listPath, path, microversion, actsFor } = collection;
  return { region, service, path: listPath ?? path, query, microversion, actsFor };
}

/** The request for one page of the given ids, or else of the project's newest objects. */
export async function pageRead(cloud: RestClient, collection: Collection, query: Query): Promise<Read> {
  if (query.id) return listRead(cloud, collection, query);
  const { projectFilter, newestFirst, mostRows = Infinity } = collection.bulk ?? {};
  const { projectId } = await cloud.connection.identity(cloud.deadline.signal);
  const scope = { ...newestFirst, ...(projectFilter && { [projectFilter]: projectId }) };
  return listRead(cloud, collection, { ...scope, ...query, limit: Math.min(Number(query.limit), mostRows) });
}

export const sendDispensable = (cloud: RestClient, { region: _, method, ...call }: Read): Promise<ApiReply> =>
  withShortTimeout(cloud).request({ ...call, method: method ?? "GET", dispensable: true });

/** The ids of the project's objects that have this status. `undefined` if the list fails. */
export function tryIds(cloud: RestClient, collection: Collection, status: string): Promise<Set<unknown> | undefined> {
  const read = async (): Promise<Set<unknown>> => {
    const reply = await withShortTimeout(cloud).call(collection, [], { query: { status } });
    return new Set(openPage(collection, reply.body).objects.map(({ id }) => id));
  };
  return unlessFailed(read());
}

/** The page that `pageRead` asks for. `undefined` if the list fails. */
export function tryPage(
  cloud: RestClient,
  collection: Collection,
  query: Query,
  send = sendDispensable,
): Promise<Page | undefined> {
  const read = async (): Promise<Page> => {
    const reply = await send(cloud, await pageRead(cloud, collection, query));
    const { page, objects } = openPage(collection, reply.body);
    const found = wholeObjects(collection, objects, reply.requestId);
    if (collection.pagedByOffset)
      return { found, next: objects.length > 0 ? { offset: Number(query.offset ?? 0) + objects.length } : undefined };
    const marker = nextMarker(collection, page);
    return { found, next: marker === undefined ? undefined : { marker } };
  };
  return unlessFailed(read());
}
