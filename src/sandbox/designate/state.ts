import { randomUUID } from "node:crypto";
import { ApiError } from "../core/errors.ts";
import type { BaseCall } from "../core/router.ts";
import type { Store } from "../core/store.ts";
import type { Table } from "../core/table.ts";

/** What zones and record sets have in common. */
export interface Entry {
  id: string;
  project_id: string;
  name: string;
  type: string;
  description: string | null;
  ttl: number | null;
  status: "PENDING" | "ACTIVE";
  action: "CREATE" | "UPDATE" | "DELETE" | "NONE";
  version: number;
  created_at: string;
  updated_at: string | null;
}

export interface Zone extends Entry {
  email: string;
}

export interface RecordSet extends Entry {
  zone_id: string;
  zone_name: string;
  records: string[];
}

export type Call = BaseCall & { db: DesignateState };

/** Designate's times have microseconds and no zone. */
const now = (): string => new Date().toISOString().replace(/\.\d+Z/, ".000000");

export function newEntry(project_id: string): Omit<Entry, "name" | "type" | "description" | "ttl"> {
  const fresh = { status: "PENDING", action: "CREATE", version: 1, created_at: now(), updated_at: null } as const;
  return { id: randomUUID(), project_id, ...fresh };
}

export class DesignateState {
  readonly zones: Table<Zone, "name">;
  readonly recordSets: Table<RecordSet, "zone_id">;
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
    this.zones = store.table<Zone, "name">("zones", { name: ({ name }) => [name.toLowerCase()] });
    this.recordSets = store.table<RecordSet, "zone_id">("recordsets", { zone_id: ({ zone_id }) => [zone_id] });
  }

  /** Even an administrator sees only the zones of the token's project. */
  zone({ caller }: BaseCall, id: string): Zone {
    const zone = this.zones.get(id);
    if (zone?.project_id !== caller.projectId) throw new ApiError(404, "zone_not_found", "Could not find Zone");
    return zone;
  }

  /** Stores a change, which stays PENDING until the name servers have it. */
  write<R extends Entry, I extends string>(table: Table<R, I>, row: R, onDeleted?: () => void): R {
    const written = table.insert(row);
    this.#store.later(() => {
      if (table.get(row.id) !== written) return;
      if (row.action !== "DELETE") return void table.insert({ ...row, status: "ACTIVE", action: "NONE" });
      table.delete(row.id);
      onDeleted?.();
    });
    return written;
  }
}

export function changed<R extends Entry>(row: R, action: "UPDATE" | "DELETE", values: Partial<R> = {}): R {
  return { ...row, ...values, status: "PENDING", action, version: row.version + 1, updated_at: now() };
}
