// Which stack owns the objects that have no place for a mark. Each record is a tag on a bookkeeping pool, so that it
// is added and removed by one request that is safe to repeat.

import type { Cloud } from "../cloud/cloud.ts";
import { elementsOf } from "../schema/meaning.ts";
import { subnetPools } from "../services/network/api.ts";
import { changeTags } from "../services/network/tags.ts";
import { createPool, listPools, listPoolsIfOffered } from "./bookkeeping.ts";
import { markOf, stackInMark } from "./marks.ts";

const NAME = "stackwright records";
/** Neutron's limit on the tags of one object. */
const MOST_PER_POOL = 50;

interface Pool {
  readonly id: string;
  readonly stack: string | undefined;
  readonly records: Set<string>;
}

/** The records of every stack in the project. Only the holder of a stack's lock may change that stack's. */
export class Records {
  readonly #begin: () => Cloud;
  readonly #pools: Set<Pool>;
  #latestWrite: Promise<unknown> = Promise.resolve();

  /** `begin` gives the cloud for each later write. */
  static async load(reader: Cloud, begin: () => Cloud): Promise<Records> {
    const pools = (await listPoolsIfOffered(reader, NAME)).map(({ id, description, tags }) => ({
      id,
      stack: stackInMark(description),
      records: new Set(elementsOf(tags).map(String)),
    }));
    return new Records(pools, begin);
  }

  private constructor(pools: readonly Pool[], begin: () => Cloud) {
    this.#pools = new Set(pools);
    this.#begin = begin;
  }

  stacksWith(record: string): string[] {
    return [...this.#pools].flatMap(({ stack, records }) => (stack && records.has(record) ? stack : []));
  }

  of(stack: string): string[] {
    return this.#poolsOf(stack).flatMap(({ records }) => [...records]);
  }

  /** A run that was killed between creating a pool and its first record leaves one. */
  hasEmptyPool(stack: string): boolean {
    return this.#poolsOf(stack).some(({ records }) => records.size === 0);
  }

  add(stack: string, record: string): Promise<void> {
    return this.#inTurn(async (cloud) => {
      if (this.stacksWith(record).includes(stack)) return;
      const roomy = this.#poolsOf(stack).find(({ records }) => records.size < MOST_PER_POOL);
      const pool = roomy ?? (await this.#create(cloud, stack));
      await changeTags(cloud, subnetPools, pool.id, [], [record]);
      pool.records.add(record);
    });
  }

  /** A pool goes with its last record. */
  remove(stack: string, unwanted: readonly string[]): Promise<void> {
    return this.#inTurn(async (cloud) => {
      for (const pool of this.#poolsOf(stack)) {
        const dropped = unwanted.filter((record) => pool.records.has(record));
        if (dropped.length === pool.records.size) {
          await cloud.delete(subnetPools, pool.id);
          this.#pools.delete(pool);
        } else if (dropped.length > 0) await changeTags(cloud, subnetPools, pool.id, dropped, []);
        for (const record of dropped) pool.records.delete(record);
      }
    });
  }

  async #create(cloud: Cloud, stack: string): Promise<Pool> {
    const pool = { id: await createPool(cloud, NAME, markOf(stack)), stack, records: new Set<string>() };
    const known = [...this.#pools.add(pool)].map(({ id }) => id);
    for (const { id, description, tags } of await listPools(cloud, NAME)) {
      const isTwin = stackInMark(description) === stack && !known.includes(id) && elementsOf(tags).length === 0;
      if (isTwin) await cloud.delete(subnetPools, id);
    }
    return pool;
  }

  #poolsOf(stack: string): Pool[] {
    return [...this.#pools].filter((pool) => pool.stack === stack);
  }

  #inTurn(write: (cloud: Cloud) => Promise<void>): Promise<void> {
    const done = this.#latestWrite.then(() => write(this.#begin()));
    this.#latestWrite = done.catch(() => {});
    return done;
  }
}
