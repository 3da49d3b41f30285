// Builders for what a type takes from a project's quotas.

import * as v from "valibot";
import type { Body } from "../cloud/rest/collection.ts";
import { type Allowance, NEW_PARENT, type Quota, type Usage, type UsageOp, type Use } from "../schema/usage.ts";
import { holdsUnknown, isUnknown, textOf } from "../schema/values.ts";

const count = v.optional(v.number(), 0);
const detailed = v.object({ limit: v.number(), in_use: count, used: count, reserved: count });

/** Reads a service's limits, each of which is a bare number or comes with its usage. */
export function allowancesIn(body: Body): Record<string, Allowance> {
  const entries = Object.entries(body).flatMap(([key, value]): [string, Allowance][] => {
    const { success, output } = v.safeParse(detailed, typeof value === "number" ? { limit: value } : value);
    return success ? [[key, { limit: output.limit, used: output.in_use + output.used + output.reserved }]] : [];
  });
  return Object.fromEntries(entries);
}

/** Each object of the type counts once. */
export const one = (quota: Quota): Usage => ({
  count: ({ values }) => [{ quota, amount: 1, id: textOf(values.id) }],
});

export const unknownUse = (quota: Quota, reason: string): Use => ({
  quota,
  amount: 0,
  doubt: { reason, most: Infinity },
});

/** A number from the plan, which may be unknown. `what` names it for the user. */
export function amountOf(quota: Quota, amount: unknown, what: string, id?: string): Use {
  return typeof amount === "number" ? { quota, amount, id } : unknownUse(quota, `${what} is not known yet`);
}

/** The length of a list, set or map. Unknown members of a set may turn out equal, but rarely do. */
export function sizeOf(collection: unknown): number | undefined {
  return isUnknown(collection) ? undefined : Object.keys(collection ?? {}).length;
}

/** Places a use in the parent with this id, which is unknown if the plan creates that parent. */
export function inParent(op: UsageOp, use: Use, id: unknown, parentType: string): Use {
  if (!holdsUnknown(id)) return { ...use, parent: String(id) };
  if (op.createsOne(parentType)) return { ...use, parent: NEW_PARENT };
  const doubt = { reason: "it is not known yet where it goes", most: use.doubt?.most ?? use.amount };
  return { ...use, parent: NEW_PARENT, amount: 0, doubt };
}

/** For a type whose service makes other objects in the project. */
export const indirectUse = (...dependsOn: string[]): Usage => ({
  dependsOn,
  count: () => ["its service makes objects that the plan does not show"],
});
