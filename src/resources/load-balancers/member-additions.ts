// Each write keeps a load balancer busy for a whole cycle, so members that wait together are added in one.
import { hasOctaviaVersion, loadBalancers, members } from "../../api/load-balancer.ts";
import type { Cloud } from "../../cloud/cloud.ts";
import type { Body } from "../../cloud/collection.ts";
import { ApiError, CloudError, OutcomeUnknownError, unlessFailed } from "../../cloud/errors.ts";
import { type Endpoint, endpointOf } from "./member-fields.ts";
import { beginTurn, isBusy, rootOfPool } from "./queue.ts";

/** Other drivers have their own idea of a batch. */
const AMPHORA = /^(amphora(v2)?|octavia)$/;
const ID_LOOK_MS = 60_000;

interface Addition {
  readonly cloud: Cloud;
  readonly endpoint: string;
  readonly body: Body;
}

/** An addition's id; `undefined` for one that must be made on its own. */
type Ids = (addition: Addition) => string | undefined;

const alone: Ids = () => undefined;

async function idsByEndpoint(cloud: Cloud, poolId: string): Promise<Map<string, string>> {
  return new Map((await cloud.list(members(poolId))).map((row) => [endpointOf(row), row.id]));
}

async function add(cloud: Cloud, poolId: string, additions: readonly Addition[]): Promise<Ids> {
  // A batch would overwrite a member that exists, where a create is refused.
  const taken = await idsByEndpoint(cloud, poolId);
  const isFirst = (each: Addition): boolean => additions.find(({ endpoint }) => endpoint === each.endpoint) === each;
  const fresh = additions.filter((each) => !taken.has(each.endpoint) && isFirst(each));
  if (fresh.length < 2) return alone;
  const request = { query: { additive_only: true }, body: { members: fresh.map(({ body }) => body) } };
  try {
    await cloud.call(members(poolId), [], { method: "PUT", ...request });
  } catch (error) {
    if (!(error instanceof CloudError)) throw error;
    // A refusal made nothing and does not say whose it is, unless it answers the repeat of a lost request.
    if (error instanceof ApiError && error.status < 500 && !error.resent) {
      if (isBusy(error)) throw error;
      return alone;
    }
  }
  // The reply has no ids. An interrupt must not end this look, or they would be lost.
  const made = await unlessFailed(idsByEndpoint(cloud.aside(ID_LOOK_MS), poolId));
  return (each) => {
    if (!fresh.includes(each)) return undefined;
    if (!made)
      throw new OutcomeUnknownError(`The members of the pool ${poolId} could not be listed after adding some.`);
    return made.get(each.endpoint);
  };
}

async function addAll(cloud: Cloud, poolId: string, additions: readonly Addition[]): Promise<Ids> {
  const root = additions.length > 1 ? await rootOfPool(cloud, poolId) : undefined;
  const provider = root && (await cloud.get(loadBalancers, root))?.provider;
  // Before 2.11, a batch deletes the members that it does not list.
  if (!AMPHORA.test(String(provider)) || !(await hasOctaviaVersion(cloud, "v2.11"))) return alone;
  const clouds = additions.map((each) => each.cloud);
  return beginTurn(cloud, root, () => add(cloud, poolId, additions), clouds);
}

/** Gives the new member's id, or `undefined` if it is still to be made. */
export function addWithOthers(
  cloud: Cloud,
  want: Endpoint & { readonly pool_id: string },
  body: Body,
): Promise<string | undefined> {
  const addition = { cloud, endpoint: endpointOf(want), body };
  return cloud.batch(`additions to the pool ${want.pool_id}`, "members", addition, (additions) =>
    addAll(cloud, want.pool_id, additions),
  );
}
