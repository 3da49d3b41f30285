// What one process knows about its own creates.
import { type Collection, idInUrl, type Row } from "../rest/collection.ts";

/** How long an object counts as so new that a replica may not know it. */
const NEW_MS = 60_000;
/** Other ids, such as a flavor's "1", can be those of two objects. */
const UUID = /^[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}$/;

/** Every text in a request. */
function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

/** Creates that send the same request. Their objects are interchangeable. */
export class IdenticalCreates {
  readonly request: string;
  /** The requests in flight. Each settles once its outcome is in the log. */
  readonly inFlight = new Set<Promise<unknown>>();
  /** The number of creates that have no object yet. */
  open = 0;
  /** The number of lost requests whose object has not been found. */
  unanswered = 0;

  constructor(request: string) {
    this.request = request;
  }
}

export class CreateLog {
  /** By id, in the time of `performance.now()`. */
  readonly #madeAt = new Map<string, number>();
  readonly #held = new Set<string>();
  readonly #identicalCreates = new Map<string, IdenticalCreates>();

  /** The group that may create objects with this key and no token. `undefined` while another request has the key. */
  identicalCreates(key: string, request: string): IdenticalCreates | undefined {
    const last = this.#identicalCreates.get(key);
    if (last?.request === request) return last;
    if (last && last.open + last.unanswered > 0) return undefined;
    const next = new IdenticalCreates(request);
    this.#identicalCreates.set(key, next);
    return next;
  }

  /** Also holds what came with the object, such as a group's default rules. */
  noteMade(collection: Collection, row: Row): void {
    this.#madeAt.set(row.id, performance.now());
    this.hold(collection, row.id);
    const embeds = collection.bulk?.embeds;
    const embedded = embeds && row[embeds.key];
    if (embeds && Array.isArray(embedded)) for (const { id } of embedded) this.hold(embeds.collection, id);
  }

  noteDeleted({ name }: Collection, id: string): void {
    this.#madeAt.delete(id);
    this.#held.delete(`${name} ${id}`);
  }

  /** Keeps other creates from taking the object. */
  hold({ name }: Collection, id: string): void {
    this.#held.add(`${name} ${id}`);
  }

  holds({ name }: Collection, id: string): boolean {
    return this.#held.has(`${name} ${id}`);
  }

  /** Whether the value names, by its id or its URL, an object that this process made. */
  namesOwnObject(value: unknown): boolean {
    return textsIn(value)
      .map(idInUrl)
      .some((id) => UUID.test(id) && this.#madeAt.has(id));
  }

  /** Whether a request names an object that this process made moments ago. */
  namesNewObject(request: unknown): boolean {
    return textsIn(request).some((text) => performance.now() - (this.#madeAt.get(text) ?? -Infinity) < NEW_MS);
  }
}
