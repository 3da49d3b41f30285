// The two lists that finding a lost object needs, for any REST collection.
import type { Cloud } from "./cloud.ts";
import { anyRow, type Body, type Collection, type Row } from "./collection.ts";
import type { Query } from "./connection.ts";

/** Where a create's object shows up. */
export interface Listing {
  /** Creates in one collection with the same scope share one call of `ids`. */
  readonly scope: string;
  /** What exists before the first create. It is part of every apply, so it must be cheap. */
  ids(cloud: Cloud): Promise<readonly string[]>;
  /** At least the rows that the create may have made. It is called only after a request got lost. */
  rows(cloud: Cloud): Promise<readonly Row[]>;
}

const NEUTRON_FILTERS = ["name", "network_id", "security_group_id"];

export function restListing(collection: Collection, sent: Body, project: string | undefined, within?: Query): Listing {
  const { service, path, recovery } = collection;
  const loose = { ...collection, shape: anyRow };
  // Neutron refuses a filter that a collection lacks, and only its top-level ones all have a project.
  const filters = service === "network" && path.length === 1;
  const stated = recovery?.narrowBy?.flatMap((key) => (sent[key] ? [[key, String(sent[key])] as const] : [])) ?? [];
  const scope = {
    ...recovery?.query,
    ...Object.fromEntries(stated),
    ...within,
    ...(filters && { project_id: project }),
  };
  const narrow = NEUTRON_FILTERS.flatMap((key) => (filters && sent[key] ? [[key, String(sent[key])]] : []));
  const fields = service === "network" || service === "load-balancer" ? (collection.idKey ?? "id") : undefined;
  return {
    scope: JSON.stringify([scope, collection.actsFor]),
    ids: async (cloud) => (await cloud.list({ ...loose, listPath: path }, { ...scope, fields })).map(({ id }) => id),
    rows: async (cloud) =>
      (await cloud.list(loose, { ...scope, ...Object.fromEntries(narrow) })).filter(
        (row) => row.provisioning_status !== "DELETED",
      ),
  };
}
