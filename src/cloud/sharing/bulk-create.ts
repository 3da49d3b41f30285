// Creates that wait together go in one POST, and each still gets its own object or its own error.

import { ApiError, UnusableReplyError } from "../errors.ts";
import type { RestClient } from "../rest/client.ts";
import type { Body, Collection, Shown } from "../rest/collection.ts";
import { openPage } from "../rest/paging.ts";
import { hasKeyOf } from "../rest/request-key.ts";
import type { Batches } from "./batches.ts";

interface PendingCreate {
  readonly body: Body;
  alone(): Promise<Shown>;
}

type Outcomes = (order: PendingCreate) => Promise<Shown>;

/** One at a time, since the service accepts duplicates that arrive at the same moment. */
async function oneByOne(orders: readonly PendingCreate[]): Promise<Outcomes> {
  const outcomes = new Map<PendingCreate, Promise<Shown>>();
  for (const order of orders) {
    const outcome = order.alone();
    outcomes.set(order, outcome);
    await outcome.catch(() => {});
  }
  return (order) => outcomes.get(order) as Promise<Shown>;
}

async function allAtOnce(
  cloud: RestClient,
  collection: Collection,
  orders: readonly PendingCreate[],
): Promise<Outcomes> {
  const body = { [collection.listEnvelope]: orders.map((order) => order.body) };
  const reply = await cloud.call(collection, [], { method: "POST", body });
  const { objects } = openPage(collection, reply.body);
  const unclaimed = new Set(objects);
  // The reply's order is not promised.
  return async (order) => {
    const object = [...unclaimed].find((each) => hasKeyOf(collection, order.body, each));
    if (!object) throw new UnusableReplyError(`The reply to a create of several lacks this ${collection.name}.`);
    unclaimed.delete(object);
    return { object, requestId: reply.requestId };
  };
}

export async function createInBulk(
  cloud: RestClient,
  batches: Batches,
  collection: Collection,
  body: Body,
  alone: () => Promise<Shown>,
): Promise<Shown> {
  const key = collection.bulk?.createsBy;
  if (!key) return alone();
  return batches.share(
    cloud,
    "creates",
    [collection.path, body[key]],
    { body, alone },
    async (orders): Promise<Outcomes> => {
      if (orders.length === 1) return oneByOne(orders);
      return allAtOnce(cloud, collection, orders).catch((error: unknown) => {
        // A refused batch created nothing, and the error does not say which item caused it.
        if (error instanceof ApiError) return oneByOne(orders);
        throw error;
      });
    },
  );
}
