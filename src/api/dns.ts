import * as v from "valibot";
import type { Collection, Row } from "../cloud/collection.ts";
import { anyObject, maybeText, row } from "./shapes.ts";

function designate<R extends Row, Name extends string>(
  name: Name,
  path: readonly string[],
  shape: v.GenericSchema<unknown, R>,
  facts: Partial<Collection<R, Name>> = {},
): Collection<R, Name> {
  return { name, service: "dns", path, listEnvelope: path.at(-1) ?? "", shape, updateMethod: "PATCH", ...facts };
}

const zoneShape = row({
  type: maybeText,
  email: maybeText,
  attributes: v.nullish(anyObject, {}),
  created_at: maybeText,
  updated_at: maybeText,
  transferred_at: maybeText,
});
export type Zone = v.InferOutput<typeof zoneShape>;

/** Each `actsFor` is the project that owns the objects; by default the token's. */
export function dnsZones(actsFor?: string): Collection<Zone, "zone"> {
  // A secondary zone gets the operator's address, and a master loses its default port.
  return designate("zone", ["zones"], zoneShape, { actsFor, recovery: { rewritten: ["email", "masters"] } });
}

export function recordSets(zone = "", actsFor?: string): Collection {
  return designate("record set", ["zones", zone, "recordsets"], row({}), {
    actsFor,
    updateMethod: "PUT",
    recovery: { inheritsProject: true },
  });
}

export function zoneShares(zone = "", actsFor?: string): Collection {
  return designate("zone share", ["zones", zone, "shares"], row({}), {
    actsFor,
    listEnvelope: "shared_zones",
    synchronous: true,
  });
}

/** They are made below their zone. */
export const transferRequests = designate("transfer request", ["zones", "tasks", "transfer_requests"], row({}), {
  recovery: { blank: ["target_project_id"] },
});

/** By default only an administrator may list them. */
export const transferAccepts = designate("accepted transfer", ["zones", "tasks", "transfer_accepts"], row({}), {
  recovery: { rewritten: ["key"] },
});

export const dnsQuotas = designate("DNS quota", ["quotas"], row({}));
