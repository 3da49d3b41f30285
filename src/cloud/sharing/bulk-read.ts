// Lists that stand in for many reads. They only save time: one that fails or is slow is given up.

import type { Query } from "../connection.ts";
import { unlessFailed } from "../errors.ts";
import type { RestClient } from "../rest/client.ts";
import { withShortTimeout } from "../rest/client.ts";
import type { Body, Collection, Shown } from "../rest/collection.ts";
import { ownerOf } from "../rest/collection.ts";
import { nextMarker, openPage } from "../rest/paging.ts";

/**
 * The objects of a page, by id. Neutron hides keys in every row according to the caller's rights on the first row, so
 * only the rows of the first row's owner are known to be complete.
 */
export function wholeObjects(
  collection: Collection,
  objects: readonly Body[],
  requestId: string | undefined,
): Map<string, Shown> {
  const alike = objects.filter((object) => ownerOf(collection, object) === ownerOf(collection, objects[0] ?? {}));
  return new Map(alike.map((object) => [String(object.id), { object, requestId }]));
}

interface Page {
  readonly found: ReadonlyMap<string, Shown>;
  /** Where the next page starts, if there is one. */
  readonly marker: string | undefined;
}

/** The ids of the project's objects that have this status. `undefined` if the list fails. */
export function tryIds(cloud: RestClient, collection: Collection, status: string): Promise<Set<unknown> | undefined> {
  const read = async (): Promise<Set<unknown>> => {
    const reply = await withShortTimeout(cloud).call(collection, [], { query: { status } });
    return new Set(openPage(collection, reply.body).objects.map(({ id }) => id));
  };
  return unlessFailed(read());
}

/** One page of the given ids, or else of the project's objects. `undefined` if the list fails. */
export function tryPage(cloud: RestClient, collection: Collection, query: Query): Promise<Page | undefined> {
  const read = async (): Promise<Page> => {
    const { needsProject, newestFirst } = collection.bulk ?? {};
    const { projectId } = await cloud.connection.identity(cloud.deadline.signal);
    const scope = query.id ? {} : { ...newestFirst, project_id: needsProject ? projectId : undefined };
    const reply = await withShortTimeout(cloud).page(collection, { ...scope, ...query });
    const { page, objects } = openPage(collection, reply.body);
    return { found: wholeObjects(collection, objects, reply.requestId), marker: nextMarker(collection, page) };
  };
  return unlessFailed(read());
}
