import * as v from "valibot";
import { tokenIn, tokenKeyIn } from "../../cloud/recovery/token.ts";
import type { Collection, Row, StatusRules } from "../../cloud/rest/collection.ts";
import { childOf, mapOf } from "../../cloud/rest/collection.ts";
import { maybeText, row, textMap } from "../../cloud/rest/shapes.ts";

const status: StatusRules = {
  key: "status",
  pending: /^(creating|extending|deleting)$/,
  failed: /^error|_error$/i,
  // Only an administrator is shown a share whose deletion Manila has put off.
  gone: /^deleted$|deferred_deleting$/i,
  deleteFailed: /^error_deleting$/,
};

function manila<R extends Row, Name extends string>(
  name: Name,
  envelope: string,
  shape: v.GenericSchema<unknown, R>,
  facts: Partial<Collection<R, Name>>,
): Collection<R, Name> {
  const listEnvelope = `${envelope}s`;
  return {
    name,
    service: "share",
    path: [listEnvelope.replace("_", "-")],
    envelope,
    listEnvelope,
    shape,
    status,
    ...facts,
  };
}

/** What a collection needs to be searched. */
function searchable(path: string): Pick<Collection, "listPath" | "pagedByOffset" | "refusedFilters"> {
  return { listPath: [path, "detail"], pagedByOffset: true, refusedFilters: ["description"] };
}

const displayToken = tokenIn("description", { updateKey: "display_description", unset: null });

const shareShape = row({
  name: maybeText,
  description: maybeText,
  // Manila takes it from the share's instances, and for a moment a share has none.
  status: maybeText,
  size: v.number(),
  // The type's id.
  share_type: maybeText,
  share_type_name: maybeText,
  share_network_id: maybeText,
  availability_zone: maybeText,
  metadata: textMap,
});
export type Share = v.InferOutput<typeof shareShape>;

/** 2.14 is the first to say which export location is preferred. */
export const shares = manila("share", "share", shareShape, {
  ...searchable("shares"),
  microversion: "2.14",
  bulk: {},
  recovery: { token: displayToken },
});

export const exportLocationList = v.object({
  export_locations: v.array(v.object({ path: v.string(), preferred: v.boolean() })),
});

/** From 2.51 a share network no longer shows its Neutron network. */
export const shareNetworks = manila("share network", "share_network", row({}), {
  ...searchable("share-networks"),
  microversion: "2.7",
  recovery: {
    token: tokenIn("description", { unset: null }),
    parents: ["neutron_subnet_id"],
    key: ["name", "description", "neutron_subnet_id"],
  },
  synchronous: true,
});

const serviceShape = row({ type: v.string(), password: maybeText });

/** Never paged: for an administrator Manila takes `limit` as a filter, which nothing matches. */
export const securityServices = manila("security service", "security_service", serviceShape, {
  listPath: ["security-services", "detail"],
  microversion: "2.44",
  recovery: { token: tokenIn("description", { unset: null }) },
  synchronous: true,
});

const snapshotShape = row({ name: maybeText, description: maybeText, share_id: v.string() });

export const shareSnapshots = manila("share snapshot", "snapshot", snapshotShape, {
  ...searchable("snapshots"),
  microversion: "2.17",
  recovery: { token: displayToken },
});

/** A rule has no state in the moment before it goes. */
const ruleShape = row({ share_id: v.string(), state: maybeText, access_to: v.string(), access_key: maybeText });
export type AccessRule = v.InferOutput<typeof ruleShape>;

/** Rules are read here, and written through their share's actions. */
export const accessRules: Collection<AccessRule, "access rule"> = manila("access rule", "access", ruleShape, {
  path: ["share-access-rules"],
  status: { ...status, key: "state" },
  listEnvelope: "access_list",
  microversion: "2.45",
  parentRefusal: ({ status, detail }) => (status === 400 && /^Share \S+ not found/.test(detail) ? "gone" : undefined),
  recovery: {
    token: {
      ...tokenKeyIn("metadata"),
      remove: (token) => ({ method: "DELETE", below: ["metadata", token] }),
    },
    parents: ["share_id"],
    key: ["share_id", "access_type", "access_to"],
    unique: true,
    narrowBy: ["share_id"],
  },
});

export const shareMessages = manila("message", "message", row({ created_at: v.string(), user_message: v.string() }), {
  microversion: "2.37",
});

export const shareTypes = manila("share type", "share_type", row({}), { path: ["types"], microversion: "2.7" });

/** For a user who is no administrator, Manila adds the specs that a type lacks, as booleans. They are left out. */
const extraSpecs = v.pipe(
  mapOf(v.union([v.string(), v.boolean()])),
  v.transform((specs) =>
    Object.fromEntries(Object.entries(specs).filter((spec): spec is [string, string] => typeof spec[1] === "string")),
  ),
);

/** Share types as an administrator sees them. 2.50 is the first that can update one. */
export const managedShareTypes = manila("share type", "share_type", row({ extra_specs: extraSpecs }), {
  path: shareTypes.path,
  microversion: "2.50",
  listQuery: { is_public: "all" },
  recovery: { token: tokenIn("description"), unique: true },
  synchronous: true,
});

/** The projects that may use a private type. For a public one the list is "not found". */
export const shareTypeProjects = childOf(managedShareTypes, "share_type_id", {
  name: "share type access",
  service: "share",
  path: ["share_type_access"],
  listEnvelope: "share_type_access",
  shape: row({}),
  idKey: "project_id",
  microversion: "2.7",
});

export const shareZones = manila("availability zone", "availability_zone", row({ name: v.string() }), {
  microversion: "2.7",
});
