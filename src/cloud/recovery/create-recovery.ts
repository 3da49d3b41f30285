// One create that ends with exactly one object, also when a request or its reply is lost:
// 1. Send the request. A reply or a refusal settles it.
// 2. If the outcome is unknown, look for the object until the request can no longer be expected to land.
// 3. Take an object that is proven ours, fail on a look-alike, and otherwise repeat the request.
// 4. Once there is an object, look for a duplicate from each request that stayed unanswered, and delete it.

import {
  CloudError,
  InterruptedError,
  OutcomeUnknownError,
  UndecidedError,
  UnusableReplyError,
  unlessFailed,
} from "../errors.ts";
import { deleteAndWait } from "../rest/background.ts";
import type { RestClient } from "../rest/client.ts";
import { type Body, type Collection, idOf, type Row } from "../rest/collection.ts";
import { waitWhile } from "../rest/status.ts";
import type { CreateLog } from "./create-log.ts";
import { MOST_LOSSES } from "./exactly-once.ts";
import type { Creation, Proof, ProofContext } from "./proof.ts";

/** How long the service may still be working on a request whose reply was lost. */
export const LANDING_MS = 10_000;
/** How long the delete of a duplicate is retried while the service refuses it. */
const BUSY_DUPLICATE_MS = 60_000;
const FEWEST_LOOKS = 3;
const LAST_LOOK_MS = 5000;

export interface Created {
  readonly id: string;
  /** After a lost reply this comes from a list, and lacks any value that only the create's reply has. */
  readonly object: Body;
}

async function deleteDuplicate(cloud: RestClient, collection: Collection, id: string): Promise<void> {
  if (collection.synchronous) return cloud.delete(collection, id);
  await waitWhile(cloud, collection, id, (status) => collection.status?.pending?.test(status) ?? false);
  const limitMs = cloud.connection.scaled(BUSY_DUPLICATE_MS);
  const remove = (): Promise<void> => cloud.delete(collection, id);
  const send = (): Promise<void> => cloud.deadline.retry(({ status }) => status === 409, remove, limitMs);
  await deleteAndWait(cloud, collection, id, { send });
}

export class CreateRecovery {
  readonly proof: Proof;
  /** A request went unanswered. */
  isInDoubt = false;
  readonly #cloud: RestClient;
  readonly #log: CreateLog;
  readonly #creation: Creation;
  readonly #warn: (message: string) => void;

  constructor({ cloud, log, warn }: ProofContext, creation: Creation, proof: Proof) {
    this.#cloud = cloud;
    this.#log = log;
    this.#warn = warn;
    this.#creation = creation;
    this.proof = proof;
  }

  async run(): Promise<Created> {
    const { identicalCreates } = this.proof;
    identicalCreates.open++;
    const created = await this.#obtain().finally(() => identicalCreates.open--);
    const mayHaveDuplicate = identicalCreates.unanswered > 0 && !this.#creation.collection.recovery?.unique;
    // While an identical create is still running, a second object may be its own and not a duplicate.
    if (mayHaveDuplicate && identicalCreates.open === 0) await this.#removeDuplicates(created.id);
    return created;
  }

  async #obtain(): Promise<Created> {
    const { inFlight } = this.proof.identicalCreates;
    for (let losses = 0; ; ) {
      const started = performance.now();
      const sending = this.#send();
      inFlight.add(sending);
      const outcome = await sending.finally(() => inFlight.delete(sending));
      if (!(outcome instanceof CloudError)) return outcome;
      // If the first request is refused, the conflict is with somebody else's object. If a repeat is, it may be with
      // ours.
      if (!this.isInDoubt) throw outcome;
      const found = await this.#search(outcome, performance.now() - started);
      if (found) return found;
      if (!(outcome instanceof OutcomeUnknownError)) throw outcome;
      if (!outcome.overload) losses++;
      if (losses === MOST_LOSSES || Date.now() >= this.#cloud.deadline.at) throw outcome;
    }
  }

