import * as v from "valibot";
import type { Query } from "../connection.ts";
import { ApiError, CloudError } from "../errors.ts";
import { anyObject, type Body, type Collection, parseReply, type Row, toRow } from "./collection.ts";

const MAX_PAGES = 10_000;
const PAGE_SIZE = 1000;
const MAX_RESTARTS = 3;
/** Each object that is made meanwhile can push one that was seen onto the next page by offset. */
const MAX_SHIFTS = 20;

const objects = v.array(anyObject);
const linkList = v.array(v.object({ rel: v.string(), href: v.string() }));
const linkMap = v.object({ next: v.string() });

type FetchPage = (query: Query) => Promise<unknown>;

function nextLink(collection: Collection, page: Body): string | undefined {
  // Cinder names the links of its volume types in the singular.
  const links = page[`${collection.listEnvelope}_links`] ?? page[`${collection.envelope}_links`] ?? page.links;
  if (v.is(linkList, links)) return links.find((link) => link.rel === "next")?.href;
  return [page.links, page].find((holder) => v.is(linkMap, holder))?.next;
}

/** A link can name another host or drop our filters, so only its marker is used. */
export function nextMarker(collection: Collection, page: Body): string | undefined {
  const link = nextLink(collection, page);
  if (link === undefined) return undefined;
  const marker = new URLSearchParams(link.slice(link.indexOf("?") + 1)).get("marker");
  if (!marker)
    throw new CloudError(`The ${collection.name} list is incomplete: its link to the next page has no marker.`);
  return marker;
}

/** One page of a list, and its objects as they came. */
export function openPage(collection: Collection, reply: unknown): { page: Body; objects: Body[] } {
  const what = `the ${collection.name} list`;
  const page = parseReply(anyObject, reply, what);
  if (page.truncated === true && !nextLink(collection, page))
    throw new CloudError(`The service cut ${what} short. Use a narrower filter.`);
  return { page, objects: parseReply(objects, page[collection.listEnvelope], what) };
}

async function readPages<R extends Row>(collection: Collection<R>, fetchPage: FetchPage, enough: number): Promise<R[]> {
  const rows = new Map<string, R>();
  const visited = new Set<string>();
  const size = collection.pagedByOffset || collection.needsLimit ? { limit: PAGE_SIZE } : {};
  let position: Query = size;
  let offset = 0;
  let shifts = 0;
  while (visited.size < MAX_PAGES) {
    const { page, objects } = openPage(collection, await fetchPage(position));
    const found = objects.map((each) => toRow(collection, each));
    for (const row of found) rows.set(row.id, row);
    const marker = collection.pagedByOffset ? found.at(-1)?.id : nextMarker(collection, page);
    if (marker === undefined || rows.size > enough) return [...rows.values()];
    if (visited.has(marker) && !(collection.pagedByOffset && shifts++ < MAX_SHIFTS)) break;
    visited.add(marker);
    offset += found.length;
    position = { ...size, ...(collection.pagedByOffset ? { offset } : { marker }) };
  }
  throw new CloudError(`The pages of the ${collection.name} list do not end: gave up after ${visited.size + 1}.`);
}

/** Every row of a list. It starts over when the object that marks the next page is deleted meanwhile. */
export async function listAll<R extends Row>(
  collection: Collection<R>,
  fetchPage: FetchPage,
  enough: number,
): Promise<R[]> {
  for (let restarts = 0; ; restarts++) {
    let marked = false;
    try {
      return await readPages(
        collection,
        (position) => {
          marked = position.marker !== undefined;
          return fetchPage(position);
        },
        enough,
      );
    } catch (error) {
      const markerLost = marked && error instanceof ApiError && [400, 404].includes(error.status);
      if (!markerLost || restarts === MAX_RESTARTS) throw error;
    }
  }
}
