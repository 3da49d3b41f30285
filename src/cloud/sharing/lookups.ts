// Data sources that ask at about the same time share a request. It is sent after each asked, so it is never stale.

import { groupBy } from "../../group-by.ts";
import type { ApiReply, Query } from "../connection.ts";
import { unlessFailed } from "../errors.ts";
import type { RestClient } from "../rest/client.ts";
import { type Body, type Collection, collectionKey } from "../rest/collection.ts";
import { nextMarker, openPage } from "../rest/paging.ts";
import { Batches } from "./batches.ts";
import { isWhole, listRead, sendDispensable } from "./bulk-read.ts";
import { keyOf, type Read } from "./reads.ts";

/** An engine asks for its next data sources a few milliseconds apart. */
const GATHERING_MS = 5;

export class Lookups {
  readonly #batches = new Batches();

  /** One request for identical reads. */
  reply(cloud: RestClient, read: Read, send: () => Promise<ApiReply>): Promise<ApiReply> {
    const serve = async (): Promise<() => ApiReply> => {
      const reply = await send();
      return () => reply;
    };
    return this.#batches.join(keyOf(read), { item: read, serve, quietMs: cloud.connection.scaled(GATHERING_MS) });
  }

  /**
   * The rows of a list, from one request for the lists that differ only in the value of a filter which takes several.
   * `undefined` if the caller must list them itself.
   */
  async rows(cloud: RestClient, collection: Collection, query: Query): Promise<Body[] | undefined> {
    const { byId, owner } = collection.bulk ?? {};
    const key = byId && ["id", "name", owner?.key].find((each) => each && typeof query[each] === "string");
    if (!key) return undefined;
    const { [key]: value, ...others } = query;
    const serve = async (values: readonly string[]): Promise<(value: string) => Body[] | undefined> => {
      const merged = { ...others, [key]: [...new Set(values)] };
      // Only one page is used, since Neutron hides keys page by page.
      const list = async (): Promise<readonly Body[] | undefined> => {
        const reply = await sendDispensable(cloud, listRead(cloud, collection, merged));
        const { page, objects } = openPage(collection, reply.body);
        return nextMarker(collection, page) === undefined ? objects : undefined;
      };
      const rows = values.length > 1 ? await unlessFailed(list()) : undefined;
      const byValue = groupBy(rows ?? [], (row) => String(row[key]));
      return (each) => {
        const own = byValue.get(each);
        return rows && own?.every((row) => isWhole(collection, row, rows)) ? own : undefined;
      };
    };
    const kind = JSON.stringify([collectionKey(cloud.region, collection), key, others]);
    return this.#batches.join(kind, { item: String(value), serve, quietMs: cloud.connection.scaled(GATHERING_MS) });
  }
}
