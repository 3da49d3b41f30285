// What a stack notes in the cloud, such as the objects that it owns but cannot mark. Each record is a tag on an entry of
// the store, so that it is added and removed by one request that is safe to repeat.

import type { Cloud } from "../cloud/cloud.ts";
import { ApiError } from "../cloud/errors.ts";
import { store } from "../services/converge.ts";
import { markOf, stackInMark } from "./marks.ts";

const NAME = "stackwright records";

interface Entry {
  readonly id: string;
  readonly stack: string | undefined;
  readonly records: Set<string>;
}

/** The records of every stack in the project. Only the holder of a stack's lock may change that stack's. */
export class Records {
  readonly #begin: () => Cloud;
  readonly #entries: Set<Entry>;
  #latestWrite: Promise<unknown> = Promise.resolve();

  /** `begin` gives the cloud for each later write. */
  static async load(reader: Cloud, begin: () => Cloud): Promise<Records> {
    const entries = (await store.listIfOffered(reader, NAME)).map(({ id, description, tags }) => ({
      id,
      stack: stackInMark(description),
      records: new Set(tags),
    }));
    return new Records(entries, begin);
  }

  private constructor(entries: readonly Entry[], begin: () => Cloud) {
    this.#entries = new Set(entries);
    this.#begin = begin;
  }

  stacksWith(record: string): string[] {
    return [...this.#entries].flatMap(({ stack, records }) => (stack && records.has(record) ? stack : []));
  }

  of(stack: string): string[] {
    return this.#entriesOf(stack).flatMap(({ records }) => [...records]);
  }

  /** A run that was killed between creating an entry and its first record leaves one. */
  hasEmptyEntry(stack: string): boolean {
    return this.#entriesOf(stack).some(({ records }) => records.size === 0);
  }

  add(stack: string, wanted: readonly string[]): Promise<void> {
    return this.#enqueue(async (cloud) => {
      const held = new Set(this.of(stack));
      const missing = [...new Set(wanted)].filter((record) => !held.has(record));
      while (missing.length > 0) {
        const withRoom = this.#entriesOf(stack).find(({ records }) => records.size < store.maxTags);
        const entry = withRoom ?? (await this.#create(cloud, stack));
        const added = missing.splice(0, store.maxTags - entry.records.size);
        await store.changeTags(cloud, entry.id, [], added);
        for (const record of added) entry.records.add(record);
      }
    });
  }

  /** An entry is deleted with its last record. */
  remove(stack: string, unwanted: readonly string[]): Promise<void> {
    return this.#enqueue(async (cloud) => {
      for (const entry of this.#entriesOf(stack)) {
        const dropped = [...new Set(unwanted)].filter((record) => entry.records.has(record));
        if (dropped.length === entry.records.size) {
          await store.delete(cloud, entry.id);
          this.#entries.delete(entry);
        } else if (dropped.length > 0) await store.changeTags(cloud, entry.id, dropped, []);
        for (const record of dropped) entry.records.delete(record);
      }
    });
  }

  async #create(cloud: Cloud, stack: string): Promise<Entry> {
    const entry = { id: await store.create(cloud, NAME, markOf(stack)), stack, records: new Set<string>() };
    const known = [...this.#entries.add(entry)].map(({ id }) => id);
    for (const { id, description, tags } of await store.list(cloud, NAME)) {
      const isDuplicate = stackInMark(description) === stack && !known.includes(id) && tags.length === 0;
      if (isDuplicate) await store.delete(cloud, id);
    }
    return entry;
  }

  #entriesOf(stack: string): Entry[] {
    return [...this.#entries].filter((entry) => entry.stack === stack);
  }

  #enqueue(write: (cloud: Cloud) => Promise<void>): Promise<void> {
    const done = this.#latestWrite.then(() => write(this.#begin()));
    this.#latestWrite = done.catch(() => {});
    return done;
  }
}

/** For the records that only help a later prune. A login that may keep none goes on without them. */
export async function unlessForbidden(write: Promise<void>): Promise<boolean> {
  try {
    await write;
    return true;
  } catch (error) {
    if (error instanceof ApiError && error.fromService && [403, 404].includes(error.status)) return false;
    throw error;
  }
}
