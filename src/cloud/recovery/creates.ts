// The creates of one operation, and the token that its new object carries until the operation ends.
import type { Cloud } from "../cloud.ts";
import { ApiError } from "../errors.ts";
import { anyRow, type Body, type Collection, collectionKey } from "../rest/collection.ts";
import { type Created, CreateRecovery } from "./create-recovery.ts";
import { type Creation, type Proof, type ProofContext, requestOf, withProof } from "./proof.ts";
import { carries, type TokenField } from "./token.ts";

/** How long the request that removes a token is retried, in back-offs: a minute by default. */
const REMOVAL = 240;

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

export class Creates {
  readonly #context: ProofContext;
  /** By request: creates in doubt that ended in a refusal, which the caller may wait out and repeat. */
  readonly #unsettled = new Map<string, CreateRecovery>();
  #placed: Placed | undefined;

  constructor(context: ProofContext) {
    this.#context = context;
  }

  /** The token that the new object still carries. */
  get token(): string | undefined {
    return this.#placed?.token;
  }

  async create(creation: Creation): Promise<Created> {
    const { cloud, log } = this.#context;
    const { collection } = creation;
    const request = requestOf(creation);
    const earlier = this.#unsettled.get(request);
    if (earlier) return this.#run(creation, earlier);
    const start = (proof: Proof): Promise<Created> =>
      this.#run(creation, new CreateRecovery(cloud, log, creation, proof));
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

  /** Sends an update. If it is of the new object, the token's removal rides on it. */
  async withRemoval(collection: Collection, id: string, send: (restore: Body) => Promise<void>): Promise<void> {
    const placed = this.#placed;
    const isIt =
      placed?.id === id && collectionKey(undefined, placed.collection) === collectionKey(undefined, collection);
    // A stack's token has to outlast these updates, since its mark may be written after them.
    const restore = isIt && !this.#context.tokenPrefix ? placed.restore : undefined;
    await send(restore ?? {});
    if (restore) this.#placed = undefined;
  }

  /** Takes the token out of the new object, unless that is done. `cloud` may be one with another time limit. */
  async removeToken(cloud: Cloud = this.#context.cloud): Promise<void> {
    if (!this.#placed) return;
    const { collection, id, token, field, restore } = this.#placed;
    const shown = cloud.seen({ ...collection, shape: anyRow }, id)?.[field.key];
    const limitMs = REMOVAL * cloud.connection.backoffMs;
    const update = (more: Body = {}): Promise<void> =>
      cloud.update(collection, id, { ...restore, ...more }, { limitMs, repeatable: true });
    // A service may have put its own text there, as Cinder can for a volume that comes from a backup.
    if (shown === undefined || carries(shown, token)) await (field.remove?.(cloud, { id, token, update }) ?? update());
    this.#placed = undefined;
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
      const created = await recovery.run();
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
