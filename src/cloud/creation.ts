// Creates that end with exactly one object, also when a request or its reply is lost.
import type { Cloud } from "./cloud.ts";
import { type Body, type Collection, idOf, type Row } from "./collection.ts";
import type { Query } from "./connection.ts";
import {
  ApiError,
  CloudError,
  InterruptedError,
  OutcomeUnknownError,
  UndecidedError,
  UnusableReplyError,
  unlessFailed,
} from "./errors.ts";
import type { Attempt, Book, Ledger, Sighting } from "./ledger.ts";
import { Likeness } from "./likeness.ts";
import { type Listing, restListing } from "./listing.ts";

/** How long a lost request may still be running, in back-offs: 10 s by default. */
const LANDING = 40;
const FEWEST_LOOKS = 3;
const MOST_REQUESTS = 5;
const CENSUS_MS = 20_000;
const LAST_LOOK_MS = 5000;

/** A create, described so that its object can be found without the reply. */
export interface Creation {
  readonly collection: Collection;
  /** The values that the new row will show. */
  readonly sent: Body;
  /** The whole request, where it says more than `sent`. */
  readonly request?: unknown;
  /** Sends the request once, and gives the reply's object. */
  send(): Promise<Body>;
  /** A filter without which the collection cannot be listed, such as a parent's id. */
  readonly within?: Query;
  /** For objects that a plain list of the collection does not show. */
  readonly listing?: Listing;
}

export interface Created {
  readonly id: string;
  readonly object: Body;
  /** `object` is a row of a list, so it lacks what only the reply tells. */
  readonly recovered: boolean;
}

interface Context {
  readonly cloud: Cloud;
  readonly ledger: Ledger;
  /** By request: this operation's lost attempts that ended in a refusal, which the caller may wait out and repeat. */
  readonly unsettled: Map<string, Attempt>;
}

export async function createOnce(context: Context, creation: Creation): Promise<Created> {
  const { cloud, ledger, unsettled } = context;
  const { collection, sent, within } = creation;
  const { projectId } = await cloud.connection.identity(cloud.patience.signal);
  const stated = [sent.project_id, sent.tenant_id].find((each): each is string => typeof each === "string" && !!each);
  const project = collection.recovery?.inheritsProject ? undefined : (stated ?? collection.actsFor ?? projectId);
  const listing = creation.listing ?? restListing(collection, sent, project, within);
  const book = ledger.book(cloud.region, collection);
  const counted = await census(cloud, book, listing);

  const request = JSON.stringify([collection.path, listing.scope, creation.request ?? sent]);
  const likeness = new Likeness(collection, sent, project);
  const attempt = unsettled.get(request) ?? { request, likeness, sentAt: performance.now(), lost: false };
  unsettled.delete(request);
  book.reuse(String(sent[collection.idKey ?? "id"]));
  book.attempts.add(attempt);
  try {
    return await new Pursuit(context, creation, { book, listing, attempt, counted }).run();
  } catch (error) {
    if (attempt.lost && error instanceof ApiError) unsettled.set(request, attempt);
    throw error;
  } finally {
    book.attempts.delete(attempt);
  }
}

/** Timestamps are coarse or absent, so only a list from before can prove that an object is new. */
function census(cloud: Cloud, book: Book, listing: Listing): Promise<boolean> {
  const take = async (): Promise<boolean> => {
    const limitMs = Math.min(CENSUS_MS, cloud.patience.deadline - Date.now());
    const ids = await unlessFailed(listing.ids(cloud.aside(limitMs, cloud.patience.signal)));
    book.see(ids ?? []);
    return ids !== undefined;
  };
  const taken = book.censuses.get(listing.scope) ?? take();
  book.censuses.set(listing.scope, taken);
  return taken;
}

interface Standing {
  readonly book: Book;
  readonly listing: Listing;
  readonly attempt: Attempt;
  /** The census succeeded. */
  readonly counted: boolean;
}

/** One create's requests and looks. */
class Pursuit {
  readonly #cloud: Cloud;
  readonly #ledger: Ledger;
  readonly #creation: Creation;
  readonly #standing: Standing;

  constructor({ cloud, ledger }: Context, creation: Creation, standing: Standing) {
    this.#cloud = cloud;
    this.#ledger = ledger;
    this.#creation = creation;
    this.#standing = standing;
  }

  async run(): Promise<Created> {
    const { attempt } = this.#standing;
    for (let requests = 1; ; requests++) {
      const started = performance.now();
      const flight = this.#send();
      attempt.flight = flight;
      const outcome = await flight;
      if (!(outcome instanceof CloudError)) return attempt.lost ? this.#withoutTwin(outcome) : outcome;
      // The refusal of a first request is about somebody else's object. That of a repeat may be about ours.
      if (!attempt.lost) throw outcome;
      const found = await this.#search(outcome, performance.now() - started);
      if (found) return found;
      const mayRepeat = requests < MOST_REQUESTS && Date.now() < this.#cloud.patience.deadline;
      if (!(outcome instanceof OutcomeUnknownError && mayRepeat)) throw outcome;
    }
  }

