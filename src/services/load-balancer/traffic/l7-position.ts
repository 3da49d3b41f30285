import * as v from "valibot";
import type { Cloud } from "../../../cloud/cloud.ts";
import { part } from "../../../kit/part.ts";
import { between } from "../../../kit/text-fields.ts";
import { int, string } from "../../../schema/field.ts";
import { privateEntry } from "../../../schema/private-state.ts";
import { l7Policies, listeners } from "../api.ts";

const lastAsked = privateEntry("position", v.number());
/**
 * The writes that asked for a position. Neighbouring policies may still be created or moved, so it may not hold yet.
 */
const placing = new WeakSet<Cloud>();

/** The positions that the policies made in this run have asked for, by id. */
export function askedPositions(cloud: Cloud): Promise<Map<string, number>> {
  return cloud.once("positions of new L7 policies", async () => new Map<string, number>());
}

/**
 * Octavia appends a policy whose position lies past the end, and the engine creates policies in any order. So a new
 * policy must be placed before those of this run that asked for a higher position.
 */
async function placeAmongNew(cloud: Cloud, listener_id: string, wish: number): Promise<number> {
  const asked = await askedPositions(cloud);
  if (![...asked.values()].some((position) => position > wish)) return wish;
  const siblings = (await cloud.list(l7Policies, { listener_id })).filter((row) => row.listener_id === listener_id);
  const early = siblings.filter(({ id }) => (asked.get(id) ?? 0) > wish);
  return Math.min(wish, ...early.map((row) => Number(row.position)));
}

export const position = part(l7Policies, {
  fields: {
    position: int("Its place among the listener's policies, counted from 1 without gaps. Past the end means last.")
      .check(between(1, 2 ** 31 - 1))
      .whenEmpty({ zero: "unset" })
      .auto(),
  },
  uses: { listener_id: string("The policy's listener.").required() },
  async createBody({ cloud, privateState, want: { listener_id, position: wish } }) {
    if (wish === undefined) return undefined;
    lastAsked.set(privateState, wish);
    placing.add(cloud);
    return { position: await placeAmongNew(cloud, listener_id, wish) };
  },
  updateBody({ cloud, privateState, want }) {
    placing.add(cloud);
    lastAsked.set(privateState, want.position);
    return { position: want.position };
  },
  async read(row, { cloud, privateState, known }) {
    const actual = Number(row.position);
    const wish = lastAsked.get(privateState);
    if (wish === undefined || wish !== known.position) return { position: actual };
    if (placing.has(cloud)) return { position: wish };
    if (wish <= actual) return { position: actual };
    const isLast = (await cloud.get(listeners, row.listener_id))?.l7policies.length === actual;
    return { position: isLast ? wish : actual };
  },
});
