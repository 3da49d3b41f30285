import * as v from "valibot";
import { tokenIn } from "../../cloud/recovery/token.ts";
import type { Collection, Row } from "../../cloud/rest/collection.ts";
import { type Body, childOf, type StatusRules } from "../../cloud/rest/collection.ts";
import { anyObject, maybeText, row } from "../../cloud/rest/shapes.ts";

const status: StatusRules = {
  key: "status",
  pending: /^PENDING$/,
  failed: /^ERROR$/,
  gone: /^DELETED$/,
  deleteFailed: /^ERROR$/,
};

function designate<R extends Row, Name extends string>(
  name: Name,
  path: readonly string[],
  shape: v.GenericSchema<unknown, R>,
  facts: Partial<Collection<R, Name>> = {},
): Collection<R, Name> {
  return {
    name,
    service: "dns",
    path,
    listEnvelope: path.at(-1) ?? "",
    shape,
    status,
    updateMethod: "PATCH",
    ...facts,
  };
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

const bulk = { newestFirst: { sort_key: "created_at", sort_dir: "desc" }, mostRows: 1000 };

export const dnsZones = designate("zone", ["zones"], zoneShape, {
  bulk,
  recovery: { token, unique: true, narrowBy: ["name"] },
});

/** Designate makes a zone's own SOA and NS records, and keeps them. */
export const isOfZoneItself = ({ name, zone_name, type }: Body): boolean =>
  name === zone_name && (type === "SOA" || type === "NS");

export const recordSets = childOf(
  dnsZones,
  "zone_id",
  designate("record set", ["recordsets"], row({}), {
    updateMethod: "PUT",
    bulk,
    recovery: {
      token,
      key: ["name", "type"],
      unique: true,
      ignores: isOfZoneItself,
      inheritsProject: true,
    },
  }),
);

export const zoneShares = childOf(
  dnsZones,
  "zone_id",
  designate("zone share", ["shares"], row({}), {
    listEnvelope: "shared_zones",
    synchronous: true,
    recovery: { key: ["target_project_id"], unique: true },
  }),
);

/** The collection as the project in the `project_id` argument sees it; by default the login's. */
export function inProject<R extends Row>(collection: Collection<R>, { project_id }: Body): Collection<R> {
  return { ...collection, actsFor: project_id as string | undefined };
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
