// Each write keeps a load balancer busy for a whole cycle, so members that wait together are written in one.

import type { Cloud } from "../../cloud/cloud.ts";
import { ApiError, type CloudError, OutcomeUnknownError, unlessFailed } from "../../cloud/errors.ts";
import type { Body, Row } from "../../cloud/rest/collection.ts";
import { under } from "../../cloud/rest/collection.ts";
import { isAtLeast, newestVersion } from "../../cloud/rest/versions.ts";
import { loadBalancers, members } from "./api.ts";
import { type Endpoint, endpointOf } from "./member-fields.ts";
import { beginTurn, inTurn, isBusy, rootOfPool } from "./queue.ts";

/** Other drivers handle a batch differently. */
const AMPHORA = /^(amphora(v2)?|octavia)$/;
const ID_LOOK_MS = 60_000;

type Wanted = Endpoint & { readonly pool_id: string };

interface Addition {
  readonly cloud: Cloud;
  readonly endpoint: string;
  readonly body: Body;
}

/** An addition's new member; `undefined` for one that must be made on its own. */
type Results = (addition: Addition) => Row | undefined;

const alone: Results = () => undefined;

async function byEndpoint(cloud: Cloud, poolId: string): Promise<Map<string, Row & Endpoint>> {
  return new Map((await cloud.list(under(members, poolId))).map((row) => [endpointOf(row), row]));
}

/** The load balancer, if several members can be written to its pool at once. */
async function rootForBatch(cloud: Cloud, poolId: string, size: number): Promise<string | undefined> {
  const root = size > 1 ? await rootOfPool(cloud, poolId) : undefined;
  const provider = root && (await cloud.get(loadBalancers, root))?.provider;
  const version = AMPHORA.test(String(provider)) && (await newestVersion(cloud, "load-balancer"));
  // Before 2.11, a batch deletes the members that it does not list.
  return version && isAtLeast(version, "2.11") ? root : undefined;
}

/** A batch overwrites a member that exists, so it is sent only right after a list, and never again. */
function sendBatch(cloud: Cloud, poolId: string, bodies: readonly Body[]): Promise<unknown> {
  const request = { query: { additive_only: true }, body: { members: bodies }, repeatable: false, perishable: true };
  return cloud.call(under(members, poolId), [], { method: "PUT", ...request });
}

async function add(cloud: Cloud, poolId: string, additions: readonly Addition[]): Promise<Results> {
  const taken = await byEndpoint(cloud, poolId);
  const isFirst = (each: Addition): boolean => additions.find(({ endpoint }) => endpoint === each.endpoint) === each;
  const fresh = additions.filter((each) => !taken.has(each.endpoint) && isFirst(each));
  if (fresh.length < 2) return alone;
  const failing =
    (error: CloudError): Results =>
    (each) => {
      if (fresh.includes(each)) throw error;
      return undefined;
    };
  try {
    await sendBatch(
      cloud,
      poolId,
      fresh.map(({ body }) => body),
    );
  } catch (error) {
    if (error instanceof OutcomeUnknownError) return failing(error);
    // A refused batch created nothing, and the error does not say which member caused it.
    if (error instanceof ApiError && !isBusy(error)) return alone;
    throw error;
  }
  // The reply has no ids, so they are listed. An interrupt must not stop that list, or they would be lost.
  const made = await unlessFailed(byEndpoint(cloud.withTimeout(ID_LOOK_MS), poolId));
  if (made) return (each) => (fresh.includes(each) ? made.get(each.endpoint) : undefined);
  return failing(new OutcomeUnknownError(`The members of the pool ${poolId} could not be listed after adding some.`));
}

/** Gives the new member, or `undefined` if it is still to be made. */
export function addWithOthers(cloud: Cloud, want: Wanted, body: Body): Promise<Row | undefined> {
  const { pool_id } = want;
  const addition = { cloud, endpoint: endpointOf(want), body };
  return cloud.batch(`additions to the pool ${pool_id}`, "members", addition, async (additions) => {
    const root = await rootForBatch(cloud, pool_id, additions.length);
    const clouds = additions.map((each) => each.cloud);
    return root ? beginTurn(cloud, root, () => add(cloud, pool_id, additions), clouds) : alone;
  });
}

/** Takes the token out of a new member. False if that is still to be done. */
export function restoreWithOthers(cloud: Cloud, want: Wanted, id: string, restore: Body): Promise<boolean> {
  const { pool_id } = want;
  const item = { id, endpoint: endpointOf(want), restore };
  return cloud.batch(`changes to the pool ${pool_id}`, "members", item, async (items) => {
    const root = await rootForBatch(cloud, pool_id, items.length);
    if (!root) return () => false;
    await inTurn(cloud, root, async () => {
      const present = await byEndpoint(cloud, pool_id);
      const bodies = items.flatMap((each) => {
        const row = present.get(each.endpoint);
        if (row?.id !== each.id) return [];
        // Octavia gives these their defaults unless they are sent.
        const { address, protocol_port, weight, backup, admin_state_up, monitor_address, monitor_port } = row;
        return {
          address,
          protocol_port,
          weight,
          backup,
          admin_state_up,
          monitor_address,
          monitor_port,
          ...each.restore,
        };
      });
      await sendBatch(cloud, pool_id, bodies);
    });
    return () => true;
  });
}
