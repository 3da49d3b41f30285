export interface Row {
  readonly id: string;
}

/** For each index, the keys under which a row is found. */
export type Indexes<R, I extends string> = Record<I, (row: R) => readonly (string | null)[]>;

/** Rows by id, with secondary indexes. Rows are never changed in place, so every write can be undone. */
export class Table<R extends Row, I extends string = never> {
  readonly #rows = new Map<string, R>();
  readonly #indexes = new Map<string, { keys: Indexes<R, I>[I]; rows: Map<string, Map<string, R>> }>();
  readonly #onWrite: (undo: () => void) => void;

  constructor(indexes: Indexes<R, I>, onWrite: (undo: () => void) => void) {
    for (const name in indexes) this.#indexes.set(name, { keys: indexes[name], rows: new Map() });
    this.#onWrite = onWrite;
  }

  get(id: string): R | undefined {
    return this.#rows.get(id);
  }

  all(): R[] {
    return [...this.#rows.values()];
  }

  by(index: I, key: string): R[] {
    return [...this.#indexed(index, key)];
  }

  first(index: I, key: string): R | undefined {
    const [row] = this.#indexed(index, key);
    return row;
  }

  /** The only rows that can match a query, found through the narrowest index that it names. */
  candidates(query: URLSearchParams): R[] {
    if (query.get("id")) return [...new Set(query.getAll("id"))].flatMap((id) => this.get(id) ?? []);
    const found = [...this.#indexes.keys()]
      .filter((index) => query.get(index))
      .map((index) => [...new Set(query.getAll(index).flatMap((key) => [...this.#indexed(index, key)]))]);
    return found.sort((a, b) => a.length - b.length)[0] ?? this.all();
  }

  insert(row: R): R {
    this.#write(row.id, row);
    return row;
  }

  update(id: string, values: Partial<R>): R {
    const row = this.get(id);
    if (!row) throw new Error(`No row ${id} to update`);
    return this.insert({ ...row, ...values });
  }

  delete(id: string): void {
    this.#write(id, undefined);
  }

  /** Makes these the only rows, in this order. */
  restore(rows: readonly R[]): void {
    this.#rows.clear();
    for (const index of this.#indexes.values()) index.rows.clear();
    for (const row of rows) this.#set(row.id, row);
  }

  #indexed(index: string, key: string): Iterable<R> {
    return this.#indexes.get(index)?.rows.get(key)?.values() ?? [];
  }

  #write(id: string, row: R | undefined): void {
    const old = this.get(id);
    this.#set(id, row);
    this.#onWrite(() => this.#set(id, old));
  }

  #set(id: string, row: R | undefined): void {
    const old = this.get(id);
    for (const { keys, rows } of this.#indexes.values()) {
      const wanted = new Set(row ? keys(row) : []);
      for (const key of old ? keys(old) : []) {
        if (key === null || wanted.has(key)) continue;
        rows.get(key)?.delete(id);
        if (rows.get(key)?.size === 0) rows.delete(key);
      }
      for (const key of wanted) {
        if (row && key !== null) rows.set(key, (rows.get(key) ?? new Map<string, R>()).set(id, row));
      }
    }
    if (row) this.#rows.set(id, row);
    else this.#rows.delete(id);
  }
}
