import type { ApiRequest } from "../connection.ts";
import type { Collection, Row } from "../rest/collection.ts";
import { FRESH_MS } from "./generation.ts";

interface Answer {
  readonly since: number;
  readonly rows: Promise<Row[]>;
}

const collectionOf = ({ service, path }: Pick<ApiRequest, "service" | "path">): string => `${service} ${path[0]}`;

/**
 * Caches look-ups by name, such as that of one flavor by many servers, until a write to their collection. It also keeps
 * the name that a reply has just shown for an id.
 */
export class Names {
  readonly #answers = new Map<string, Map<string, Answer>>();
  readonly #shown = new Map<string, { since: number; name: string }>();

  /** Only a single match is shared. Any other answer ends in an error, which must come from a fresh list. */
  async find<R extends Row>(collection: Collection<R>, key: string, load: () => Promise<R[]>): Promise<R[]> {
    const answers = this.#answers.get(collectionOf(collection)) ?? new Map<string, Answer>();
    this.#answers.set(collectionOf(collection), answers);
    const earlier = answers.get(key);
    if (earlier && performance.now() - earlier.since < FRESH_MS) {
      const rows = await earlier.rows.catch(() => []);
      if (rows.length === 1) return rows as R[];
    }
    const rows = load();
    answers.set(key, { since: performance.now(), rows });
    return rows;
  }

  /** Takes note of the name that a reply has just shown. */
  note(key: string, name: unknown): void {
    if (typeof name === "string") this.#shown.set(key, { since: performance.now(), name });
  }

  shown(key: string): string | undefined {
    const { since = -Infinity, name } = this.#shown.get(key) ?? {};
    return performance.now() - since < FRESH_MS ? name : undefined;
  }

  forget(write: Pick<ApiRequest, "service" | "path">): void {
    this.#answers.delete(collectionOf(write));
  }
}
