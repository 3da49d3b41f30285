import type * as v from "valibot";
import { tokenIn } from "../../cloud/recovery/token.ts";
import { type Body, type Collection, childOf, type Row } from "../../cloud/rest/collection.ts";
import { maybeFlag, maybeNumber, maybeText, row } from "../../cloud/rest/shapes.ts";
import { isBlank } from "../../schema/values.ts";

/** Magnum takes only text and numbers as values, and reads a map from text. */
function jsonPatch(changes: Body): unknown {
  return Object.entries(changes).map(([key, value]) => {
    if (isBlank(value)) return { op: "remove", path: `/${key}` };
    return {
      op: "replace",
      path: `/${key}`,
      value: typeof value === "number" || typeof value === "string" ? value : JSON.stringify(value),
    };
  });
}

function magnum<R extends Row, Name extends string>(
  name: Name,
  plural: string,
  shape: v.GenericSchema<unknown, R>,
): Collection<R, Name> {
  const updates = { updateMethod: "PATCH", updateRequest: jsonPatch } as const;
  return { name, service: "container-infra", path: [plural], listEnvelope: plural, shape, idKey: "uuid", ...updates };
}

const times = { created_at: maybeText, updated_at: maybeText };
const worked = { ...times, status: maybeText, status_reason: maybeText, node_count: maybeNumber };

function withStatus<R extends Row, Name extends string>(collection: Collection<R, Name>): Collection<R, Name> {
  return {
    ...collection,
    status: {
      key: "status",
      // A deleted cluster holds on to its template until Magnum has dropped its row too.
      pending: /_IN_PROGRESS$|^DELETE_COMPLETE$/,
      failed: /_FAILED$/,
      deleteFailed: /^DELETE_FAILED$/,
    },
    fault: ({ status_reason }) => (status_reason ? String(status_reason) : undefined),
  };
}

export const clusterTemplates = {
  ...magnum("cluster template", "clustertemplates", row(times)),
  recovery: { token: tokenIn("name", { longest: 242 }) },
  bulk: {},
  sharedKeys: ["public"],
  refusedFilters: ["name"],
  // It is not `synchronous`, as the reply to an update has the earlier `updated_at`.
};

export const clusters = {
  ...withStatus(
    magnum(
      "cluster",
      "clusters",
      row({ ...worked, name: maybeText, api_address: maybeText, cluster_template_id: maybeText }),
    ),
  ),
  listPath: ["clusters", "detail"],
  refusedFilters: ["name"],
  // Neither a name nor a label can be changed, so a token could not be removed.
  recovery: { parents: ["cluster_template_id"] },
};

export const nodeGroups = childOf(clusters, "cluster_id", {
  ...withStatus(magnum("node group", "nodegroups", row({ ...worked, role: maybeText, is_default: maybeFlag }))),
  microversion: "1.9",
  recovery: { unique: true, inheritsProject: true },
});

/** A count of 0 needs a later version than any other. */
export const versionForCount = (count: number): string | undefined => (count === 0 ? "1.10" : undefined);
