import type { ApiReply, ApiRequest } from "./connection.ts";
import type { CreateLog } from "./recovery/create-log.ts";
import type { Created } from "./recovery/create-recovery.ts";
import { Creates } from "./recovery/creates.ts";
import type { Deletes } from "./recovery/deletes.ts";
import { exactlyOnce } from "./recovery/exactly-once.ts";
import type { Creation } from "./recovery/proof.ts";
import { ReplicaLag } from "./recovery/replica-lag.ts";
import type { Scope } from "./recovery/takeover.ts";
import type { CallOptions } from "./rest/client.ts";
import type { Body, Collection, Row } from "./rest/collection.ts";
import { type Change, type ModifyOptions, modify } from "./rest/modify.ts";
import { isGoing } from "./rest/status.ts";
import { SharingClient, type SharingContext } from "./sharing/sharing-client.ts";

interface CreateOptions extends Omit<Creation, "collection" | "body" | "send"> {
  readonly microversion?: string | undefined;
  /** The whole request, where it is not the body in the collection's envelope. */
  wrap?(body: Body): unknown;
}

interface CloudContext extends SharingContext {
  readonly log: CreateLog;
  readonly tokenPrefix: string | undefined;
  readonly deletes: Deletes;
  readonly takeovers: Map<string, Scope>;
}

/** The client that definitions use. It adds recovery: creates that happen once, and retries while a replica lags. */
export class Cloud extends SharingClient<CloudContext> {
  /** What the user should know about this operation's creates. */
  readonly warnings: string[] = [];
  readonly creates: Creates = new Creates({
    cloud: this,
    log: this.context.log,
    tokenPrefix: this.context.tokenPrefix,
    warn: (message) => void this.warnings.push(message),
  });
  readonly #lag = new ReplicaLag(this.context.log, this.deadline, this.connection.backoffMs);

  /** What this run's creates have taken over. */
  get takeovers(): Map<string, Scope> {
    return this.context.takeovers;
  }

  /** How long a delete waits for its object to be unused, within its timeout. */
  get inUseWaitMs(): number {
    return this.context.deletes.inUseWaitMs;
  }

  /** Notes that this operation made the object, so that a "not found" is retried while a replica may lag. */
  expect(id: string): void {
    this.#lag.own.add(id);
  }

  /** Notes that this operation uses objects that others just made, so that a "not found" about those is retried. */
  expectParents(): void {
    this.#lag.hasParents = true;
  }

  /** A client for one of several objects that this operation changes side by side. Each remembers its own replies. */
  fork(): Cloud {
    const forked = this.forProbes();
    if (this.#lag.hasParents) forked.expectParents();
    return forked;
  }

  /** A client for asking whether something exists. It takes "not found" as the answer, and not for a replica's lag. */
  forProbes(): Cloud {
    return new Cloud(this.context, this.region, this.deadline);
  }

  /** Whether this run made the object. */
  made(collection: Collection, id: string): boolean {
    return this.context.log.holds(collection, id);
  }

  /**
   * Makes exactly one object, also if a request or its reply is lost. The reply is not checked beyond its id, so that
   * nothing wrong with it can lose the id.
   */
  create(collection: Collection, body: Body, { microversion, wrap, ...rest }: CreateOptions = {}): Promise<Created> {
    const send = (sent: Body): Promise<Body> =>
      this.post(collection, sent, { microversion, ...(wrap && { body: wrap(sent) }) });
    return this.createBy({ ...rest, collection, body, send });
  }

  /** Like `create`, for an object that is not made by a POST to its collection. */
  async createBy(creation: Creation): Promise<Created> {
    const created = await this.creates.create(creation);
    this.expect(created.id);
    return created;
  }

  override update(collection: Collection, id: string, body: Body, options: CallOptions = {}): Promise<void> {
    return this.creates.withRemoval(collection, id, (restore) =>
      super.update(collection, id, { ...restore, ...body }, options),
    );
  }

  /**
   * The only read-modify-write. `change` gives the body for the object as it is now, or `undefined` for no write,
   * and runs again when another writer came first.
   */
  modify<R extends Row>(
    collection: Collection<R>,
    id: string,
    change: Change<R>,
    options: ModifyOptions = {},
  ): Promise<void> {
    return modify(this, collection, id, change, options);
  }

  override async delete(collection: Collection, id: string, options: CallOptions = {}): Promise<void> {
    this.#lag.own.delete(id);
    if (collection.synchronous || !collection.status?.pending) {
      await super.delete(collection, id, options);
    } else {
      // A repeat can race the service's work on the first. Octavia then leaves the load balancer pending for good.
      await exactlyOnce(this, {
        send: () => super.delete(collection, id, { ...options, repeatable: false }),
        tookEffect: async () => isGoing(collection, await this.fetch(collection, id)),
      });
    }
    this.context.log.noteDeleted(collection, id);
  }

  /** Repeats a write that collides with an object which this run may be deleting. */
  retryConflict<T>(write: () => Promise<T>): Promise<T> {
    return this.context.deletes.retryConflict(this, write);
  }

  protected override send(request: ApiRequest): Promise<ApiReply> {
    return this.#lag.retryReplicaLag(request, () => super.send(request));
  }
}
