// Lists that stand in for many reads. They only save time: one that fails or is slow is given up.
import type { Cloud } from "../cloud.ts";
import type { Query } from "../connection.ts";
import { unlessFailed } from "../errors.ts";
import type { Body, Collection, Shown } from "../rest/collection.ts";
import { nextMarker, openPage } from "../rest/paging.ts";

const LIMIT_MS = 20_000;

/** The cloud for work that several operations wait for. */
export function withSharedLimit(cloud: Cloud): Cloud {
  const { at, signal } = cloud.deadline;
  return cloud.withTimeout(Math.min(LIMIT_MS, at - Date.now()), signal);
}

const projectOf = (object: Body | undefined): unknown => object?.project_id ?? object?.tenant_id;

/** The objects of a page by id. Neutron hides keys from every row by its rights on the first, so only that owner's count. */
export function wholeObjects(objects: readonly Body[], requestId: string | undefined): Map<string, Shown> {
  const alike = objects.filter((object) => projectOf(object) === projectOf(objects[0]));
  return new Map(alike.map((object) => [String(object.id), { object, requestId }]));
}

interface Page {
  readonly found: ReadonlyMap<string, Shown>;
  /** Where the next page starts, if there is one. */
  readonly marker: string | undefined;
}

/** One page of the given ids, or else of the project's objects. `undefined` if the list fails. */
export function tryPage(cloud: Cloud, collection: Collection, query: Query): Promise<Page | undefined> {
  const read = async (): Promise<Page> => {
    const { needsProject, newestFirst } = collection.bulk ?? {};
    const { projectId } = await cloud.connection.identity(cloud.deadline.signal);
    const scope = query.id ? {} : { ...newestFirst, project_id: needsProject ? projectId : undefined };
    const reply = await withSharedLimit(cloud).page(collection, { ...scope, ...query });
    const { page, objects } = openPage(collection, reply.body);
    return { found: wholeObjects(objects, reply.requestId), marker: nextMarker(collection, page) };
  };
  return unlessFailed(read());
}
