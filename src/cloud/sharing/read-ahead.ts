// Sends the reads that the last run made before the engine asks for them, so that a chain of objects which refer to one
// another costs one round trip. A reply answers only the very request that it was sent for, so a wrong hint only wastes
// a request.
import pLimit from "p-limit";
import { groupBy } from "../../group-by.ts";
import type { ApiReply, Query } from "../connection.ts";
import { keyOf, keyWithoutQuery, type Read } from "./reads.ts";

/** Enough for all the reads of a small module, and few enough for a cloud's workers. */
const AT_ONCE = 32;

export class ReadAhead {
  readonly #replies = new Map<string, () => Promise<ApiReply>>();
  readonly #byPlace: Map<string, Read[]>;

  constructor(reads: readonly Read[], send: (read: Read) => Promise<ApiReply>) {
    this.#byPlace = groupBy(reads, keyWithoutQuery);
    const inTurn = pLimit(AT_ONCE);
    for (const read of reads) {
      let reply: Promise<ApiReply> | undefined;
      // A read that is needed before its turn is sent at once.
      const sendOnce = (): Promise<ApiReply> => {
        reply ??= send(read);
        return reply;
      };
      this.#replies.set(keyOf(read), sendOnce);
      inTurn(sendOnce).catch(() => {});
    }
  }

  replyTo(read: Read): Promise<ApiReply> | undefined {
    return this.#replies.get(keyOf(read))?.();
  }

  /** The queries of the reads that go to the same place as this one. */
  queriesLike(read: Read): Query[] {
    return (this.#byPlace.get(keyWithoutQuery(read)) ?? []).map(({ query = {} }) => query);
  }
}