  async #send(): Promise<Created | CloudError> {
    const { collection, send } = this.#creation;
    try {
      const object = await send();
      return this.#take({ ...object, id: idOf(collection, object) }, false);
    } catch (error) {
      if (!(error instanceof CloudError)) throw error;
      const unknown = error instanceof OutcomeUnknownError || error instanceof UnusableReplyError;
      if (!unknown) return error;
      if (collection.recovery?.failed?.test(error.message)) return new CloudError(error.message);
      this.#standing.attempt.lost = true;
      return new OutcomeUnknownError(error.message);
    }
  }

  #take(row: Row, recovered: boolean): Created {
    const { book, attempt } = this.#standing;
    book.hold(row.id);
    book.attempts.delete(attempt);
    this.#ledger.noteMade(row);
    return { id: row.id, object: row, recovered };
  }

  /** Looks until the request can no longer be expected to land. One that was slow to fail gets as long again. */
  async #search(cause: CloudError, tookMs: number): Promise<Created | undefined> {
    const cloud = this.#cloud;
    const { patience, connection } = cloud;
    const end = Date.now() + Math.max(LANDING * connection.backoffMs, tookMs);
    let looks = 0;
    try {
      const { found } = await patience.until(`the ${this.#creation.collection.name} to show up`, async () => {
        const last = ++looks >= FEWEST_LOOKS && Date.now() >= end;
        const found = this.#decide(cause, await this.#look(cloud), last);
        return found || last ? { found } : undefined;
      });
      return found;
    } catch (error) {
      if (!(error instanceof CloudError) || error instanceof UndecidedError) throw error;
      const stopped = error instanceof InterruptedError;
      const sighting = stopped ? await unlessFailed(this.#look(cloud.aside(LAST_LOOK_MS))) : undefined;
      const found = sighting && this.#decide(cause, sighting, true);
      if (found) return found;
      throw new OutcomeUnknownError(`${cause.message}\nThe search for the object ended early: ${error.message}`);
    }
  }

  /** Lists, then waits for the siblings in flight whose replies may name one of the new rows. */
  async #look(cloud: Cloud): Promise<Sighting> {
    const { book, listing, attempt } = this.#standing;
    const rows = await listing.rows(cloud);
    const sighting = { rows, clockOffset: cloud.clockOffset };
    book.see(rows.map(({ id }) => id));
    const { likeness } = attempt;
    if (book.newTo(attempt, sighting).some((row) => likeness.fits(row) || likeness.resembles(row))) {
      const flights = [...book.attempts].map(({ flight }) => flight);
      await cloud.patience.outlast("other creates in flight", Promise.allSettled(flights));
    }
    return sighting;
  }

  #decide(cause: CloudError, sighting: Sighting, last: boolean): Created | undefined {
    const { book, attempt, counted } = this.#standing;
    const { candidates, certain } = book.judge(attempt, sighting);
    if (candidates[0] && certain && counted) return this.#take(candidates[0], true);
    const similar = last ? book.strays(attempt, sighting).filter((row) => attempt.likeness.resembles(row)) : [];
    const doubtful = candidates.length > 0 ? candidates : similar;
    if (doubtful.length === 0) return undefined;
    book.dispute(doubtful);
    const ids = doubtful.map(({ id }) => id);
    const doubt = `It cannot be decided which ${this.#creation.collection.name} it made, if any.`;
    throw new UndecidedError(`${cause.message}\n${doubt} Candidates: ${ids.join(", ")}.`, ids);
  }

  /** The lost request may have landed after all. Only the repeat's object is provably ours, so only it may go. */
  async #withoutTwin(repeat: Created): Promise<Created> {
    const cloud = this.#cloud;
    const { collection } = this.#creation;
    const { book, attempt, counted } = this.#standing;
    const sighting = await unlessFailed(this.#look(cloud));
    const twins = sighting ? book.strays(attempt, sighting).filter((row) => attempt.likeness.fits(row)) : [];
    const [twin] = twins;
    if (!twin) return repeat;
    if (twins.length === 1 && counted && collection.synchronous) {
      book.hold(twin.id);
      if (await unlessFailed(cloud.delete(collection, repeat.id).then(() => true))) return this.#take(twin, true);
    }
    const ids = twins.map(({ id }) => id).join(", ");
    cloud.warnings.push(
      `The request for the ${collection.name} ${repeat.id} was repeated because it got no answer, and the first may have made ${ids} after all. Delete that if it is nobody else's.`,
    );
    return repeat;
  }
}
