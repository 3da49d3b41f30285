// Read-modify-write that keeps other writers' changes.

import { unlessFailed } from "../errors.ts";
import { pause } from "../http/waiting.ts";
import type { RestClient } from "./client.ts";
import type { Body, Collection, Row } from "./collection.ts";

/** Neutron's pause before it repeats a transaction is 0.5 s. This leaves room to spare. */
const RIVAL_PAUSE_MS = 750;

export type Change<R extends Row> = (row: R) => Body | undefined | Promise<Body | undefined>;

const membersOf = (value: unknown): Set<string> =>
  new Set(Array.isArray(value) ? value.map((each) => JSON.stringify(each)) : []);

/** For each member that a write added to a list or took from it, whether a later row still shows that. */
function effectsOf(keys: readonly string[], before: Row, after: Row): ((row: Row) => boolean)[] {
  return keys.flatMap((key) => {
    const [old, made] = [membersOf(before[key]), membersOf(after[key])];
    const moved = [...old, ...made].filter((each) => old.has(each) !== made.has(each));
    return moved.map((each) => (row: Row) => membersOf(row[key]).has(each) === made.has(each));
  });
}

/**
 * When two writes deadlock in its database, Neutron repeats the losing one without its `If-Match`, and so overwrites
 * the other. A write that changes a list is therefore checked again after that pause, and repeated if it was undone.
 */
export async function modify<R extends Row>(
  cloud: RestClient,
  collection: Collection<R>,
  id: string,
  change: Change<R>,
  repeatable: boolean,
): Promise<void> {
  const { deadline, connection } = cloud;
  const write = async (): Promise<{ effects: ((row: Row) => boolean)[]; tookMs: number } | undefined> => {
    const row = await cloud.show(collection, id);
    const body = await change(row);
    if (!body) return undefined;
    const revision = row.revision_number;
    const headers = typeof revision === "number" ? { "If-Match": `revision_number=${revision}` } : undefined;
    const started = performance.now();
    await cloud.update(collection, id, body, { headers, repeatable });
    const written = headers && cloud.seen(collection, id);
    return written && { effects: effectsOf(Object.keys(body), row, written), tookMs: performance.now() - started };
  };
  await deadline.until(`the change to the ${collection.name} ${id} to stay as written`, async () => {
    const done = await cloud.lock(collection, id, () => deadline.retry((error) => error.status === 412, write));
    if (!done?.effects.length) return true;
    const later = pause(connection.scaled(RIVAL_PAUSE_MS) + 1.5 * done.tookMs, deadline.signal);
    const row = await unlessFailed(later.then(() => cloud.fetch(collection, id)));
    return !row || done.effects.every((holds) => holds(row)) || undefined;
  });
}
