// What one process knows about its own creates. Times are those of `performance.now()`.
import type { Collection, Row } from "./collection.ts";
import { createdAt, type Likeness, textsIn } from "./likeness.ts";

/** How long an object counts as so new that a replica may not know it. */
const NEW_MS = 60_000;

/** One create, from its first request until it has an object or gives up. */
export interface Attempt {
  /** Equal for requests whose objects are interchangeable. */
  readonly request: string;
  readonly likeness: Likeness;
  readonly sentAt: number;
  /** Settles once the latest request's outcome is in the book. */
  flight?: Promise<unknown>;
  /** A request went unanswered. */
  lost: boolean;
}

/** A list, with a lower bound of the server's clock minus ours. */
export interface Sighting {
  readonly rows: readonly Row[];
  readonly clockOffset: number | undefined;
}

/** The creates in one collection. */
export class Book {
  readonly attempts = new Set<Attempt>();
  /** By scope: whether the ids from before the first create could be listed. */
  readonly censuses = new Map<string, Promise<boolean>>();
  readonly #firstSeen = new Map<string, number>();
  readonly #disputed = new Set<string>();
  readonly #deleted = new Set<string>();
  readonly #held = new Set<string>();
  /** Objects that came with another, such as a group's default rules. */
  readonly #incidental: ReadonlySet<string>;

  constructor(incidental: ReadonlySet<string>) {
    this.#incidental = incidental;
  }

  see(ids: readonly string[]): void {
    const now = performance.now();
    for (const id of ids) if (!this.#firstSeen.has(id)) this.#firstSeen.set(id, now);
  }

  hold(id: string): void {
    this.#held.add(id);
    this.#deleted.delete(id);
  }

  noteDeleted(id: string): void {
    this.#deleted.add(id);
  }

  /** An id that the client chooses, such as a key pair's name, is free again once its object is deleted. */
  reuse(id: string): void {
    if (!this.#deleted.delete(id)) return;
    this.#held.delete(id);
    this.#firstSeen.delete(id);
  }

  /** The rows that nobody here holds, and that are not known to be older than the attempt. The oldest is first. */
  newTo({ sentAt }: Attempt, { rows, clockOffset = -Infinity }: Sighting): Row[] {
    const earliest = Math.floor((sentAt + clockOffset) / 1000) * 1000;
    const seenAt = ({ id }: Row): number => this.#firstSeen.get(id) ?? Infinity;
    return rows
      .filter(({ id }) => !this.#held.has(id) && !this.#incidental.has(id))
      .filter((row) => seenAt(row) > sentAt && (createdAt(row) ?? Infinity) >= earliest)
      .sort((a, b) => seenAt(a) - seenAt(b) || (createdAt(a) ?? 0) - (createdAt(b) ?? 0));
  }

  /**
   * The rows that may be the attempt's, and whether it can take any one of them. Identical requests share theirs. A row
   * that fits different requests goes to the one that it confirms best; on a tie they differ in what no list shows.
   */
  judge(attempt: Attempt, sighting: Sighting): { candidates: Row[]; certain: boolean } {
    const lost = [...this.attempts].filter((each) => each.lost);
    const rivals = lost.filter(({ request }) => request !== attempt.request);
    const lead = (row: Row): number =>
      attempt.likeness.evidence(row) -
      Math.max(0, ...rivals.filter(({ likeness }) => likeness.fits(row)).map(({ likeness }) => likeness.evidence(row)));
    const candidates = this.newTo(attempt, sighting).filter((row) => attempt.likeness.fits(row) && lead(row) >= 0);
    const undisputed = candidates.every((row) => lead(row) > 0 && !this.#disputed.has(row.id));
    return { candidates, certain: undisputed && candidates.length <= lost.length - rivals.length };
  }

  /** New rows that no open attempt accounts for. */
  strays(attempt: Attempt, sighting: Sighting): Row[] {
    const others = [...this.attempts].filter((each) => each !== attempt);
    return this.newTo(attempt, sighting).filter((row) => !others.some(({ likeness }) => likeness.fits(row)));
  }

  /** What one attempt could not decide, its rivals cannot decide either once it has left. */
  dispute(rows: readonly Row[]): void {
    for (const { id } of rows) this.#disputed.add(id);
  }
}

export class Ledger {
  readonly #books = new Map<string, Book>();
  readonly #incidental = new Set<string>();
  readonly #madeAt = new Map<string, number>();

  book(region: string | undefined, { service, path }: Collection): Book {
    const key = JSON.stringify([region, service, path]);
    const book = this.#books.get(key) ?? new Book(this.#incidental);
    this.#books.set(key, book);
    return book;
  }

  noteMade({ id, ...object }: Row): void {
    this.#madeAt.set(id, performance.now());
    for (const other of textsIn(object, "id")) if (other !== id) this.#incidental.add(other);
  }

  noteDeleted(region: string | undefined, collection: Collection, id: string): void {
    this.#madeAt.delete(id);
    this.book(region, collection).noteDeleted(id);
  }

  /** Whether a request names an object that this process made moments ago. */
  namesNewObject(request: unknown): boolean {
    return textsIn(request).some((text) => performance.now() - (this.#madeAt.get(text) ?? -Infinity) < NEW_MS);
  }
}
