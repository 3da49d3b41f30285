import * as v from "valibot";
import { tokenIn } from "../../cloud/recovery/token.ts";
import type { Collection, Row } from "../../cloud/rest/collection.ts";
import { anyObject, maybeText, row } from "../../cloud/rest/shapes.ts";

function designate<R extends Row, Name extends string>(
  name: Name,
  path: readonly string[],
  shape: v.GenericSchema<unknown, R>,
  facts: Partial<Collection<R, Name>> = {},
): Collection<R, Name> {
  return { name, service: "dns", path, listEnvelope: path.at(-1) ?? "", shape, updateMethod: "PATCH", ...facts };
}

const token = tokenIn("description", { longest: 160, unset: null });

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
  return designate("zone", ["zones"], zoneShape, { actsFor, recovery: { token, unique: true, narrowBy: ["name"] } });
}

export function recordSets(zone = "", actsFor?: string): Collection {
  return designate("record set", ["zones", zone, "recordsets"], row({}), {
    actsFor,
    updateMethod: "PUT",
    recovery: {
      token,
      parentId: zone,
      key: ["name", "type"],
      unique: true,
      ignores: ({ name, zone_name, type }) => name === zone_name && (type === "SOA" || type === "NS"),
      inheritsProject: true,
    },
  });
}

export function zoneShares(zone = "", actsFor?: string): Collection {
  return designate("zone share", ["zones", zone, "shares"], row({}), {
    actsFor,
    listEnvelope: "shared_zones",
    synchronous: true,
    recovery: { parentId: zone, key: ["target_project_id"], unique: true },
  });
}

/** They are made below their zone. */
export const transferRequests = designate("transfer request", ["zones", "tasks", "transfer_requests"], row({}), {
  recovery: { token, parents: ["zone_id"], key: ["zone_id"], unique: true },
});

/** By default only an administrator may list them. */
export const transferAccepts = designate("accepted transfer", ["zones", "tasks", "transfer_accepts"], row({}), {
  recovery: { key: ["zone_transfer_request_id"], unique: true },
});

export const dnsQuotas = designate("DNS quota", ["quotas"], row({}));
