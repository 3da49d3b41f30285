// Read-modify-write that keeps other writers' changes.

import { unlessFailed } from "../errors.ts";
import { pause } from "../http/waiting.ts";
import type { RestClient } from "./client.ts";
import type { Body, Collection, Row } from "./collection.ts";

/** Neutron's pause before it repeats a transaction is 0.5 s. This leaves room to spare. */
const RIVAL_PAUSE_MS = 750;

/**
 * Victoria's Neutron raises the revision halfway through some writes, such as a gateway's, and then refuses the rest
 * every time. A body that stays the same through this many refusals has no rival for its fields, and goes unguarded.
 */
const MAX_GUARDED_TRIES = 3;

export type Change<R extends Row> = (row: R) => Body | undefined | Promise<Body | undefined>;

export interface ModifyOptions {
  /** False for a change that must not be sent twice. */
  readonly repeatable?: boolean;
  /** Called once the write is answered, ahead of the pause before the second look. */
  written?(): void;
}

const membersOf = (value: unknown): Set<string> =>
  new Set(Array.isArray(value) ? value.map((each) => JSON.stringify(each)) : []);

/** A member that a write added to a list, or took from it. */
interface Effect {
  readonly member: string;
  holds(row: Row): boolean;
}

function effectsOf(keys: readonly string[], before: Row, after: Row): Effect[] {
  return keys.flatMap((key) => {
    const [old, made] = [membersOf(before[key]), membersOf(after[key])];
    const moved = [...old, ...made].filter((each) => old.has(each) !== made.has(each));
    return moved.map((each) => ({
      member: JSON.stringify([after.id, key, each]),
      holds: (row: Row): boolean => membersOf(row[key]).has(each) === made.has(each),
    }));
  });
}

/** By connection, the last effect on each member. What this run has since reversed on purpose is not made anew. */
const lastEffects = new WeakMap<object, Map<string, Effect>>();

/**
 * When two writes deadlock in its database, Neutron repeats the losing one without its `If-Match`, and so overwrites
 * the other. A write that changes a list is therefore checked again after that pause, and repeated if it was undone.
 */
export async function modify<R extends Row>(
  cloud: RestClient,
  collection: Collection<R>,
  id: string,
  change: Change<R>,
  { repeatable = true, written: onWritten }: ModifyOptions,
): Promise<void> {
  const { deadline, connection } = cloud;
  const last = lastEffects.get(connection) ?? new Map<string, Effect>();
  lastEffects.set(connection, last);
  let effects: Effect[] = [];
  let tried = { body: "", times: 0 };
  const stands = (row: Row): boolean => effects.every((each) => last.get(each.member) !== each || each.holds(row));
  /** Gives how long the write took, if it must be looked at again. */
  const write = async (): Promise<number | undefined> => {
    const row = await cloud.show(collection, id);
    if (effects.length > 0 && stands(row)) return undefined;
    const body = await change(row);
    if (!body) return undefined;
    const revision = row.revision_number;
    const text = JSON.stringify(body);
    tried = { body: text, times: text === tried.body ? tried.times + 1 : 1 };
    const hasRevision = typeof revision === "number";
    const isGuarded = hasRevision && tried.times <= MAX_GUARDED_TRIES;
    const headers = isGuarded ? { "If-Match": `revision_number=${revision}` } : undefined;
    const started = performance.now();
    await cloud.update(collection, id, body, { headers, repeatable });
    tried.times = 0;
    const written = hasRevision && cloud.seen(collection, id);
    effects = written ? effectsOf(Object.keys(body), row, written) : [];
    for (const effect of effects) last.set(effect.member, effect);
    return effects.length > 0 ? performance.now() - started : undefined;
  };
  await deadline.until(`the change to the ${collection.name} ${id} to stay as written`, async () => {
    const tookMs = await cloud.lock(collection, id, () => deadline.retry((error) => error.status === 412, write));
    onWritten?.();
    if (tookMs === undefined) return true;
    const later = pause(connection.scaled(RIVAL_PAUSE_MS) + 1.5 * tookMs, deadline.signal);
    const row = await unlessFailed(later.then(() => cloud.fetch(collection, id)));
    return !row || stands(row) || undefined;
  });
}
