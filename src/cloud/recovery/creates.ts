// The creates of one operation, and the token that its new object carries until the operation ends.

import { ApiError, unlessFailed, unlessGone } from "../errors.ts";
import type { RestClient } from "../rest/client.ts";
import { anyRow, type Body, type Collection, collectionKey } from "../rest/collection.ts";
import type { TokenField } from "../rest/recovery-rules.ts";
import { type Created, CreateRecovery } from "./create-recovery.ts";
import { exactlyOnce } from "./exactly-once.ts";
import {
  type Creation,
  type Evidence,
  evidenceOf,
  type Proof,
  type ProofContext,
  requestOf,
  withProof,
} from "./proof.ts";
import { carries } from "./token.ts";

/** How long the request that removes a token is retried. */
const REMOVAL_MS = 60_000;

interface Placed {
  readonly collection: Collection;
  readonly id: string;
  readonly token: string;
  readonly field: TokenField;
  readonly restore: Body | undefined;
}

/** An older or unusual service may lack the field. */
function refusesToken(error: unknown, { microversionByKey }: Collection, { key }: TokenField): boolean {
  if (!(error instanceof ApiError)) return false;
  if (error.status === 406) return microversionByKey?.[key] !== undefined;
  return error.status === 400 && new RegExp(`\\b${key}`, "i").test(error.detail);
}

async function removeFrom(cloud: RestClient, { collection, id, token, field, restore }: Placed): Promise<void> {
  const rows = { ...collection, shape: anyRow };
  if (field.remove) {
    const { below, ...options } = field.remove(token);
    const send = (): Promise<unknown> => unlessGone(cloud.call(collection, [id, ...below], options));
    if (options.repeatable !== false) return void (await send());
    return exactlyOnce(cloud, { send, tookEffect: async () => !carries(await cloud.fetch(rows, id), token) });
  }
  const row = field.resends && (await cloud.require(rows, id));
  const resent = Object.fromEntries(field.resends?.flatMap((key) => (row?.[key] ? [[key, row[key]]] : [])) ?? []);
  const limitMs = cloud.connection.scaled(REMOVAL_MS);
  await cloud.update(collection, id, { ...restore, ...resent }, { limitMs, repeatable: true, dispensable: true });
}

export interface CreateObserver {
  /** Called before the request is sent. If it throws, nothing is sent. */
  sending(creation: Creation, evidence: Evidence): void;
  /** Called as soon as the id is known, while the object still carries its token. */
  made(id: string): void;
}

/** Takes the token out of an object that an earlier process made. */
export async function removeOldToken(cloud: RestClient, creation: Creation, id: string, token: string): Promise<void> {
  const { collection, body } = creation;
  const field = collection.recovery?.token;
  if (!field?.restore && !field?.remove) return;
  if (!field.remove && !carries(await cloud.fetch({ ...collection, shape: anyRow }, id), token)) return;
  await removeFrom(cloud, { collection, id, token, field, restore: field.restore?.(body) });
}

export class Creates {
  observer: CreateObserver | undefined;
  readonly #context: ProofContext;
  /** By request: creates that lost a reply and were then refused. The caller may repeat such a create later. */
  readonly #unsettled = new Map<string, CreateRecovery>();
  #placed: Placed | undefined;
  /** A stack's token is the only sign of ownership until the stack has marked or recorded the object. */
  #keepsToken: boolean;

  constructor(context: ProofContext) {
    this.#context = context;
    this.#keepsToken = Boolean(context.tokenPrefix);
  }

  /** Lets a stack's token go as early as any other, now that the stack has a record of the object. */
  releaseToken(): void {
    this.#keepsToken = false;
  }

  /** The token that the new object still carries. */
  get token(): string | undefined {
    return this.#placed?.token;
  }

  /** The id of that object. */
  get tokenHolder(): string | undefined {
    return this.#placed?.id;
  }

  async create(creation: Creation): Promise<Created> {
    const { collection } = creation;
    const request = requestOf(creation);
    const earlier = this.#unsettled.get(request);
    if (earlier) return this.#run(creation, earlier);
    const start = (proof: Proof): Promise<Created> =>
      this.#run(creation, new CreateRecovery(this.#context, creation, proof));
    const field = collection.recovery?.token;
    let carried = false;
    try {
      return await withProof(this.#context, creation, field, (proof) => {
        carried = proof.token !== undefined;
        return start(proof);
      });
    } catch (error) {
      if (!(field && carried && refusesToken(error, collection, field))) throw error;
      this.#unsettled.delete(request);
      return withProof(this.#context, creation, undefined, start);
    }
  }

  /** Sends an update. If it is of the new object, it also removes the token. */
  async withRemoval(collection: Collection, id: string, send: (restore: Body) => Promise<void>): Promise<void> {
    const placed = this.#placed;
    const isIt =
      placed?.id === id && collectionKey(undefined, placed.collection) === collectionKey(undefined, collection);
    const restore = isIt && !this.#keepsToken ? placed.restore : undefined;
    await send(restore ?? {});
    if (restore) this.#placed = undefined;
  }

  /** Takes the token out of the new object, unless that is done. `cloud` may be one with another time limit. */
  async removeToken(cloud: RestClient = this.#context.cloud): Promise<void> {
    if (!this.#placed) return;
    const { collection, id, token, field } = this.#placed;
    const shown = cloud.seen({ ...collection, shape: anyRow }, id)?.[field.key];
    // A service may have put its own text there, as Cinder can for a volume that comes from a backup.
    if (shown === undefined || carries(shown, token)) await removeFrom(cloud, this.#placed);
    this.#placed = undefined;
  }

  /** Removes the token ahead of a read that follows anyway. If that fails, `removeToken` tries again at the end. */
  async removeTokenEarly(): Promise<void> {
    if (!this.#keepsToken) await unlessFailed(this.removeToken());
  }

  /** Like `removeToken`, by a write that the caller makes. `send` tells whether it made one. */
  async removeTokenBy(send: (restore: Body) => Promise<boolean>): Promise<void> {
    if (this.#placed?.restore && (await send(this.#placed.restore))) this.#placed = undefined;
  }

  async #run(creation: Creation, recovery: CreateRecovery): Promise<Created> {
    const { collection, body } = creation;
    const request = requestOf(creation);
    this.#unsettled.delete(request);
    try {
      this.observer?.sending(creation, evidenceOf(creation, recovery.proof));
      const created = await recovery.run();
      this.observer?.made(created.id);
      const [{ token }, field] = [recovery.proof, collection.recovery?.token];
      if (token && (field?.restore || field?.remove)) {
        this.#placed = { collection, id: created.id, token, field, restore: field.restore?.(body) };
      }
      return created;
    } catch (error) {
      if (recovery.isInDoubt && error instanceof ApiError) this.#unsettled.set(request, recovery);
      throw error;
    }
  }
}
