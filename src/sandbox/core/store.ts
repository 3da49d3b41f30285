import type { Json } from "./json.ts";
import { type Indexes, type Row, Table } from "./table.ts";

/** The objects of one region, across its services. */
export class Store {
  readonly #tables = new Map<string, { get(id: string): unknown; update(id: string, values: object): unknown }>();
  readonly #transitionMs: number;
  readonly #pending: { due: number; step: () => void }[] = [];
  #undo: (() => void)[] | undefined;

  constructor(transitionMs: number) {
    this.#transitionMs = transitionMs;
  }

  table<R extends Row, I extends string = never>(name: string, indexes: Indexes<R, I>): Table<R, I> {
    const table = new Table(indexes, (undo) => this.#undo?.push(undo));
    this.#tables.set(name, table);
    return table;
  }

  /** Runs one request. If it throws, nothing that it wrote or scheduled remains. */
  transaction<T>(work: () => T): T {
    this.#catchUp();
    const undo: (() => void)[] = [];
    this.#undo = undo;
    try {
      return work();
    } catch (error) {
      for (const step of undo.reverse()) step();
      throw error;
    } finally {
      this.#undo = undefined;
    }
  }

  /** Ends a passing status. The step runs before the first request after its time, so no timer is left running. */
  later(step: () => void): void {
    this.#pending.push({ due: performance.now() + this.#transitionMs, step });
    this.#undo?.push(() => this.#pending.pop());
  }

  /** Returns whether the object is in this store. */
  patch(collection: string, id: string, values: Json): boolean {
    this.#catchUp();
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