  async #send(): Promise<Created | CloudError> {
    const { collection, send } = this.#creation;
    try {
      const object = await send(this.proof.body);
      return this.#take({ ...object, id: idOf(collection, object) });
    } catch (error) {
      if (!(error instanceof CloudError)) throw error;
      if (!(error instanceof OutcomeUnknownError || error instanceof UnusableReplyError)) return error;
      if (collection.recovery?.failed?.test(error.message)) return new CloudError(error.message);
      this.isInDoubt = true;
      this.proof.identicalCreates.unanswered++;
      return error instanceof OutcomeUnknownError ? error : new OutcomeUnknownError(error.message);
    }
  }

  #take(row: Row): Created {
    this.#log.noteMade(this.#creation.collection, row);
    return { id: row.id, object: row };
  }

  /** Looks for the object. If the request was slow to fail, the search lasts at least as long as the request did. */
  async #search(cause: CloudError, tookMs: number): Promise<Created | undefined> {
    const cloud = this.#cloud;
    const { deadline, connection } = cloud;
    const toldMs = (cause instanceof OutcomeUnknownError && cause.overload?.retryAfterMs) || 0;
    const end = performance.now() + Math.max(connection.scaled(LANDING_MS), tookMs, toldMs);
    let looks = 0;
    try {
      const { found } = await deadline.until(`the ${this.#creation.collection.name} to show up`, async () => {
        const last = ++looks >= FEWEST_LOOKS && performance.now() >= end;
        const found = this.#decide(cause, await this.#look(cloud));
        return found || last ? { found } : undefined;
      });
      return found;
    } catch (error) {
      if (!(error instanceof CloudError) || error instanceof UndecidedError) throw error;
      const stopped = error instanceof InterruptedError;
      const rows = stopped ? await unlessFailed(this.#look(cloud.withTimeout(LAST_LOOK_MS))) : undefined;
      const found = rows && this.#decide(cause, rows);
      if (found) return found;
      const { token } = this.proof;
      const sign = token ? `\nIf the object was made, it carries the text ${token}.` : "";
      throw new OutcomeUnknownError(`${cause.message}\nThe search for the object ended early: ${error.message}${sign}`);
    }
  }

  /** Lists, then waits for the identical creates in flight, whose replies may name one of the rows. */
  async #look(cloud: RestClient): Promise<Row[]> {
    const { find, identicalCreates } = this.proof;
    const rows = await find(cloud);
    if (rows.length > 0)
      await cloud.deadline.waitFor("other creates in flight", Promise.allSettled(identicalCreates.inFlight));
    return rows;
  }

  #decide(cause: CloudError, rows: readonly Row[]): Created | undefined {
    const { isTaken, isCertain, identicalCreates } = this.proof;
    const free = rows.filter((row) => !isTaken(row));
    if (!free[0]) return undefined;
    if (isCertain) {
      identicalCreates.unanswered--;
      return this.#take(free[0]);
    }
    const ids = free.map(({ id }) => id);
    const doubt = `Nothing proves that it made the ${this.#creation.collection.name} ${ids.join(" or ")}`;
    throw new UndecidedError(`${cause.message}\n${doubt}, which looks like the one that it asked for.`, ids);
  }

  /** It never fails, since the create has its object. It warns the user of any duplicate that may remain. */
  async #removeDuplicates(keptId: string): Promise<void> {
    const cloud = this.#cloud;
    const { collection, discard = (id): Promise<void> => deleteDuplicate(cloud, collection, id) } = this.#creation;
    const { isTaken, isCertain, identicalCreates, token } = this.proof;
    const repeated = `The request for the ${collection.name} ${keptId} was repeated because it got no answer`;
    const rows = (await unlessFailed(this.#look(cloud))) ?? [];
    const duplicates = rows.filter((row) => row.id !== keptId && !isTaken(row)).map(({ id }) => id);
    if (!isCertain && duplicates.length > 0) {
      const advice = "Nothing proves that, so it was left alone. Delete it if it is nobody else's.";
      return this.#warn(`${repeated}, and the first may have made ${duplicates.join(" or ")}. ${advice}`);
    }
    for (const id of duplicates) this.#log.hold(collection, id);
    identicalCreates.unanswered -= duplicates.length;
    for (const id of duplicates) {
      await discard(id).catch((error: unknown) => {
        if (!(error instanceof CloudError)) throw error;
        this.#warn(`${repeated}, and the first made ${id}. Delete that: ${error.message}`);
      });
    }
    if (identicalCreates.unanswered <= 0) return;
    const copy = token ? `a copy that carries the text ${token}` : "a copy";
    this.#warn(`${repeated}. The first has made nothing so far. If it still arrives, it leaves ${copy}.`);
  }
}
