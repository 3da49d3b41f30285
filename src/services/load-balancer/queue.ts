import type { Cloud } from "../../cloud/cloud.ts";
import { type ApiError, CloudError, unlessFailed } from "../../cloud/errors.ts";
import { deleteAndWait } from "../../cloud/rest/background.ts";
import type { Collection, Row } from "../../cloud/rest/collection.ts";
import { failureOf, waitFor, waitWhile } from "../../cloud/rest/status.ts";
import type { RestResource } from "../../kit/rest-resource.ts";
import { namesOf, type State } from "../../schema/inferred.ts";
import type { Op } from "../../schema/operations.ts";
import type { Fields } from "../../schema/spec.ts";
import { type LoadBalancer, l7Policies, listeners, loadBalancers, pools } from "./api.ts";

/**
 * A load balancer's id. It is `undefined` if a parent is gone; the write is then sent unqueued, and Octavia's answer
 * decides.
 */
type Root = string | undefined;

export async function rootOfListener(cloud: Cloud, listenerId: string): Promise<Root> {
  return (await cloud.get(listeners, listenerId))?.loadbalancers[0]?.id;
}

export async function rootOfPool(cloud: Cloud, poolId: string): Promise<Root> {
  return (await cloud.get(pools, poolId))?.loadbalancers[0]?.id;
}

export async function rootOfPolicy(cloud: Cloud, policyId: string): Promise<Root> {
  const policy = await cloud.get(l7Policies, policyId);
  return policy && rootOfListener(cloud, policy.listener_id);
}

class BrokenError extends CloudError {
  override name = "BrokenError";
}

/** Another writer came first. Duplicates and objects in use are 409 too. */
export const isBusy = (error: ApiError): boolean =>
  error.status === 409 && /is immutable|^Invalid state/.test(error.detail);

/** Waits until the load balancer has no change pending. `undefined` if it is gone. */
export function atRest(cloud: Cloud, id: string): Promise<LoadBalancer | undefined> {
  return waitWhile(cloud, loadBalancers, id, (status) => status.startsWith("PENDING_"));
}

async function writable(cloud: Cloud, id: string): Promise<void> {
  const found = await atRest(cloud, id);
  const failure = found && failureOf(loadBalancers, found);
  if (!failure) return;
  const remedy = "Octavia takes no change to it until it is replaced, or an administrator fails it over.";
  throw new BrokenError(`${failure} ${remedy} (request ${cloud.lastRequestId ?? "without an id"})`);
}

/** The queue needs a lock of its own, since `cloud.modify` takes the load balancer's lock within a queued write. */
export const queues: Collection = { ...loadBalancers, path: ["queues"] };

/** Runs one write in the load balancer's queue, and waits until Octavia has carried it out. */
export async function inTurn(cloud: Cloud, root: Root, write: () => Promise<void>): Promise<void> {
  if (root === undefined) return write();
  await cloud.lock(queues, root, async () => {
    await cloud.deadline.retry(isBusy, async () => {
      await writable(cloud, root);
      await write();
    });
    await writable(cloud, root);
  });
}

/** The turns that creates have begun, by the operation's cloud. */
const begun = new WeakMap<Cloud, Promise<void>>();

/**
 * Like `inTurn`, but gives the result as soon as Octavia has issued the ids. `endOfTurn` waits for the rest, also in
 * the `others` that the turn serves.
 */
export function beginTurn<T>(cloud: Cloud, root: Root, create: () => Promise<T>, others: Cloud[] = []): Promise<T> {
  return new Promise((resolve, reject) => {
    const turn: Promise<void> = inTurn(cloud, root, async () => {
      const result = await create();
      for (const each of [cloud, ...others]) begun.set(each, turn);
      resolve(result);
    });
    turn.catch(reject);
  });
}

export async function endOfTurn(cloud: Cloud): Promise<void> {
  await begun.get(cloud);
}

/** A token that stays does not fail the create: the life cycle tries once more, and then warns. */
export async function removeTokenInTurn(cloud: Cloud, root: Root): Promise<void> {
  await unlessFailed(inTurn(cloud, root, () => cloud.creates.removeToken()));
}

/**
 * While a load balancer is in ERROR, its children can be deleted only together with it. The engine deletes the children
 * first, and does not tell a provider whether the load balancer will follow. Failing here would block every destroy,
 * and a cascade could delete what is meant to stay. So the child leaves the state, with a warning that it still exists.
 */
export async function unlessBroken(op: Op, what: string, removal: Promise<void>): Promise<void> {
  try {
    await removal;
  } catch (error) {
    if (!(error instanceof BrokenError)) throw error;
    const advice = "If you keep the load balancer, delete it by hand or import it again after the repair.";
    op.warn(
      `${what} was NOT deleted: it leaves the state, and goes when its load balancer does. ${advice}\n${error.message}`,
    );
  }
}

const isInUse = (error: ApiError): boolean => error.status === 409 && !isBusy(error);

async function remove(cloud: Cloud, root: Root, collection: Collection, id: string): Promise<void> {
  const send = async (): Promise<void> => {
    try {
      // What uses the object may be waiting in this same queue, so each attempt takes a new turn.
      await cloud.deadline.retry(isInUse, () => inTurn(cloud, root, () => cloud.delete(collection, id)));
    } catch (error) {
      if (!(error instanceof BrokenError) || (await cloud.fetch(collection, id))) throw error;
    }
  };
  await deleteAndWait(cloud, collection, id, { send });
}

/**
 * Puts every write of a load balancer's child into that load balancer's queue, and waits for the child to be ACTIVE.
 * Apply it after the parts. A later override must queue its own writes.
 * `rootOf` gets the child's id too, once it has one.
 */
export function queued<R extends Row, F extends Fields>(
  child: RestResource<R, F>,
  rootOf: (cloud: Cloud, values: State<NoInfer<F>>, id?: string) => Root | Promise<Root>,
): RestResource<R, F> {
  return child.override((base) => ({
    create: async (op) => beginTurn(op.cloud, await rootOf(op.cloud, op.want), () => base.create(op)),
    async finish(op) {
      await endOfTurn(op.cloud);
      await waitFor(op.cloud, base.collectionOf(op.want), op.id, ["ACTIVE"]);
      await base.finish(op);
      if (!op.cloud.creates.token) return;
      await removeTokenInTurn(op.cloud, await rootOf(op.cloud, op.want, op.id));
      await waitFor(op.cloud, base.collectionOf(op.want), op.id, ["ACTIVE"]);
    },
    async update(op) {
      const { cloud, id, prior } = op;
      if (!op.changed(...namesOf(child.fields))) return;
      await inTurn(cloud, await rootOf(cloud, prior, id), () => base.update(op));
      await waitFor(cloud, base.collectionOf(prior), id, ["ACTIVE"]);
    },
    async delete(op) {
      const { cloud, id, prior } = op;
      const collection = base.collectionOf(prior);
      await unlessBroken(
        op,
        `The ${collection.name} ${id}`,
        remove(cloud, await rootOf(cloud, prior, id), collection, id),
      );
    },
  }));
}
