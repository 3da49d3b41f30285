import type { Cloud } from "../cloud/cloud.ts";
import type { Collection, Row } from "../cloud/rest/collection.ts";
import { failureOf, pendingStatus, waitFor } from "../cloud/rest/status.ts";
import type { Fields } from "../schema/field.ts";
import type { Candidate, KeyOptions, KeyValues, NaturalKey } from "../schema/natural-key.ts";
import { plainValues } from "./plain.ts";
import type { Assembly } from "./rest-operations.ts";

export interface RestKeyOptions<R extends Row, F extends Fields> extends KeyOptions<F> {
  /** Every row, where that is cheaper to have than the collection's own list. */
  rows?(cloud: Cloud): Promise<R[]>;
  /** The values of key fields that are no plain key of the row. */
  values?(row: R): KeyValues;
  /** What an import would leave out. */
  known?(row: R): Candidate["known"];
  /** For a change that does not end by itself. */
  pending?(row: R): Candidate["pending"];
}

/** The collection as it was when the account first asked. */
export function listedOnce<R extends Row>(cloud: Cloud, collection: Collection<R>): Promise<R[]> {
  return cloud.once(JSON.stringify(["list", collection.service, collection.path]), () => cloud.list(collection));
}

export function candidateOf<R extends Row>(collection: Collection<R>, row: R, values: KeyValues): Candidate {
  const project = row.project_id ?? row.tenant_id ?? row["os-vol-tenant-attr:tenant_id"];
  const status = pendingStatus(row);
  const isAtRest = (now: R): boolean => !pendingStatus(now) && !failureOf(collection, now);
  return {
    id: row.id,
    values,
    row,
    projectId: typeof project === "string" ? project : undefined,
    shared: row.shared === true || row["router:external"] === true,
    failure: failureOf(collection, row),
    pending: status ? { status, settle: (cloud) => waitFor(cloud, collection, row.id, isAtRest) } : undefined,
  };
}

export function restKey(
  { collection, within }: Assembly,
  fields: Fields,
  by: NaturalKey<Fields>["by"],
  options: RestKeyOptions<Row, Fields>,
): NaturalKey<Fields> {
  const names = [...by.flat(), ...(options.also ?? [])];
  const keyFields = Object.fromEntries(Object.entries(fields).filter(([name]) => names.includes(name)));
  return {
    ...options,
    by,
    async candidates(cloud, parent) {
      const place = options.parent ? { [options.parent]: parent } : {};
      const home = within?.(place) ?? collection;
      const all = await (options.rows?.(cloud) ?? listedOnce(cloud, home));
      const rows = all.filter((row) => row.provisioning_status !== "DELETED");
      return rows.map((row) => {
        const found = candidateOf(home, row, { ...plainValues(keyFields, row), ...place, ...options.values?.(row) });
        return {
          ...found,
          collection: home,
          importId: parent && `${parent}/${row.id}`,
          known: options.known?.(row) ?? {},
          pending: options.pending?.(row) ?? found.pending,
        };
      });
    },
  };
}
