import type { Json } from "./json.ts";
import { type Indexes, type Row, Table } from "./table.ts";

export interface Snapshot {
  /** The stored rows by collection. */
  rows: Record<string, readonly Row[]>;
  restore(): void;
}

/** What a store holds, as JSON. */
export interface Contents {
  tables: Record<string, Row[]>;
  maps: Record<string, [string, unknown][]>;
}

interface AnyTable {
  get(id: string): unknown;
  all(): Row[];
  update(id: string, values: object): unknown;
  restore(rows: readonly Row[]): void;
}

function known<T>(collections: Map<string, T>, name: string): T {
  const collection = collections.get(name);
  if (!collection) throw new Error(`this sandbox has no collection "${name}"`);
  return collection;
}

/** The objects of one region, across its services. */
export class Store {
  readonly #tables = new Map<string, AnyTable>();
  readonly #maps = new Map<string, Map<string, unknown>>();
  readonly #transitionMs: number;
  readonly #pending: { due: number; step: () => void; isCleanUp?: boolean }[] = [];
  #undo: (() => void)[] | undefined;
  /** When the running request began. Its steps fall due together, so that no reply shows only some of them done. */
  #began: number | undefined;

  readonly #unschedule = (): void => void this.#pending.pop();

  constructor(transitionMs: number) {
    this.#transitionMs = transitionMs;
  }

  table<R extends Row, I extends string = never>(name: string, indexes: Indexes<R, I>): Table<R, I> {
    const table = new Table(indexes, (undo) => this.#undo?.push(undo));
    this.#tables.set(name, table);
    return table;
  }

  /** A map for internal data that the API does not show. Snapshots cover it, and a failed request does not undo it. */
  map<V>(name: string): Map<string, V> {
    const map = new Map<string, V>();
    this.#maps.set(name, map);
    return map;
  }

  /** Ends every transitional status, and returns what the store then holds. */
  contents(): Contents {
    while (this.#pending.length > 0) this.#pending.shift()?.step();
    return {
      tables: Object.fromEntries([...this.#tables].map(([name, table]) => [name, table.all()])),
      maps: Object.fromEntries([...this.#maps].map(([name, map]) => [name, [...map]])),
    };
  }

  /** A table or map that the contents lack stays as it is. */
  load({ tables, maps }: Contents): void {
    this.#pending.length = 0;
    for (const [name, rows] of Object.entries(tables)) known(this.#tables, name).restore(rows);
    for (const [name, entries] of Object.entries(maps)) {
      const map = known(this.#maps, name);
      map.clear();
      for (const [key, value] of entries) map.set(key, value);
    }
  }

  snapshot(): Snapshot {
    const contents = this.contents();
    return { rows: contents.tables, restore: (): void => this.load(contents) };
  }

  /** Runs one request. If it throws, nothing that it wrote or scheduled remains. */
  transaction<T>(work: () => T): T {
    this.#catchUp();
    const undo: (() => void)[] = [];
    this.#undo = undo;
    this.#began = performance.now();
    try {
      return work();
    } catch (error) {
      for (const step of undo.reverse()) step();
      throw error;
    } finally {
      this.#undo = undefined;
      this.#began = undefined;
    }
  }

  /**
   * Ends a transitional status. The step runs before the first request after its time, so no timer is left running.
   * A clean-up follows a request whose own work is done, so a fault cannot give that request up.
   */
  later(step: () => void, { isCleanUp = false } = {}): void {
    this.#pending.push({ due: (this.#began ?? performance.now()) + this.#transitionMs, step, isCleanUp });
    this.#undo?.push(this.#unschedule);
  }

  /** For the `drop` fault: replaces the request's background steps with a rollback. Returns false if it has none. */
  giveUp(): boolean {
    const due = (this.#began ?? 0) + this.#transitionMs;
    const first = this.#pending.findIndex((each) => each.due === due && !each.isCleanUp);
    if (first < 0) return false;
    const undo = (this.#undo ?? []).filter((step) => step !== this.#unschedule).reverse();
    this.#pending.splice(first, Infinity, { due, step: () => undo.forEach((step) => void step()) });
    return true;
  }

  /** Returns whether the object is in this store. A patch that `followsRequest` sees it as the last request left it. */
  patch(collection: string, id: string, values: Json, followsRequest: boolean): boolean {
    if (!followsRequest) this.#catchUp();
    const table = this.#tables.get(collection);
    if (!table?.get(id)) return false;
    table.update(id, values);
    return true;
  }

  #catchUp(): void {
    const now = performance.now();
    while (this.#pending[0] && this.#pending[0].due <= now) this.#pending.shift()?.step();
  }
}
